szl_layer(api USES driver LIBRARIES absl::flat_hash_map)

# libszl.so: this layer and what it needs of those below. It exports only include/sawzall.
add_library(szl_library SHARED)
add_library(szl::szl ALIAS szl_library)
target_sources(szl_library PRIVATE $<TARGET_OBJECTS:szl_api>)
target_link_libraries(szl_library PRIVATE szl_api PUBLIC szl_headers)
target_link_options(szl_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(
  szl_library PROPERTIES OUTPUT_NAME szl EXPORT_NAME szl LINKER_LANGUAGE CXX
                         VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                         LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# A plugin links nothing: the program that loads it supplies the symbols.
add_library(szl_headers INTERFACE)
add_library(szl::plugin ALIAS szl_headers)
set_target_properties(szl_headers PROPERTIES EXPORT_NAME plugin)
target_compile_features(szl_headers INTERFACE cxx_std_20)
target_include_directories(szl_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:include>)
