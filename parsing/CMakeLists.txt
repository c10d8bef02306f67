clearway_require(utf8cpp)  # Only headers, so the installed package does not need it.
clearway_module(parsing PUBLIC clearway_model PRIVATE tinyxml2::tinyxml2 assimp::assimp yaml-cpp
  octomap liblzf::liblzf PNG::PNG GEOS::geos_c nlohmann_json::nlohmann_json $<BUILD_INTERFACE:utf8::cpp>)
include("${PROJECT_SOURCE_DIR}/cmake/mujoco.cmake")
