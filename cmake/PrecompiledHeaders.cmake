# The standard library's headers are two thirds of the time that a typical file takes to compile.

function(szl_reuse_headers target owner)
  if(SZL_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${owner})
  endif()
endfunction()

if(NOT SZL_PRECOMPILE_HEADERS)
  return()
endif()

set(common_headers
    <algorithm> <array> <atomic> <bit> <charconv> <cmath> <condition_variable> <cstring> <deque>
    <functional> <map> <memory> <mutex> <optional> <set> <span> <string> <thread> <unordered_map>
    <variant> <vector> <fmt/core.h>)
set(no_source ${PROJECT_BINARY_DIR}/empty.cc)
file(CONFIGURE OUTPUT ${no_source} CONTENT "")

add_library(szl_layer_headers OBJECT ${no_source})
target_link_libraries(szl_layer_headers PRIVATE szl_settings fmt::fmt)
target_precompile_headers(szl_layer_headers PRIVATE ${common_headers})

if(SZL_BUILD_TESTS)
  # An executable, as the tests are, because the flags must be the same.
  add_executable(szl_test_headers ${no_source})
  target_link_libraries(szl_test_headers PRIVATE szl_settings fmt::fmt GTest::gtest_main)
  target_precompile_headers(szl_test_headers PRIVATE ${common_headers} <gtest/gtest.h>)
endif()
