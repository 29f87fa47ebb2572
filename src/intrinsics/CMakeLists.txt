szl_layer(intrinsics USES codec kernels patterns LIBRARIES absl::strings FastFloat::fast_float
                                          PkgConfig::pcre2 PkgConfig::utf8proc ZLIB::ZLIB)
