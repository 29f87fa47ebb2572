szl_layer(runtime USES types)
