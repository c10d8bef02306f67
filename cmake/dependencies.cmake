# Finds the system's libraries. The installed package reads this file too, as static modules need them at link time.
find_package(Threads REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(tinyxml2 REQUIRED)
find_package(assimp REQUIRED)
find_package(hwy REQUIRED)
find_package(fcl REQUIRED)
find_package(ompl REQUIRED)
find_package(nlohmann_json REQUIRED)

# Before 1.7 OMPL has no target, and its library list names Boost files that its package does not install.
if(NOT TARGET ompl::ompl)
  find_library(CLEARWAY_OMPL_LIBRARY ompl HINTS ${OMPL_LIBRARY_DIRS} REQUIRED)
  add_library(ompl::ompl UNKNOWN IMPORTED)
  set_target_properties(ompl::ompl PROPERTIES
    IMPORTED_LOCATION "${CLEARWAY_OMPL_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${OMPL_INCLUDE_DIRS}")
endif()
