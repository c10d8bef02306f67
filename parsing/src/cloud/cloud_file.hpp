#pragma once
#include <Eigen/Core>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parsing/src/records.hpp"

// The readers of point clouds, and what they share. Whatever throws throws an InputError that names the file.
namespace clearway::detail {
/// What has been read of one file.
struct CloudFile {
  std::string name{};
  std::vector<Eigen::Vector3d> points{};
  std::vector<double> sides{};    ///< For cubes.
  std::size_t dropped = 0;        ///< Points that were not finite.
  bool single_precision = false;  ///< The file holds coordinates as binary floats.
  std::vector<std::string> warnings{};

  void add(const Eigen::Vector3d& point);
  /// Refuses a count that is past the limit.
  void require_room(std::uint64_t count) const;
  void warn(const std::string& doubt) { warnings.push_back(name + ": " + doubt); }
  [[noreturn]] void refuse(const std::string& problem) const;
};

void read_pcd(std::string_view bytes, CloudFile& cloud);
void read_xyz(std::string_view text, CloudFile& cloud);
void read_octomap(std::string_view bytes, CloudFile& cloud);
}  // namespace clearway::detail
