clearway_test(input clearway_scenes Threads::Threads)
