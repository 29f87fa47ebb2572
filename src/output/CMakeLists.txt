szl_layer(output USES arrow results LIBRARIES absl::strings PkgConfig::utf8proc)
target_compile_options(szl_output PRIVATE ${SZL_SWITCH_BY_COMPARING})
