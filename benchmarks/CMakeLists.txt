find_package(CLI11 REQUIRED)
find_package(benchmark REQUIRED)

function(clearway_benchmark name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  clearway_own_code(${name})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES})
endfunction()

# It prints the same table as `clearway bench`, with the same code.
clearway_benchmark(baseline
  SOURCES baseline/main.cpp baseline/fcl_checker.cpp baseline/ompl_recipe.cpp ../cli/src/summary.cpp ../cli/src/table.cpp
  LIBRARIES clearway::clearway CLI11::CLI11 fcl ompl::ompl)
clearway_benchmark(depth_image SOURCES programs/depth_image.cpp LIBRARIES clearway_scenes)
clearway_benchmark(load_meshes SOURCES programs/load_meshes.cpp LIBRARIES assimp::assimp fcl)
clearway_benchmark(solve_ik SOURCES programs/solve_ik.cpp LIBRARIES clearway_kinematics clearway_parsing)
clearway_benchmark(time_servo SOURCES programs/time_servo.cpp LIBRARIES clearway_scenes)
clearway_benchmark(kernels
  SOURCES kernels/cases.cpp kernels/lane_fk.cpp
  LIBRARIES clearway::clearway benchmark::benchmark_main hwy::hwy)
target_compile_definitions(kernels PRIVATE CLEARWAY_EXAMPLES="${PROJECT_SOURCE_DIR}/scenes/examples")

if(CLEARWAY_TESTS)
  add_test(NAME Baseline.SolvesAnExample COMMAND "${CMAKE_COMMAND}" "-DBASELINE=$<TARGET_FILE:baseline>"
    "-DEXAMPLES=${PROJECT_SOURCE_DIR}/scenes/examples" -P "${CMAKE_CURRENT_SOURCE_DIR}/baseline/smoke_test.cmake")
  add_test(NAME Kernels.EachDoesItsWork COMMAND kernels --benchmark_min_time=0.001)
  set_tests_properties(Kernels.EachDoesItsWork PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR OCCURRED")
endif()
