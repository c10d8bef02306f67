# Installs the program, the examples, and the library as the CMake package "clearway".
include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/clearway")

install(TARGETS clearway_cli)
install(DIRECTORY scenes/examples DESTINATION "${CMAKE_INSTALL_DATADIR}/clearway" PATTERN "*.py" EXCLUDE)
install(DIRECTORY python/examples DESTINATION "${CMAKE_INSTALL_DATADIR}/clearway" PATTERN __pycache__ EXCLUDE)
install(DIRECTORY schemas DESTINATION "${CMAKE_INSTALL_DATADIR}/clearway")
install(FILES cli/completion/clearway DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

get_property(modules GLOBAL PROPERTY CLEARWAY_MODULES)
foreach(module IN LISTS modules)
  install(TARGETS clearway_${module} EXPORT clearway)
  install(DIRECTORY ${module}/include/ TYPE INCLUDE PATTERN internal EXCLUDE)
endforeach()
install(TARGETS clearway EXPORT clearway)
install(EXPORT clearway NAMESPACE clearway:: FILE clearway-targets.cmake DESTINATION "${package_dir}")

write_basic_package_version_file(clearway-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/clearway-config.cmake cmake/dependencies.cmake "${PROJECT_BINARY_DIR}/clearway-config-version.cmake"
  DESTINATION "${package_dir}")
