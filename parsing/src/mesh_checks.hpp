#pragma once
#include <cstddef>
#include <string_view>

// Checks of a mesh file's bytes for damage that assimp would read past, or hang on.
// Each throws InputError without the file's name.
namespace clearway::detail {
/// Returns how many triangles reading it must give at the least.
[[nodiscard]] std::size_t check_stl(std::string_view bytes);

/// Checks that the body holds all that the header promises.
void check_ply(std::string_view bytes);

/// Checks that every part which the scene places is in the file.
void check_collada(std::string_view bytes);
}  // namespace clearway::detail
