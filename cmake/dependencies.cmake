# Finds the system's libraries. The installed package reads this file too, as static modules need them at link time.
include(CMakeFindDependencyMacro)
macro(clearway_find)
  if(CMAKE_FIND_PACKAGE_NAME STREQUAL "clearway")
    find_dependency(${ARGV})  # Leaves it to the caller's REQUIRED whether a missing library is an error.
  else()
    clearway_require(${ARGV})
  endif()
endmacro()

clearway_find(Threads)
clearway_find(Eigen3 3.4 NO_MODULE)
clearway_find(tinyxml2)
clearway_find(assimp)
clearway_find(GEOS 3.10)
clearway_find(yaml-cpp)
clearway_find(sdformat12)
clearway_find(octomap)
clearway_find(liblzf)
clearway_find(PNG 1.6)
clearway_find(hwy)
clearway_find(fcl)
clearway_find(ompl)
clearway_find(nlohmann_json)

# Before 1.7 OMPL has no target, and its library list names Boost files that its package does not install.
if(NOT TARGET ompl::ompl)
  find_library(CLEARWAY_OMPL_LIBRARY ompl HINTS ${OMPL_LIBRARY_DIRS} REQUIRED)
  add_library(ompl::ompl UNKNOWN IMPORTED)
  set_target_properties(ompl::ompl PROPERTIES
    IMPORTED_LOCATION "${CLEARWAY_OMPL_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${OMPL_INCLUDE_DIRS}")
endif()
