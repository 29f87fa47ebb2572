# Read by CPack for each kind of package. A .deb names its libraries; a tarball brings them.
if(CPACK_GENERATOR STREQUAL TGZ)
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_folder)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${build_folder} szl bundled /)
endif()
