szl_layer(ir USES runtime)
