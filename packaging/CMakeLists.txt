# What `cmake --install` and `./dev package` give. The layout is fixed, because the programs and
# the library find the JIT module and the cluster scripts relative to themselves.
include(CMakePackageConfigHelpers)

set(binaries szl protoc-gen-szl szl_library szl_jit)
if(SZL_BUILD_PYTHON)
  list(APPEND binaries szl_python)
endif()
add_library(szl_older_runtimes OBJECT older_runtimes.cc)
foreach(target IN LISTS binaries)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:szl_older_runtimes>)
  target_link_options(${target} PRIVATE LINKER:--wrap=arc4random,--wrap=arc4random_buf
                      LINKER:--wrap=_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE)
  # An RPATH, unlike a RUNPATH, also serves the libraries that the tarball's libraries need.
  # It is set at once, since the room that CMake would leave for it means the current folder.
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/szl;$ORIGIN"
                        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()

install(TARGETS szl protoc-gen-szl RUNTIME_DEPENDENCY_SET needed DESTINATION bin)
install(TARGETS szl_jit RUNTIME_DEPENDENCY_SET needed DESTINATION lib/szl)
install(FILES ${SZL_RUST_MODULES} DESTINATION lib/szl)
install(TARGETS szl_library szl_headers EXPORT szl RUNTIME_DEPENDENCY_SET needed DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/sawzall DESTINATION include)

# For the tarball: all libraries but the C and C++ runtimes.
install(RUNTIME_DEPENDENCY_SET needed
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|gcc_s|stdc\\+\\+)\\.so"
        DESTINATION lib/szl COMPONENT bundled EXCLUDE_FROM_ALL)

# The wheel's package is a small installation of its own.
if(SZL_BUILD_PYTHON)
  set(in_wheel COMPONENT wheel EXCLUDE_FROM_ALL)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/share/szl/cluster DESTINATION szl/share/szl ${in_wheel})
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/python/ DESTINATION . ${in_wheel}
          PATTERN __pycache__ EXCLUDE)
  install(TARGETS szl DESTINATION szl/bin ${in_wheel})
  install(TARGETS szl_python DESTINATION szl/lib ${in_wheel})
  install(TARGETS szl_jit DESTINATION szl/lib/szl ${in_wheel})
  install(FILES ${SZL_RUST_MODULES} DESTINATION szl/lib/szl ${in_wheel})
  install(CODE "set(binaries $<TARGET_FILE:szl> $<TARGET_FILE:szl_python> $<TARGET_FILE:szl_jit>)"
          ${in_wheel})
  install(SCRIPT bundle_in_wheel.cmake ${in_wheel})
endif()

install(EXPORT szl NAMESPACE szl:: FILE szl-config.cmake DESTINATION lib/cmake/szl)
write_basic_package_version_file(szl-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/szl-config-version.cmake DESTINATION lib/cmake/szl)
configure_file(szl.pc.in szl.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/szl.pc DESTINATION lib/pkgconfig)

add_custom_command(
  OUTPUT szl.1
  COMMAND ${CMAKE_COMMAND} -DSZL=$<TARGET_FILE:szl> -DVERSION=${PROJECT_VERSION}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/write_man_page.cmake
  DEPENDS szl szl.1.in write_man_page.cmake)
add_custom_target(szl_man_page ALL DEPENDS szl.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/szl.1 DESTINATION share/man/man1)

# install_shared(FOLDER NAME FILE) puts a file in share/FOLDER of the installation and of the wheel.
function(install_shared folder name file)
  install(FILES ${file} DESTINATION share/${folder} RENAME ${name} OPTIONAL)
  install(FILES ${file} DESTINATION szl/share/${folder} RENAME ${name} OPTIONAL
          COMPONENT wheel EXCLUDE_FROM_ALL)
endfunction()

# For machines with no time-zone database. Links are followed, since a wheel cannot hold them.
set(SZL_ZONEINFO /usr/share/zoneinfo CACHE PATH "The time-zone database to ship")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/szl)
file(CREATE_LINK ${SZL_ZONEINFO} ${PROJECT_BINARY_DIR}/share/szl/zoneinfo SYMBOLIC)
file(GLOB_RECURSE zones RELATIVE ${SZL_ZONEINFO} ${SZL_ZONEINFO}/[A-Z]*)
list(FILTER zones INCLUDE REGEX "^[A-Z]")
foreach(zone IN LISTS zones)
  file(REAL_PATH ${SZL_ZONEINFO}/${zone} file)
  cmake_path(GET zone PARENT_PATH folder)
  cmake_path(GET zone FILENAME name)
  install_shared(szl/zoneinfo/${folder} ${name} ${file})
endforeach()

install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME szl)
install(DIRECTORY vim/ DESTINATION share/vim/vimfiles)
install(FILES szl-mode.el DESTINATION share/emacs/site-lisp)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/szl)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/szl RENAME copyright)
install_shared(doc/szl third-party.md third-party.md)
foreach(package libabsl-dev libfast-float-dev libfmt-dev libisal-dev libpcre2-dev libprotobuf-dev
                libsimdjson-dev libutf8proc-dev libxxhash-dev libzstd-dev llvm-19-dev zlib1g-dev
                libarchive-dev libbz2-dev liblz4-dev liblzma-dev libsnappy-dev nettle-dev tzdata)
  string(REGEX REPLACE "-dev$" "" name ${package})
  # Where Debian, on which the packages are made, keeps them.
  install_shared(doc/szl/licenses ${name} /usr/share/doc/${package}/copyright)
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
        DESTINATION share/doc/szl PATTERN "*.py" EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_SOURCE_DIR}/build/packages)
  set(CPACK_PACKAGE_FILE_NAME szl-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_CONTACT "The szl maintainers")
  set(CPACK_PACKAGE_DESCRIPTION "Aggregates raw logs with short typed scripts, on all cores or on a cluster.")
  set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/package_options.cmake)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION utils)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS tzdata)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
