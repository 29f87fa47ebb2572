szl_layer(api USES job LIBRARIES absl::flat_hash_map)
