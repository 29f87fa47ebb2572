# shellcheck shell=bash
# For the tests of --resume, which count lines into the file `state`.

count() { "$SZL" run -e 'n: table sum of int; emit n <- 1;' --resume=state "$@"; }

# counts TOTAL ARGUMENT...: the run gives this total, and says nothing else.
counts() { count "${@:2}" 2>&1 | diff - <(echo "n[] = $1"); }

# stops PATTERN ARGUMENT...: the run fails, with a message that has the pattern.
stops() {
  if count "${@:2}" 2> err; then return 1; fi
  grep -q -- "$1" err
}

# Makes files seem to have been written long ago.
age() { touch -d '1 hour ago' "$@"; }
