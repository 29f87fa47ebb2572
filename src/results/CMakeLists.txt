szl_layer(results USES buckets codec patterns tables LIBRARIES absl::flat_hash_map absl::strings PkgConfig::xxhash)
target_compile_options(szl_results PRIVATE ${SZL_SWITCH_BY_COMPARING})
