#!/usr/bin/env bash
# Builds a separate project that takes the committed szl from this checkout with FetchContent, and
# runs a protobuf job with native code in it. It compiles all of szl again, so it takes minutes.
set -euo pipefail
project=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cp "$project"/examples/embedding/{map_reduce.cc,page.proto,pages.szl} .
cat > CMakeLists.txt <<TEXT
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(szl GIT_REPOSITORY file://$project GIT_TAG $(git -C "$project" rev-parse HEAD))
FetchContent_MakeAvailable(szl)
add_executable(map_reduce map_reduce.cc)
target_link_libraries(map_reduce PRIVATE szl::szl)
TEXT
cmake -B build -G Ninja -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 "$@"
cmake --build build --target map_reduce

printf '\x0a\x0a\x06//a.b/\x10\x07' > page.rio
build/map_reduce pages.szl page.rio | sort |
  diff <(printf '%s\n' 'largest[] = //a.b/, 7' 'pages[a.b] = 1, 7') -
echo "FetchContent works"
