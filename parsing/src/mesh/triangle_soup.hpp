#pragma once
#include <filesystem>
#include <span>
#include <string>

#include "clearway/parsing/internal/coloured_mesh.hpp"

// The readers of mesh formats, and what they fill. Whatever throws throws an InputError that names the file.
namespace clearway::detail {
/// What has been read of one mesh file, in metres before any scale.
struct TriangleSoup {
  /// The triangles from `first` on have this colour.
  struct Paint {
    std::size_t first = 0;
    std::optional<Rgb> colour{};
  };

  std::string file{};
  std::vector<Eigen::Vector3d> vertices{};
  std::vector<Mesh::Triangle> triangles{};
  std::vector<Paint> paints{Paint{}};
  bool single_precision = false;                       ///< The file holds its coordinates as binary floats.
  Eigen::Vector3d rounding = Eigen::Vector3d::Zero();  ///< How far reading may have moved a vertex along each axis.
  std::string assumption{};                            ///< What other programs would do differently with this file.

  /// Adds triangles that cover a polygon, which may be concave, and whose corners must be among `vertices`.
  /// A point or a line adds none.
  void add_polygon(std::span<const std::uint32_t> corners);
  void paint(const std::optional<Rgb>& colour) { paints.push_back({triangles.size(), colour}); }
  [[noreturn]] void refuse(const std::string& problem) const;
};

void read_stl(std::string bytes, TriangleSoup& soup);
/// @param with_colours  Whether to read the material files. No fault in one matters.
void read_obj(std::string bytes, bool with_colours, TriangleSoup& soup);
void read_ply_mesh(std::string bytes, TriangleSoup& soup);
void read_collada(std::string bytes, TriangleSoup& soup);
void read_gltf(std::string bytes, TriangleSoup& soup);
}  // namespace clearway::detail
