clearway_test(scenes clearway_scenes)
