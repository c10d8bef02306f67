clearway_test(inspect clearway_parsing nlohmann_json::nlohmann_json)
add_dependencies(inspect_test clearway_cli)
target_compile_definitions(inspect_test PRIVATE CLEARWAY_PROGRAM="$<TARGET_FILE:clearway_cli>")
