szl_layer(arrow USES results codec)
szl_rust_module(arrow)
set(SZL_RUST_MODULES ${SZL_RUST_MODULES} PARENT_SCOPE)
