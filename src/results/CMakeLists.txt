szl_layer(results USES buckets codec patterns tables LIBRARIES absl::flat_hash_map absl::strings PkgConfig::xxhash)
