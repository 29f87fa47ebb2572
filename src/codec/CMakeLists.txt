szl_layer(codec USES runtime LIBRARIES absl::strings absl::time FastFloat::fast_float
                                       simdjson::simdjson)
