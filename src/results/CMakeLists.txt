szl_layer(results USES codec patterns tables LIBRARIES absl::flat_hash_map absl::strings PkgConfig::xxhash)
