szl_layer(schema USES base LIBRARIES absl::strings protobuf::libprotobuf)

add_executable(protoc-gen-szl plugin_main.cc)
target_link_libraries(protoc-gen-szl PRIVATE szl_schema protobuf::libprotoc)
