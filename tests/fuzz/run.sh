#!/usr/bin/env bash
# run.sh SECONDS [TARGET...] fuzzes each target for that long. What it learns, and any input that
# fails, is kept in build/fuzz/TARGET.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=$1
targets=("${@:2}")
((${#targets[@]})) || targets=(source protobuf json csv time recordio lines results states logs layouts queries kernels shapes patterns)

seed() {
  case $1 in
    source) cp tests/language/*/*.szl --backup=numbered "$2" ;;
    logs) for i in {0..28}; do { printf %b "\\0$(printf %o "$i")"; cat tests/fuzz/logs.txt; } > "$2/$i"; done ;;
    patterns) cp tests/cli/named-logs/*.log "$2" ;;
    layouts) printf '%s\n' '%h "%r" %>s %{ms}T' '::1 "GET /a?b HTTP/1.1" 200 3' > "$2/apache"
      printf '%s\n' /a/b '{"x":1,"a":{"b":[1,{"c":"]"}]}}' > "$2/root" ;;
    queries) sed -nE "s/^(gives|refuses|means) '[^']*' '([^']*)'.*/\2/p" tests/cli/query-*/check | split -l 1 -a 3 - "$2/" ;;
    results) cp tests/cli/saved-fixtures/* "$2" ;;
    json) printf %s '{"id":-1,"size":2,"name":"a\n","ok":true,"at":"2024-03-10T09:30:00Z",
      "tags":["x"],"geo":{"lat":1.5e2},"counts":{"k":1},"other":[null,{}]}' > "$2/event" ;;
    csv) printf 'name,count,ratio\r\n"a,""b""\nc",1,2.5,true,2024-03-10\n' > "$2/rows" ;;
    kernels) printf '%s\n' 'a,1,2.5,2024-03-10' '"b, c",1700000000,-.5,' $'é\t7\t1e3\t' '::1 [10/Mar:02:30] 200 cURL' > "$2/rows" ;;
    shapes) printf '%s\n' '{"a":1,"b":["x",{}]}' '{"a":-2.5,"b":["é\"",{}]}' '{"a":null,"b":[1e3,{}]}' > "$2/lines" ;;
    time)
      printf '2024-03-10T09:30:00.5+01:00|%%Y-%%m-%%dT%%T%%z|Europe/Paris' > "$2/iso"
      printf '10/Mar/2024:02:30:00 -0800|%%d/%%b/%%Y:%%H:%%M:%%S %%z|GMT+5:30' > "$2/apache"
      printf 'Sun Mar 10 02:30:00 PST 2024|%%c %%Z %%s|EST' > "$2/ctime"
      ;;
  esac
}

failed=0
for target in "${targets[@]}"; do
  folder=build/fuzz/$target
  [[ -d $folder/corpus ]] || { mkdir -p "$folder/corpus" && seed "$target" "$folder/corpus"; }
  # A zstd frame may reserve a window of 2 GiB, which is over libFuzzer's usual limit.
  if SZL_FUZZ_TARGET=$target build/fuzz/bin/szl_fuzz -max_total_time="$seconds" -timeout=10 \
    -malloc_limit_mb=2100 -max_len=8192 -artifact_prefix="$folder/" "$folder/corpus" \
    2> "$folder/log"; then
    echo "$target: $(tail -n 1 "$folder/log")"
  else
    echo "$target: FAILED, see $folder/log"
    failed=1
  fi
done
exit $failed
