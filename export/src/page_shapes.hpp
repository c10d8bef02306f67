#pragma once
#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clearway/model/description.hpp"
#include "clearway/parsing/internal/coloured_mesh.hpp"
#include "clearway/scenes/internal/json_writer.hpp"

// Geometry as JSON for the viewer: see export/viewer/types.d.ts.
namespace clearway::detail {
[[nodiscard]] std::string json_pose(const Pose& pose);
/// Base64 of little-endian 32-bit floats.
[[nodiscard]] std::string json_points(const std::vector<Eigen::Vector3d>& points);
[[nodiscard]] inline const char* json_bool(bool value) { return value ? "true" : "false"; }

template <class Items, class Write>
[[nodiscard]] std::string json_list(const Items& items, const Write& write) {
  JsonWriter list = JsonWriter::list();
  for (const auto& item : items) list.add(write(item));
  return list.text();
}

/// Writes parts, and gathers the meshes that they refer to, each once.
class PageShapes {
 public:
  using Rgba = std::array<double, 4>;

  [[nodiscard]] std::string part(const Shape& shape, const Pose& pose, const std::optional<Rgba>& rgba = {});
  [[nodiscard]] std::string collisions(const Link& link);
  /// Reads the link's visual meshes. If one cannot be read, or it has no visuals, its collision shapes stand in.
  [[nodiscard]] std::string visuals(const Link& link);

  [[nodiscard]] std::string meshes() const { return meshes_.text(); }
  /// About the visual meshes that could not be read.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  std::string json_shape(const Shape& shape);
  std::size_t add_mesh(const Mesh& mesh);
  const std::vector<ColouredMesh>& read(const Link& link, const MeshFile& file);

  JsonWriter meshes_ = JsonWriter::list();
  std::map<const void*, std::pair<std::size_t, Mesh>> known_;  // By the address of the vertices, which it keeps.
  std::map<std::pair<std::string, std::array<double, 3>>, std::vector<ColouredMesh>> files_;
  std::vector<std::string> missing_;
  std::vector<std::string> damaged_;
};
}  // namespace clearway::detail
