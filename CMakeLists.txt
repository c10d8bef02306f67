cmake_minimum_required(VERSION 3.22)
project(clearway VERSION 0.1.0 DESCRIPTION "Proved motion planning for robot arms" LANGUAGES C CXX)

option(CLEARWAY_TESTS "Build the tests" OFF)
option(CLEARWAY_BENCHMARKS "Build the benchmarks" OFF)
option(CLEARWAY_WERROR "Treat compiler warnings as errors" OFF)
option(CLEARWAY_PCH "Precompile the heavy headers, which shortens a build from nothing" OFF)
option(CLEARWAY_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CLEARWAY_FUZZ "Build only the libFuzzer targets, with both sanitizers; needs clang" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(clearway_light_optimization -O1)  # For code whose speed matters less than the time to build it.
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/module.cmake)

if(CLEARWAY_SANITIZE OR CLEARWAY_FUZZ)
  include(cmake/sanitize.cmake)
endif()
if(CLEARWAY_FUZZ)
  add_subdirectory(fuzz)
  return()
endif()
if(CLEARWAY_PCH)
  include(cmake/precompile.cmake)
endif()

# Each module uses only those before it: see docs/architecture.md.
foreach(module IN ITEMS core model parsing kinematics trajectory collision planning scenes export)
  add_subdirectory(${module})
endforeach()

add_library(clearway INTERFACE)
add_library(clearway::clearway ALIAS clearway)
target_link_libraries(clearway INTERFACE clearway_export)

add_subdirectory(cli)
include(cmake/install.cmake)

if(CLEARWAY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CLEARWAY_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
