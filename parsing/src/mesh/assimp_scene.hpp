#pragma once
#include "parsing/src/mesh/triangle_soup.hpp"

namespace clearway::detail {
enum class SceneFormat { kCollada, kGltf };

/// Has assimp read the `bytes` of `soup.file`, and adds each copy of each part where its nodes place it.
void read_with_assimp(const std::string& bytes, SceneFormat format, TriangleSoup& soup);
}  // namespace clearway::detail
