szl_layer(check USES codec intrinsics syntax tables types)
