szl_layer(input USES buckets formats tables LIBRARIES szl_decompressors Iconv::Iconv PkgConfig::isal PkgConfig::xxhash
          Threads::Threads)
