szl_layer(syntax USES codec runtime schema types LIBRARIES FastFloat::fast_float absl::strings)
