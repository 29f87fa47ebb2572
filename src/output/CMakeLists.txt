szl_layer(output USES results LIBRARIES PkgConfig::utf8proc)
