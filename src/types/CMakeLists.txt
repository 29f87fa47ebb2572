szl_layer(types USES base)
