clearway_test(shipped clearway::clearway)
