clearway_test(model clearway_model)
