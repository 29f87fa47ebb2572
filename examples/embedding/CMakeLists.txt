# Builds against an installed szl: cmake -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.25)
project(szl_embedding LANGUAGES CXX)

find_package(szl 2 REQUIRED)
find_package(Protobuf REQUIRED)
find_package(Threads REQUIRED)

add_executable(write_pages write_pages.cc page.proto)
protobuf_generate(TARGET write_pages)
target_include_directories(write_pages SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(write_pages PRIVATE szl::szl protobuf::libprotobuf)

add_executable(map_reduce map_reduce.cc)
target_link_libraries(map_reduce PRIVATE szl::szl Threads::Threads)

add_executable(trace_emits trace_emits.cc)
target_link_libraries(trace_emits PRIVATE szl::szl)

add_library(histogram MODULE histogram.cc)
set_target_properties(histogram PROPERTIES PREFIX "")
target_link_libraries(histogram PRIVATE szl::plugin)
