clearway_module(core PUBLIC Eigen3::Eigen)
