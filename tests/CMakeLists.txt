# Unit tests are declared by szl_layer(); this file adds the tests of whole programs.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

if(CMAKE_CXX_FLAGS MATCHES -fsanitize=)
  # These go to the limits of stack, address space or size, and a sanitizer changes all three.
  set(skipped --skip=tests/cli/many-names --skip=tests/cli/no-memory --skip=tests/cli/source-limits
              --skip=tests/language/engine/recursion_limit.szl)
  set(fewer_programs --count=10)
  set(shorter_crossing --question=everything --entries=9000)
  set(few_bucket_tests -k "test_passing_faults or test_resume_fetches")
endif()

# szl_suite(NAME PATH...) runs the tests that tests/run.py finds under the paths.
function(szl_suite name)
  add_test(NAME ${name}
           COMMAND Python3::Interpreter tests/run.py --szl $<TARGET_FILE:szl> ${skipped} ${ARGN}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

szl_suite(language tests/language)
szl_suite(cli tests/cli)
szl_suite(docs README.md docs examples)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize=thread)
  szl_suite(threaded tests/cli/first-error tests/cli/ignore-undefs tests/cli/input-compressed
            tests/cli/output-order tests/cli/proc-output tests/cli/repeatable
            tests/cli/table-kinds-merge tests/cli/follow tests/cli/rows-follow tests/cli/resume
            tests/cli/partitioned-tables-spill)
endif()

# The vector code that other processors get. Only the plain build runs it, to save CI's time.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize=)
  foreach(level baseline avx2)
    szl_suite(vectors.${level} --mode=interpreter tests/language tests/cli/fields-* tests/cli/format-*
              tests/cli/application-logs tests/cli/named-logs tests/cli/cookbook
              tests/cli/invalid-utf8 tests/cli/unicode-strings tests/cli/group-against-awk
              tests/cli/records-are-screened tests/cli/tables-share-keys)
    set(names vectors.${level} vectors.${level}.rows vectors.${level}.columnar)
    add_test(NAME vectors.${level}.rows
             COMMAND Python3::Interpreter tests/random/rows.py --szl $<TARGET_FILE:szl>
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    add_test(NAME vectors.${level}.columnar
             COMMAND Python3::Interpreter -B -m pytest --quiet -p no:cacheprovider
                     tests/python/test_row_skipping.py
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    foreach(layer codec formats intrinsics patterns)
      add_test(NAME vectors.${level}.${layer} COMMAND ${layer}_test
               WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
      list(APPEND names vectors.${level}.${layer})
    endforeach()
    set_tests_properties(${names} PROPERTIES ENVIRONMENT
                                             "SZL_VECTORS=${level};SZL=$<TARGET_FILE:szl>")
  endforeach()
endif()

add_test(NAME crossing
         COMMAND Python3::Interpreter -B tests/crossing/run.py --szl $<TARGET_FILE:szl> ${shorter_crossing}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_test(NAME installed COMMAND tests/package/installed.sh ${PROJECT_BINARY_DIR}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(installed PROPERTIES ENVIRONMENT
                                          "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")

add_test(NAME editors COMMAND tests/package/editors.sh WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_test(NAME columnar
         COMMAND Python3::Interpreter -B -m pytest --quiet -p no:cacheprovider
                 tests/python/test_columnar.py tests/python/test_row_skipping.py
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(columnar PROPERTIES ENVIRONMENT SZL=$<TARGET_FILE:szl>)
if(SZL_BUILD_PYTHON)
  add_test(NAME python COMMAND tests/python/run.sh ${Python3_EXECUTABLE} ${PROJECT_BINARY_DIR}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()

add_test(NAME buckets
         COMMAND tests/buckets/run.sh ${Python3_EXECUTABLE} ${PROJECT_BINARY_DIR} ${few_bucket_tests}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(buckets PROPERTIES SKIP_RETURN_CODE 77)

add_test(NAME random
         COMMAND Python3::Interpreter tests/random/run.py --szl $<TARGET_FILE:szl> ${fewer_programs}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

foreach(name queries rows shuffled_queries)
  add_test(NAME random.${name}
           COMMAND Python3::Interpreter tests/random/${name}.py --szl $<TARGET_FILE:szl> ${fewer_programs}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_subdirectory(fuzz)
endif()
