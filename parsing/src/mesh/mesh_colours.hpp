#pragma once
#include <string>

#include "clearway/parsing/internal/coloured_mesh.hpp"

struct aiScene;

namespace clearway::detail {
/// The colour of each of the scene's materials, if it has one.
/// @param libraries  The material files that an OBJ file names. One that cannot be read gives no colours.
[[nodiscard]] std::vector<std::optional<Rgb>> material_colours(const aiScene& scene, const std::string& format,
                                                               const std::vector<std::filesystem::path>& libraries);
}  // namespace clearway::detail
