# Debian's names for what the build needs. The scripts install them, so their list is the only one.
file(READ "${PROJECT_SOURCE_DIR}/scripts/common.sh" clearway_debian_packages)
string(REGEX MATCH "\npackages=\\(([^)]*)\\)" clearway_debian_packages "${clearway_debian_packages}")
string(REGEX MATCHALL "[^ \n]+" clearway_debian_packages "${CMAKE_MATCH_1}")

# As find_package(... REQUIRED), but the error says what to install.
macro(clearway_require name)
  find_package(${ARGV})
  if(NOT ${name}_FOUND)
    list(JOIN clearway_debian_packages " " apt_line)
    if(CLEARWAY_PYTHON)
      string(APPEND apt_line " pybind11-dev python3-dev")
    endif()
    message(FATAL_ERROR "clearway needs ${name}, which was not found. On Debian, this installs all that it needs:\n"
      "  sudo apt-get install ${apt_line}\n")
  endif()
endmacro()
