#!/usr/bin/env bash
# examples.sh PREFIX: builds examples/embedding against the szl installed there, and runs each one.
# CXX and CXXFLAGS choose the compiler.
set -euo pipefail
prefix=$1
examples=$(cd "$(dirname "$0")/../../examples/embedding" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export LC_ALL=C PATH=$prefix/bin:$PATH

cmake -S "$examples" -B . -G Ninja -DCMAKE_PREFIX_PATH="$prefix" > /dev/null
cmake --build .
set -x

./write_pages 0.rio 1.rio 2.rio
cat > pages <<'TEXT'
largest[] = https://example.com/2998, 2998
largest[] = https://example.com/2999, 2999
pages[example.com] = 2250, 3375000
pages[example.org] = 750, 1123500
TEXT
szl run --native=always --use_recordio "$examples/pages.szl" ./?.rio | sort | diff pages -
./map_reduce "$examples/pages.szl" ./?.rio | sort | diff pages -
protoc -I "$examples" --szl_out=. page.proto
grep -q 'type Page' page.szl

./trace_emits 't: table collection[int] of map[string] of int; emit t[1] <- {"foo": 1, "bar": 0};' |
  diff <(echo 'emit/1( index/1( 1 ) element/1( map/2( "foo" 1 "bar" 0 ) ) )') -

# A plugin's kind works wherever a built-in one does.
cat > count.szl <<'TEXT'
h: table histogram(1000)[vowels: int] of int;
n := int(string(input), 10);
emit h[vowels("queue"[0:n % 2 * 5])] <- n % 2000;
TEXT
seq 200000 > numbers
printf 'h[%s] = %s, 50000\n' 0 0 0 1000 4 0 4 1000 > counts
plugin=--plugin=histogram.so
szl run $plugin --threads=4 count.szl numbers | diff counts -
szl run $plugin --save=saved count.szl numbers
szl dump $plugin saved | diff counts -
szl map $plugin count.szl < numbers | sort | szl reduce $plugin | szl dump $plugin - | diff counts -
if szl dump saved 2> message; then exit 1; fi
grep -q 'histogram.*plugin' message
many='h: table histogram(10)[bytes] of int; emit h[input] <- len(input);'
szl run $plugin -e "$many" numbers | cmp - <(szl run $plugin --memory_limit=8 -e "$many" numbers)

# Two that define one name are refused.
cp histogram.so twin.so
if szl run $plugin --plugin=twin.so count.szl numbers 2> message; then exit 1; fi
grep -q 'cannot load plugin twin.so' message

# One that was built for another binary interface is refused.
cp -r "$prefix/include" other
sed -i s/abi_2/abi_0/ other/sawzall/registration.h
# shellcheck disable=SC2086  # It gives several flags.
${CXX:-c++} ${CXXFLAGS:-} -std=c++20 -shared -fPIC -Iother -o other.so "$examples/histogram.cc"
if szl run --plugin=other.so count.szl numbers 2> message; then exit 1; fi
grep -q 'other.so: it was built for another version' message

# shellcheck disable=SC2046,SC2086  # Each gives several flags.
${CXX:-c++} ${CXXFLAGS:-} -std=c++20 -fsyntax-only "$examples/trace_emits.cc" \
  $(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags szl)
