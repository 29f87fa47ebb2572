szl_layer(driver USES job query LIBRARIES absl::strings absl::time)
