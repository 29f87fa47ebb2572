szl_layer(tables USES runtime LIBRARIES PkgConfig::xxhash)
target_compile_options(szl_tables PRIVATE ${SZL_SWITCH_BY_COMPARING})
