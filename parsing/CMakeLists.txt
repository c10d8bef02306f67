clearway_module(parsing PUBLIC clearway_model PRIVATE tinyxml2::tinyxml2 assimp::assimp yaml-cpp sdformat12::sdformat12
  octomap liblzf::liblzf)
