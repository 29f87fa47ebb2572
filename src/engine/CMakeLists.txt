szl_layer(engine USES interp lower LIBRARIES ${CMAKE_DL_LIBS})
