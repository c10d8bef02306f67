clearway_module(collision PUBLIC clearway_kinematics clearway_trajectory PRIVATE hwy::hwy fcl Threads::Threads)
