# Unit tests are declared by szl_layer(); this file adds the tests of whole programs.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

# szl_suite(NAME PATH...) runs the tests that tests/run.py finds under the paths.
function(szl_suite name)
  add_test(NAME ${name}
           COMMAND Python3::Interpreter tests/run.py --szl ${PROJECT_BINARY_DIR}/bin/szl ${ARGN}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

szl_suite(language tests/language)
szl_suite(cli tests/cli)
szl_suite(docs README.md docs examples)

add_test(NAME installed COMMAND tests/package/installed.sh ${PROJECT_BINARY_DIR}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(installed PROPERTIES ENVIRONMENT
                                          "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")

add_test(NAME random COMMAND Python3::Interpreter tests/random/run.py --szl ${PROJECT_BINARY_DIR}/bin/szl
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
