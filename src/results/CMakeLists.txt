szl_layer(results USES codec tables LIBRARIES absl::strings PkgConfig::xxhash)
