#pragma once
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "clearway/core/shape.hpp"

namespace clearway {
struct PointCloudOptions {
  /// Metres. Each point becomes a ball of this radius, so points need one. An OctoMap's cubes grow by it, if given.
  std::optional<double> radius{};
  double scale = 1;  ///< Metres for a unit of the file. It does not apply to `radius`.
};

/// Reads the points of a PLY, PCD or XYZ file, or the occupied cubes of an OctoMap (.bt or .ot): see
/// docs/point-clouds.md. Points that are not finite are left out. That, and what had to be assumed, is added to
/// `warnings`, if given.
/// @throws InputError if the file is missing, damaged or empty. Safe to call from any number of threads.
[[nodiscard]] PointCloud load_point_cloud(const std::filesystem::path& file, const PointCloudOptions& options = {},
                                          std::vector<std::string>* warnings = nullptr);
}  // namespace clearway
