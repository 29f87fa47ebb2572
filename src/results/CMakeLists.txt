szl_layer(results USES codec tables LIBRARIES absl::flat_hash_map absl::strings PkgConfig::xxhash)
