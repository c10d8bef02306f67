#pragma once
#include <cstddef>
#include <cstdint>
#include <string>

// Checks of a mesh file's bytes for damage that assimp would read past, or hang on.
// Each leaves a text file in its plainest spelling, and throws InputError without the file's name.
namespace clearway::detail {
void check_triangle_count(std::uint64_t count);

/// Returns how many triangles reading it must give at the least.
[[nodiscard]] std::size_t check_stl(std::string& bytes);

/// Checks that the body holds all that the header promises.
void check_ply(std::string& file);

/// Checks that every part which the scene places is in the file.
void check_collada(std::string& bytes);
}  // namespace clearway::detail
