# shellcheck shell=bash
# For the tests of formats.

# fields FORMAT 'FIELD: TYPE, ...' [FLAG...]: the records of the file `in`, as JSON, are standard
# input. They are the same on threads, and if the file is packed and has CRLF.
fields() {
  local program="type T = proto {$2}; emit stdout <- string(T(input, \"$1\"), \"json\");"
  "$SZL" --format="$1" --timezone=UTC -e "$program" "${@:3}" in > out
  sed 's/$/\r/' in | gzip > packed; touch -r in packed
  "$SZL" --format="$1" --timezone=UTC -e "$program" "${@:3}" --threads=4 --block_size=7 packed | cmp - out
  diff - out
}

refuses() { ! "$SZL" "${@:2}" 2> err || exit 1; grep -q -- "$1" err; }
