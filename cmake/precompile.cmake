# Two precompiled headers that all our targets share: one for the tests, and one for the rest.
set(heavy_headers <Eigen/Geometry> <algorithm> <filesystem> <map> <memory> <optional> <string> <variant> <vector>)
file(CONFIGURE OUTPUT empty.cpp CONTENT "")

function(clearway_precompiled_header name)
  add_library(${name} OBJECT "${PROJECT_BINARY_DIR}/empty.cpp")
  clearway_own_code(${name})
  target_link_libraries(${name} PRIVATE Eigen3::Eigen)
  target_precompile_headers(${name} PRIVATE ${heavy_headers} ${ARGN})
endfunction()

clearway_precompiled_header(clearway_pch)
if(CLEARWAY_TESTS)
  find_package(GTest REQUIRED)
  clearway_precompiled_header(clearway_test_pch <gmock/gmock.h>)
  target_link_libraries(clearway_test_pch PRIVATE GTest::gmock)
  target_compile_options(clearway_test_pch PRIVATE -O1)
endif()

function(clearway_precompile target)
  if(target MATCHES "_test$")
    target_precompile_headers(${target} REUSE_FROM clearway_test_pch)
  else()
    target_precompile_headers(${target} REUSE_FROM clearway_pch)
  endif()
  target_include_directories(${target} SYSTEM PRIVATE $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)
  # Programs get -fPIE, which would not match. Where other flags differ, the headers are read as usual.
  target_compile_options(${target} PRIVATE -fPIC -Wno-error=invalid-pch)
endfunction()
