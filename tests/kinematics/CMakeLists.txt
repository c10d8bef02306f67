clearway_test(kinematics clearway_kinematics clearway_parsing hwy::hwy nlohmann_json::nlohmann_json)
