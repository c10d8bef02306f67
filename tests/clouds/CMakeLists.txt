clearway_test(clouds clearway_scenes octomap liblzf::liblzf)
