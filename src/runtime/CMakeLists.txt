szl_layer(runtime USES os simd types LIBRARIES FastFloat::fast_float PkgConfig::utf8proc PkgConfig::xxhash
                                               simdjson::simdjson)
