#pragma once
#include <filesystem>

#include "clearway/parsing/load_world.hpp"
#include "parsing/src/xml.hpp"

// MuJoCo's MJCF. `root` is the file's <mujoco> element, but it is MuJoCo that reads the file.
namespace clearway::detail {
/// Everything in the file, as one robot whose root link is the world.
[[nodiscard]] RobotDescription read_mjcf_robot(const XmlElement& root, const std::filesystem::path& file);
/// Every geom that can touch anything, where it is at `qpos0`.
[[nodiscard]] std::vector<WorldShape> read_mjcf_world(const XmlElement& root, const std::filesystem::path& file,
                                                      std::vector<std::string>& warnings);
}  // namespace clearway::detail
