szl_layer(intrinsics USES buckets codec kernels patterns LIBRARIES absl::strings FastFloat::fast_float
                                          PkgConfig::pcre2 PkgConfig::utf8proc ZLIB::ZLIB)
