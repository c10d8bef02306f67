find_package(CLI11 REQUIRED)
# It prints the same table as `clearway bench`, with the same code.
add_executable(baseline main.cpp fcl_checker.cpp ompl_recipe.cpp ../cli/src/summary.cpp ../cli/src/table.cpp)
clearway_own_code(baseline)
target_link_libraries(baseline PRIVATE clearway::clearway CLI11::CLI11 fcl ompl::ompl)

if(CLEARWAY_TESTS)
  add_test(NAME Baseline.SolvesAnExample COMMAND "${CMAKE_COMMAND}" "-DBASELINE=$<TARGET_FILE:baseline>"
    "-DEXAMPLES=${PROJECT_SOURCE_DIR}/scenes/examples" -P "${CMAKE_CURRENT_SOURCE_DIR}/smoke_test.cmake")
endif()
