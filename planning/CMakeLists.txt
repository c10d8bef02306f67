clearway_module(planning PUBLIC clearway_collision PRIVATE hwy::hwy ompl::ompl Threads::Threads)
