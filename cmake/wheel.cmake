# What scripts/wheel adds to the Python package: an extension for each interpreter in CLEARWAY_WHEEL_PYTHONS, and no
# needless demand on glibc.
get_target_property(libraries clearway_python LINK_LIBRARIES)
list(REMOVE_ITEM libraries Python::Module)
set(programs clearway_cli clearway_python)

foreach(python IN LISTS CLEARWAY_WHEEL_PYTHONS)
  execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_VARIABLE facts COMMAND "${python}" -c
    "import sysconfig as s; print(s.get_config_var('SOABI'), s.get_path('include'), sep=';', end='')")
  list(POP_FRONT facts abi headers)
  if(abi STREQUAL Python_SOABI)
    continue()
  endif()
  set(twin clearway_${abi})
  add_library(${twin} MODULE)
  clearway_own_code(${twin})
  foreach(property IN ITEMS SOURCES COMPILE_DEFINITIONS COMPILE_OPTIONS LINK_OPTIONS INSTALL_RPATH_USE_LINK_PATH)
    get_property(value TARGET clearway_python PROPERTY ${property})
    set_property(TARGET ${twin} PROPERTY ${property} ${value})
  endforeach()
  set_target_properties(${twin} PROPERTIES PREFIX "" OUTPUT_NAME _core.${abi})
  target_include_directories(${twin} SYSTEM PRIVATE "${headers}")
  target_link_libraries(${twin} PRIVATE ${libraries})
  add_dependencies(clearway_python ${twin})
  install(TARGETS ${twin} DESTINATION clearway COMPONENT python)
  list(APPEND programs ${twin})
endforeach()

# glibc 2.35 gave hypot a new symbol version, which differs only in how it reports errors. Nothing else needs 2.35.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  file(CONFIGURE OUTPUT hypot.c CONTENT [[
double first_hypot(double x, double y);
__asm__(".symver first_hypot, hypot@GLIBC_2.2.5");
double __wrap_hypot(double x, double y) { return first_hypot(x, y); }
]])
  add_library(clearway_hypot OBJECT "${CMAKE_CURRENT_BINARY_DIR}/hypot.c")
  foreach(program IN LISTS programs)
    target_link_libraries(${program} PRIVATE clearway_hypot)
    target_link_options(${program} PRIVATE LINKER:--wrap=hypot)
  endforeach()
endif()
