clearway_test(mjcf clearway_parsing)
if(CLEARWAY_MUJOCO)
  target_compile_definitions(mjcf_test PRIVATE CLEARWAY_HAS_MUJOCO)
endif()
