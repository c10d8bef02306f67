# `cpack` in the build folder makes one Debian package of all that install.cmake installs.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The clearway developers <clearway@example.invalid>" CACHE STRING "The .deb's maintainer")
set(CPACK_PACKAGE_DESCRIPTION
  "The clearway command, its examples, and the static C++ library with its\nheaders and CMake package.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)

# dpkg-shlibdeps finds what the program needs. Whoever links the static library needs what it was built against.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(for_consumers ${clearway_debian_packages})
list(FILTER for_consumers INCLUDE REGEX "-dev$")
list(REMOVE_ITEM for_consumers libcli11-dev)
list(JOIN for_consumers ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++")

include(CPack)
