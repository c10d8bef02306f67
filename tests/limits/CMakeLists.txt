clearway_test(limits clearway_scenes)
