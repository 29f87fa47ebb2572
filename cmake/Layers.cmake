add_library(szl_settings INTERFACE)
target_include_directories(szl_settings INTERFACE ${PROJECT_SOURCE_DIR}/include
                                                  ${PROJECT_SOURCE_DIR}/src)
# A fused multiply-add rounds differently, and results must not depend on the processor.
target_compile_options(szl_settings INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                                              -ffp-contract=off -fsigned-char)

if(CMAKE_CXX_FLAGS MATCHES -fsanitize=)
  target_compile_definitions(szl_settings INTERFACE SZL_SANITIZED)
endif()

# For the layers that switch on types for each record. On many virtual machines a jump with several
# targets is always mispredicted, and a few comparisons are not.
set(SZL_SWITCH_BY_COMPARING -fno-jump-tables)

# szl_layer(NAME [USES layer...] [LIBRARIES target...] [TEST_LIBRARIES target...]
#           [EXCLUDE folder])
#
# Makes the library szl_NAME of the current folder's sources, less any *_main.cc, and the test
# NAME_test of those in tests/unit/NAME.
function(szl_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE" "USES;LIBRARIES;TEST_LIBRARIES")
  list(TRANSFORM arg_USES PREPEND szl_)
  # A program with this property links the static archives of these libraries itself.
  list(TRANSFORM arg_LIBRARIES REPLACE "^(absl::.*|protobuf::libprotobuf)$"
       "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:SZL_LINKS_ARCHIVES>>>:\\1>")

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "_main\\.cc$")
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "/src/${name}/${arg_EXCLUDE}")
  endif()
  add_library(szl_${name} STATIC ${sources})
  target_link_libraries(szl_${name} PUBLIC szl_settings ${arg_USES} ${arg_LIBRARIES})

  file(GLOB tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/unit/${name}/*.cc)
  if(SZL_BUILD_TESTS AND tests)
    add_executable(${name}_test ${tests})
    target_link_libraries(${name}_test PRIVATE szl_${name} GTest::gtest_main ${arg_TEST_LIBRARIES})
    set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                  ${PROJECT_BINARY_DIR}/tests)
    add_test(NAME unit.${name} COMMAND ${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endfunction()

# Makes the target szl_NAME_module: lib/szl/szl-NAME.so, of the crate in the current folder's
# module/. No flag of ours changes it, so builds may share the folder in which Cargo works.
function(szl_rust_module name)
  set(SZL_CARGO_DIR ${PROJECT_BINARY_DIR}/cargo CACHE PATH "Where Cargo builds")
  find_program(CARGO cargo REQUIRED)
  set(module ${PROJECT_BINARY_DIR}/lib/szl/szl-${name}.so)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS module/*.rs module/Cargo.*)
  add_custom_command(
    OUTPUT ${module}
    COMMAND ${CARGO} build --quiet --release --locked --target-dir ${SZL_CARGO_DIR}
    COMMAND ${CMAKE_COMMAND} -E copy ${SZL_CARGO_DIR}/release/libszl_${name}.so ${module}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/module
    DEPENDS ${sources})
  add_custom_target(szl_${name}_module ALL DEPENDS ${module})
  set(SZL_RUST_MODULES ${SZL_RUST_MODULES} ${module} PARENT_SCOPE)
endfunction()
