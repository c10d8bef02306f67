#pragma once
#include <Eigen/Core>
#include <string>
#include <string_view>
#include <vector>

namespace clearway::detail {
enum class PlyUse { kCloud, kMesh };

struct PlyData {
  std::vector<Eigen::Vector3d> vertices;  ///< They need not be finite.
  /// For a mesh alone: each list's length, and then its vertex numbers, unchecked. In a strip, -1 begins the next.
  std::vector<double> faces;
  std::vector<double> strips;
  bool has_faces = false;         ///< Or strips.
  bool single_precision = false;  ///< The coordinates were binary floats.
};

/// Reads a PLY file, whose lines must end in "\n" if it is text. Every element is read through, so that a file that is
/// cut short is noticed. @throws InputError that names `file`.
[[nodiscard]] PlyData read_ply(std::string_view bytes, const std::string& file, PlyUse use);
}  // namespace clearway::detail
