clearway_test(shipped clearway::clearway clearway_reference)
