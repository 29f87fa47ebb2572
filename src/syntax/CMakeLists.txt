szl_layer(syntax USES runtime schema types)
