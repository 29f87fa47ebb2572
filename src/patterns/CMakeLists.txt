szl_layer(patterns USES base simd LIBRARIES absl::flat_hash_map absl::strings PkgConfig::xxhash)
