add_executable(table_accuracy table_accuracy.cc)
target_link_libraries(table_accuracy PRIVATE szl_tables)
set_target_properties(table_accuracy PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# It makes 150 million emits, which only an optimised build does in seconds.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  add_test(NAME table_accuracy COMMAND table_accuracy)
endif()
