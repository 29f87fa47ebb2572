# The module szl.lib._native. It keeps to Python's stable interface, so one build serves every
# version. It lies in lib/, as libszl does, to find the other modules.
find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
add_library(szl_python MODULE jobs.cc module.cc records.cc results.cc)
target_compile_definitions(szl_python PRIVATE Py_LIMITED_API=0x030A0000)
target_link_libraries(szl_python PRIVATE szl_api Python3::Module)
target_link_options(szl_python PRIVATE LINKER:--gc-sections
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(szl_python PROPERTIES PREFIX "" OUTPUT_NAME _native.abi3
                                            LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
