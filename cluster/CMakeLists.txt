# `szl spark` and `szl hadoop` run these scripts, and they compile the Java, from
# share/szl/cluster beside the binary's folder.
file(GLOB_RECURSE files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.java *.sh)
foreach(file IN LISTS files)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/szl/cluster/${file} COPYONLY)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/szl/cluster DESTINATION share/szl)
