find_package(GTest REQUIRED)
include(GoogleTest)

# clearway_test(name libraries...) builds the current folder as the program <name>_test.
function(clearway_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  clearway_own_code(${name}_test)
  target_compile_options(${name}_test PRIVATE ${clearway_light_optimization})
  target_compile_definitions(${name}_test PRIVATE CLEARWAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder "${suite}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
