szl_layer(intrinsics USES codec LIBRARIES absl::flat_hash_map absl::strings FastFloat::fast_float
                                          PkgConfig::pcre2 PkgConfig::utf8proc)
