szl_layer(cli USES job LIBRARIES absl::strings ${CMAKE_DL_LIBS})
target_compile_definitions(szl_cli PRIVATE SZL_VERSION="${PROJECT_VERSION}")

add_executable(szl szl_main.cc)
target_link_libraries(szl PRIVATE szl_cli)
# Plugins call what is marked SZL_EXPORT.
target_sources(szl PRIVATE $<TARGET_OBJECTS:szl_api>)
target_link_libraries(szl PRIVATE szl_api)
set_target_properties(szl PROPERTIES ENABLE_EXPORTS ON)
