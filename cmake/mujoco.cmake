# MJCF is compiled by MuJoCo's library, which is optional. It is taken from its makers' wheel, and held as data in
# clearway_parsing: see parsing/src/mjcf/private_library.cpp. So nothing links it, and no file of it is installed.
set(CLEARWAY_MUJOCO "" CACHE PATH "The folder of an unpacked wheel of mujoco-core. Without it, MJCF files cannot be read")

set(wheel "${CLEARWAY_MUJOCO}")
if(SKBUILD AND NOT wheel)  # pip has installed it for the build.
  find_package(Python COMPONENTS Interpreter REQUIRED)
  execute_process(OUTPUT_VARIABLE wheel OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET COMMAND "${Python_EXECUTABLE}" -c
    "import importlib.metadata as m; print(m.distribution('mujoco-core').locate_file(''))")
endif()
if(NOT wheel)
  message(STATUS "CLEARWAY_MUJOCO is not set, so this build cannot read MJCF files")
  return()
endif()

file(GLOB library "${wheel}/mujoco/libmujoco.so.*")
set(recent "")
if(EXISTS "${wheel}/mujoco/include/mujoco/mujoco.h")
  file(STRINGS "${wheel}/mujoco/include/mujoco/mujoco.h" recent REGEX "int mjs_numWarnings")
endif()
if(NOT EXISTS "${library}" OR NOT recent)
  message(FATAL_ERROR "CLEARWAY_MUJOCO is ${wheel}, which holds no recent MuJoCo. This fetches one, and prints its folder:\n"
    "  bash -c 'source scripts/common.sh && get_mujoco'\n")
endif()

set_source_files_properties(src/mjcf/compile_file.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS CLEARWAY_HAS_MUJOCO COMPILE_OPTIONS "-isystem${wheel}/mujoco/include")
set_source_files_properties(src/mjcf/private_library.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS "CLEARWAY_MUJOCO_LIBRARY=\"${library}\"" OBJECT_DEPENDS "${library}")
target_link_libraries(clearway_parsing PRIVATE ${CMAKE_DL_LIBS})

file(GLOB licences "${wheel}/mujoco*.dist-info/licenses/*")
install(FILES ${licences} DESTINATION "${CMAKE_INSTALL_DOCDIR}/mujoco")
if(SKBUILD)
  install(FILES ${licences} DESTINATION "${SKBUILD_METADATA_DIR}/licenses/mujoco" COMPONENT python)
endif()
