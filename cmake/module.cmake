# The settings of all our own code. The source root is on the include path, so that a module, a test or a benchmark
# can reach a header that is not installed as "collision/src/probe.hpp".
function(clearway_own_code target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(${target} PRIVATE -Wall -Wextra -fno-math-errno $<$<BOOL:${CLEARWAY_WERROR}>:-Werror>)
  # AVX-512 is left out because nothing tests it; such processors run the AVX2 code.
  target_compile_definitions(${target} PRIVATE "HWY_DISABLED_TARGETS=(HWY_AVX3|HWY_AVX3_DL|HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
  if(COMMAND clearway_sanitize)
    clearway_sanitize(${target})
  endif()
  if(COMMAND clearway_precompile)
    clearway_precompile(${target})
  endif()
endfunction()

# clearway_module(name PUBLIC libraries... PRIVATE libraries...) builds src/ as the target clearway_<name>.
function(clearway_module name)
  cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(clearway_${name} STATIC ${sources})
  clearway_own_code(clearway_${name})
  target_include_directories(clearway_${name} PUBLIC
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  target_link_libraries(clearway_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  set_property(GLOBAL APPEND PROPERTY CLEARWAY_MODULES ${name})
endfunction()
