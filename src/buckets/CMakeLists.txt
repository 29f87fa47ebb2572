szl_layer(buckets USES os)
szl_rust_module(buckets)
set(SZL_RUST_MODULES ${SZL_RUST_MODULES} PARENT_SCOPE)
