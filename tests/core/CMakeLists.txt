clearway_test(core clearway_core)
