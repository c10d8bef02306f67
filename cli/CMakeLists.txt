clearway_require(CLI11)
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_executable(clearway_cli ${sources})
clearway_own_code(clearway_cli)
target_link_libraries(clearway_cli PRIVATE clearway::clearway CLI11::CLI11 Threads::Threads)
set_target_properties(clearway_cli PROPERTIES OUTPUT_NAME clearway RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# Arguments are parsed once, so a quick build of CLI11 is worth more than a quick run.
set_source_files_properties(src/main.cpp PROPERTIES
  COMPILE_OPTIONS ${clearway_light_optimization} COMPILE_DEFINITIONS CLEARWAY_VERSION="${PROJECT_VERSION}")
