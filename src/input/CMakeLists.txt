szl_layer(input USES codec LIBRARIES PkgConfig::isal PkgConfig::zstd Threads::Threads)
