clearway_test(xacro clearway_parsing nlohmann_json::nlohmann_json)
