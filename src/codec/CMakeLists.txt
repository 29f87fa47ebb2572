szl_layer(codec USES runtime LIBRARIES absl::strings absl::time FastFloat::fast_float
                                       PkgConfig::utf8proc simdjson::simdjson)
target_compile_options(szl_codec PRIVATE ${SZL_SWITCH_BY_COMPARING})
