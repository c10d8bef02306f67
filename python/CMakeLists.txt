clearway_require(Python 3.10 COMPONENTS Interpreter Development.Module)
clearway_require(pybind11 2.10 CONFIG)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
Python_add_library(clearway_python MODULE WITH_SOABI ${sources})
clearway_own_code(clearway_python)
target_link_libraries(clearway_python PRIVATE clearway::clearway pybind11::headers Threads::Threads)
# The bindings only copy arguments, so a quick build is worth more than a quick run.
target_compile_options(clearway_python PRIVATE -O1 -fvisibility=hidden)
set_source_files_properties(src/values.cpp PROPERTIES COMPILE_DEFINITIONS CLEARWAY_VERSION="${PROJECT_VERSION}")
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Other extensions in the process may have their own versions of Eigen.
  target_link_options(clearway_python PRIVATE LINKER:--exclude-libs,ALL)
endif()

# With this build folder on PYTHONPATH, the package can be imported where it is.
set(package "${CMAKE_CURRENT_BINARY_DIR}/clearway")
set_target_properties(clearway_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}")
file(GLOB files CONFIGURE_DEPENDS clearway/*.py clearway/*.pyi clearway/py.typed)
foreach(file IN LISTS files)
  get_filename_component(name "${file}" NAME)
  file(CREATE_LINK "${file}" "${package}/${name}" SYMBOLIC)
endforeach()

if(SKBUILD)
  set_target_properties(clearway_python clearway_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS clearway_python DESTINATION clearway COMPONENT python)
  install(TARGETS clearway_cli DESTINATION "${SKBUILD_SCRIPTS_DIR}" COMPONENT python)
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/schemas" DESTINATION "${SKBUILD_DATA_DIR}/share/clearway" COMPONENT python)
endif()
if(CLEARWAY_WHEEL_PYTHONS)
  include(../cmake/wheel.cmake)
endif()
