clearway_module(kinematics PUBLIC clearway_model PRIVATE hwy::hwy)
