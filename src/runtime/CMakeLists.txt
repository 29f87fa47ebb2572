szl_layer(runtime USES types LIBRARIES PkgConfig::utf8proc PkgConfig::xxhash simdjson::simdjson)
