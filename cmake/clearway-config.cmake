# What find_package(clearway) reads. It defines the target clearway::clearway.
include("${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake")
if(DEFINED clearway_FOUND AND NOT clearway_FOUND)
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/clearway-targets.cmake")
