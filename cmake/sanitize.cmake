# Both sanitizers, with every finding fatal. The flags are global, so that the test of the installed package gets them.
string(APPEND CMAKE_CXX_FLAGS " -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all")
string(APPEND CMAKE_CXX_FLAGS " -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS")
if(CLEARWAY_FUZZ)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
  return()
endif()

find_program(CLEARWAY_LLD ld.lld)
if(CLEARWAY_LLD)
  add_link_options(-fuse-ld=lld) # Instrumented programs are large, and it links them several times sooner.
endif()

# Optimizing instrumented code more than doubles the time to build it, which pays only where the tests compute.
set(CMAKE_CXX_FLAGS_RELEASE "-O0 -DNDEBUG")
set(clearway_light_optimization $<$<NOT:$<BOOL:$<TARGET_PROPERTY:CLEARWAY_PLAIN>>>:-O0>)
set(clearway_optimized_targets "^clearway_(core|kinematics|trajectory|collision|planning|control|numeric_pch)$")
# Brute force through Eigen is 200 times slower when it is instrumented and not optimized. So the tests that use it are
# themselves built plainly, and run against the instrumented library.
set(clearway_plain_targets "^((collision|control|dynamics|examples|kinematics|planning|tasks|trajectory)_test|clearway_(reference|plain_pch))$")

function(clearway_sanitize target)
  if(target MATCHES "${clearway_plain_targets}")
    target_compile_options(${target} PRIVATE -fno-sanitize=all -O1)
    set_property(TARGET ${target} PROPERTY CLEARWAY_PLAIN ON)
  endif()
  if(NOT target MATCHES "${clearway_optimized_targets}")
    return()
  endif()
  target_compile_options(${target} PRIVATE -O1)
  # UBSan's checks of pointers keep each of Highway's vectors in memory, so that one file takes minutes to compile.
  # ASan still checks every access there.
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    file(STRINGS "${source}" uses_highway REGEX "foreach_target\\.h")
    if(uses_highway)
      set_property(SOURCE "${source}" APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=alignment,null,object-size,pointer-overflow)
    endif()
  endforeach()
endfunction()
