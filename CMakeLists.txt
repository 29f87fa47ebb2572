cmake_minimum_required(VERSION 3.25)
project(szl VERSION 2.0.0 DESCRIPTION "Sawzall for today" LANGUAGES CXX)

option(SZL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SZL_BUILD_PYTHON "Build the Python module" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

if(SZL_BUILD_TESTS)
  enable_testing()
endif()

# From the bottom up: a layer may use only those before it.
foreach(layer base os buckets simd patterns types runtime kernels codec tables results arrow intrinsics
              formats input schema syntax
              check ir lower interp jit engine output job query driver api cli python)
  if(SZL_BUILD_PYTHON OR NOT layer STREQUAL "python")
    add_subdirectory(src/${layer})
  endif()
endforeach()
add_subdirectory(cluster)
add_subdirectory(packaging)

if(SZL_BUILD_TESTS)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
