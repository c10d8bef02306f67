clearway_module(control PUBLIC clearway_planning PRIVATE Threads::Threads)
