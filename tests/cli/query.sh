# shellcheck shell=bash
# For the tests of queries. A query is followed by its files and flags, or else reads the file `in`.

ask() {
  (($# > 1)) || set -- "$1" in
  "$SZL" query "$@" 2> err
}

# gives ROWS QUERY...: the rows of CSV, with a space between them and no header. Nothing else is said.
gives() {
  (($# > 2)) || set -- "$@" in
  ask "${@:2}" --output_format=csv | tail -n +2 | paste -sd ' ' | diff - <(printf '%s\n' "$1")
  cmp err /dev/null
}

# heads HEADER QUERY...
heads() {
  (($# > 2)) || set -- "$@" in
  ask "${@:2}" --output_format=csv | sed -n 1p | diff - <(printf '%s\n' "$1")
}

# refuses TEXT QUERY...: it fails with a message that holds the text, and that shows no generated code.
refuses() {
  local status=0
  ask "${@:2}" > /dev/null || status=$?
  ((status == 1 || status == 2))
  grep -qF -- "$1" err
  if grep -E "query's program|record\.|emit " err; then return 1; fi
}

# advises REMEDY ROWS QUERY BETTER-QUERY [FILE...]: the query is refused with the remedy, which is a
# part of the better query, and that gives the rows.
advises() {
  refuses "$1" "$3" "${@:5}"
  [[ $4 == *"$1"* ]]
  gives "$2" "$4" "${@:5}"
}
