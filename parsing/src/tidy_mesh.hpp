#pragma once
#include <cstddef>
#include <string>
#include <string_view>

// Writes a text mesh again in its plainest spelling, as assimp passes over what it does not expect: it drops an OBJ
// vertex that has ".5" in it, for one. Each takes decoded text, and throws InputError without the file's name.
namespace clearway::detail {
inline constexpr const char* kCommaAdvice =
    ", which is ambiguous; write decimals with a point, or export the mesh again under an English locale";

/// Returns how many triangles reading `tidy` must give at the least.
[[nodiscard]] std::size_t tidy_stl(std::string_view text, std::string& tidy);
/// Keeps only vertices and faces, so that no fault in a material file can matter.
[[nodiscard]] std::string tidy_obj(std::string_view text);
[[nodiscard]] std::string tidy_ply(std::string_view text);
}  // namespace clearway::detail
