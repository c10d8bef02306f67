#pragma once
#include <filesystem>
#include <string>
#include <vector>

#include "clearway/core/shape.hpp"

namespace clearway {
/// Reads all the triangles of an STL, OBJ, COLLADA, PLY or glTF file, with its units and node transforms applied,
/// and then `scale`. What had to be assumed is added to `warnings`, if given.
/// @throws InputError if the file is missing, damaged or has no triangles. Safe to call from any number of threads.
[[nodiscard]] Mesh load_mesh(const std::filesystem::path& file, const Eigen::Vector3d& scale = Eigen::Vector3d::Ones(),
                             std::vector<std::string>* warnings = nullptr);
}  // namespace clearway
