# A build of its own, of the parsers alone: see scripts/fuzz.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "CLEARWAY_FUZZ needs clang++, for libFuzzer")
endif()
clearway_require(utf8cpp)
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link)

function(clearway_fuzz_library name)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  file(GLOB headers LIST_DIRECTORIES true "${PROJECT_SOURCE_DIR}/*/include")
  add_library(${name} STATIC ${sources})
  clearway_own_code(${name})
  target_include_directories(${name} PUBLIC ${headers})
  target_link_libraries(${name} PUBLIC Eigen3::Eigen)
  if(name STREQUAL "fuzzed_text")
    target_precompile_headers(${name} PRIVATE <Eigen/Geometry> <algorithm> <filesystem>
      <map> <optional> <set> <variant>)
  else()
    target_precompile_headers(${name} REUSE_FROM fuzzed_text)
    target_link_libraries(${name} INTERFACE "$<LINK_ONLY:fuzzed_text>")
  endif()
endfunction()

clearway_fuzz_library(fuzzed_text core/src/*.cpp fuzz/stand_ins.cpp parsing/src/numbers.cpp parsing/src/words.cpp
  parsing/src/decode_text.cpp parsing/src/file_finder.cpp parsing/src/xml.cpp
  parsing/src/input_observer.cpp parsing/src/units.cpp)
target_link_libraries(fuzzed_text PUBLIC tinyxml2::tinyxml2 utf8::cpp)
clearway_fuzz_library(fuzzed_robot model/src/robot.cpp model/src/normal_form.cpp model/src/joint_drive.cpp
  model/src/stated_limits.cpp parsing/src/free_joint.cpp parsing/src/srdf/*.cpp parsing/src/urdf/urdf*.cpp)
clearway_fuzz_library(fuzzed_limits parsing/src/urdf/joint_limits_file.cpp)
target_link_libraries(fuzzed_limits PUBLIC fuzzed_robot yaml-cpp)
clearway_fuzz_library(fuzzed_geometry fuzz/assimp_stand_in.cpp parsing/src/records.cpp parsing/src/cloud/*.cpp
  parsing/src/load_tool_path.cpp parsing/src/load_depth_image.cpp
  parsing/src/ply/*.cpp parsing/src/mesh/collada.cpp parsing/src/mesh/gltf.cpp parsing/src/mesh/load_mesh.cpp
  parsing/src/mesh/obj.cpp parsing/src/mesh/ply_mesh.cpp parsing/src/mesh/stl.cpp parsing/src/mesh/triangle_soup.cpp)
target_link_libraries(fuzzed_geometry PUBLIC octomap liblzf::liblzf PNG::PNG GEOS::geos_c nlohmann_json::nlohmann_json)
file(GLOB sdf_sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/parsing/src/sdf/*.cpp")
list(REMOVE_ITEM sdf_sources parsing/src/sdf/sdf_locator.cpp)
clearway_fuzz_library(fuzzed_world ${sdf_sources} parsing/src/load_world.cpp parsing/src/outer_shapes.cpp
  parsing/src/drive_plugin.cpp parsing/src/moveit/*.cpp)
target_link_libraries(fuzzed_world PUBLIC fuzzed_geometry fuzzed_robot)
clearway_fuzz_library(fuzzed_xacro parsing/src/xacro/*.cpp)
target_link_libraries(fuzzed_xacro PUBLIC yaml-cpp)
# std::filesystem's status() and directory_iterator(), which xacro.cpp keeps to the working folder.
set(status _ZNSt10filesystem6statusERKNS_7__cxx114pathERSt10error_code)
set(listing _ZNSt10filesystem7__cxx1118directory_iteratorC1ERKNS0_4pathENS_17directory_optionsEPSt10error_code)
set_source_files_properties(xacro.cpp PROPERTIES
  COMPILE_DEFINITIONS "CLEARWAY_STATUS=\"${status}\";CLEARWAY_LISTING=\"${listing}\"")
target_link_options(fuzzed_xacro PUBLIC "LINKER:--wrap=${status},--wrap=${listing}")
clearway_fuzz_library(fuzzed_json fuzz/scene_stand_ins.cpp collision/src/world.cpp collision/src/continuous/course.cpp
  scenes/src/json.cpp scenes/src/json_node.cpp
  scenes/src/scene.cpp scenes/src/read_*.cpp trajectory/src/trajectory.cpp)
target_link_libraries(fuzzed_json PUBLIC nlohmann_json::nlohmann_json)

function(clearway_fuzz_target name library)
  add_executable(fuzz_${name} ${name}.cpp)
  clearway_own_code(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE ${library} fuzzed_text)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

clearway_fuzz_target(urdf fuzzed_robot)
clearway_fuzz_target(srdf fuzzed_robot)
clearway_fuzz_target(xacro fuzzed_xacro)
clearway_fuzz_target(limits fuzzed_limits)
clearway_fuzz_target(world fuzzed_world)
clearway_fuzz_target(mesh fuzzed_geometry)
clearway_fuzz_target(cloud fuzzed_geometry)
clearway_fuzz_target(scene fuzzed_json)
clearway_fuzz_target(trajectory fuzzed_json)
