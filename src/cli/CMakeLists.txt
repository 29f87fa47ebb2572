szl_layer(cli USES api driver LIBRARIES absl::strings absl::time)
target_compile_definitions(szl_cli PRIVATE SZL_VERSION="${PROJECT_VERSION}")

add_executable(szl szl_main.cc)
target_link_libraries(szl PRIVATE szl_cli)
# Plugins call what is marked SZL_EXPORT.
target_sources(szl PRIVATE $<TARGET_OBJECTS:szl_api>)
target_link_libraries(szl PRIVATE szl_api)
set_target_properties(szl PROPERTIES ENABLE_EXPORTS ON)

set_target_properties(szl PROPERTIES SZL_LINKS_ARCHIVES ${SZL_STATIC_LIBRARIES})
target_link_options(szl PRIVATE LINKER:--exclude-libs,libprotobuf.a LINKER:--gc-sections)
if(SZL_STATIC_LIBRARIES)
  # Through the lowest layer, so that they come after all that use them.
  target_link_libraries(szl_base INTERFACE
                        "$<$<BOOL:$<TARGET_PROPERTY:SZL_LINKS_ARCHIVES>>:szl_archives>")
endif()
