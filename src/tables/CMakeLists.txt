szl_layer(tables USES codec LIBRARIES PkgConfig::xxhash)
target_compile_options(szl_tables PRIVATE ${SZL_SWITCH_BY_COMPARING})
