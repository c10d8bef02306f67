# Each folder holds files and programs as they were written for one version. Add to them; never change them.
add_executable(compat_v1_test v1/program.cpp)
clearway_own_code(compat_v1_test)
target_link_libraries(compat_v1_test PRIVATE clearway::clearway)
add_test(NAME Compatibility.Version1 COMMAND compat_v1_test WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/v1")
