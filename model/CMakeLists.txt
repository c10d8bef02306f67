clearway_module(model PUBLIC clearway_core)
