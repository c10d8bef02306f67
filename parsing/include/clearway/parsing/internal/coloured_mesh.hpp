#pragma once
#include <array>
#include <filesystem>
#include <optional>
#include <vector>

#include "clearway/core/shape.hpp"

namespace clearway::detail {
using Rgb = std::array<double, 3>;  ///< In sRGB, from 0 to 1.

struct ColouredMesh {
  Mesh mesh;
  std::optional<Rgb> colour;  ///< Nothing if the file gives none, or only a texture.
};

/// The triangles that `load_mesh` reads, as one mesh for each colour. It throws as `load_mesh` does.
[[nodiscard]] std::vector<ColouredMesh> load_coloured_meshes(const std::filesystem::path& file,
                                                             const Eigen::Vector3d& scale);
}  // namespace clearway::detail
