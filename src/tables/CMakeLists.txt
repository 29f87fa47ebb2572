szl_layer(tables USES runtime LIBRARIES PkgConfig::xxhash)
