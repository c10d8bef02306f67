# The settings of all our own code. The source root is on the include path, so that a module, a test or a benchmark
# can reach a header that is not installed as "collision/src/probe.hpp".
function(clearway_own_code target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(${target} PRIVATE -Wall -Wextra -fno-math-errno $<$<BOOL:${CLEARWAY_WERROR}>:-Werror>)
  # Names the instruction sets to build, so that a newer Highway adds none. Its further variants of AVX-512 gain nothing
  # in single precision, and such processors run the AVX3 code. Vectors of no fixed size, as in SVE, cannot be members.
  set(neon HWY_NEON)
  if(hwy_VERSION VERSION_GREATER_EQUAL 1.1)
    string(APPEND neon |HWY_NEON_WITHOUT_AES)  # What older versions call HWY_NEON.
  endif()
  target_compile_definitions(${target} PRIVATE
    "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE4|${neon}|HWY_EMU128|HWY_SCALAR))")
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
