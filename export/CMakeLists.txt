clearway_module(export PUBLIC clearway_scenes)

# The page carries the system's three.js, so that it works offline and an installed program needs no data files.
find_path(CLEARWAY_THREE_DIR examples/js/controls/OrbitControls.js
  PATHS ${CMAKE_PREFIX_PATH} ${CMAKE_SYSTEM_PREFIX_PATH} /usr PATH_SUFFIXES share/javascript/three
  DOC "The folder of three.js r111, which holds build/ and examples/")
if(NOT CLEARWAY_THREE_DIR)
  message(FATAL_ERROR "three.js was not found. Install libjs-three, or set CLEARWAY_THREE_DIR to a copy of r111.")
endif()

# Joins files. CMake runs again when one of them changes.
function(clearway_read_page_files variable)
  set(whole "")
  foreach(file IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    file(READ "${file}" text)
    string(APPEND whole "${text}\n")
  endforeach()
  set(${variable} "${whole}" PARENT_SCOPE)
endfunction()

clearway_read_page_files(THREE
  "${CLEARWAY_THREE_DIR}/build/three.min.js" "${CLEARWAY_THREE_DIR}/examples/js/controls/OrbitControls.js")
clearway_read_page_files(STYLE viewer/page.css)
clearway_read_page_files(PAGE viewer/page.html)

# Our modules become one, with main.js last, so their top-level names must differ.
file(GLOB modules CONFIGURE_DEPENDS viewer/*.js)
list(FILTER modules EXCLUDE REGEX "/main\\.js$")
clearway_read_page_files(SCRIPT ${modules} viewer/main.js)
string(REGEX REPLACE "\nimport {[^}]*} from \"[^\"]*\";" "" SCRIPT "${SCRIPT}")
string(REPLACE "\nexport " "\n" SCRIPT "${SCRIPT}")

set(DATA ")clearway\";\nconst char* const kPageAfterData = R\"clearway(")
string(CONFIGURE "${PAGE}" PAGE @ONLY)
file(CONFIGURE OUTPUT page_template.cpp @ONLY CONTENT [[
#include "export/src/page_template.hpp"
namespace clearway::detail {
const char* const kPageBeforeData = R"clearway(@PAGE@)clearway";
}
]])
target_sources(clearway_export PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp")
