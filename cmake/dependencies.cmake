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
clearway_find(octomap)
clearway_find(liblzf)
clearway_find(PNG 1.6)
clearway_find(hwy)
clearway_find(fcl)
clearway_find(ompl)
clearway_find(nlohmann_json)

# Every 64-bit Arm has NEON, so Highway need not choose at run time, and this tells it not to. Otherwise its vectors are
# compiled with the AES extension, and g++ cannot put them in a std::array, which is compiled without.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64" AND NOT CMAKE_FIND_PACKAGE_NAME STREQUAL "clearway")
  target_compile_definitions(hwy::hwy INTERFACE TOOLCHAIN_MISS_SYS_AUXV_H)
endif()

# yaml-cpp 0.8 renamed its target.
if(NOT TARGET yaml-cpp)
  add_library(yaml-cpp INTERFACE IMPORTED)
  target_link_libraries(yaml-cpp INTERFACE yaml-cpp::yaml-cpp)
endif()

# Before 1.7 OMPL has no target, and its lists name libraries and folders that its package does not install.
if(NOT TARGET ompl::ompl)
  find_library(CLEARWAY_OMPL_LIBRARY ompl HINTS ${OMPL_LIBRARY_DIRS} REQUIRED)
  add_library(ompl::ompl UNKNOWN IMPORTED)
  set_target_properties(ompl::ompl PROPERTIES IMPORTED_LOCATION "${CLEARWAY_OMPL_LIBRARY}")
  foreach(clearway_folder IN LISTS OMPL_INCLUDE_DIRS)
    if(EXISTS "${clearway_folder}")
      target_include_directories(ompl::ompl INTERFACE "${clearway_folder}")
    endif()
  endforeach()
endif()
