szl_layer(interp USES ir)
# Copying a value as a vector stalls when its words have just been stored one by one.
target_compile_options(szl_interp PRIVATE -fno-tree-slp-vectorize)
