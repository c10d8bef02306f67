clearway_test(cli nlohmann_json::nlohmann_json)
add_dependencies(cli_test clearway_cli)
target_compile_definitions(cli_test PRIVATE CLEARWAY_PROGRAM="$<TARGET_FILE:clearway_cli>")
