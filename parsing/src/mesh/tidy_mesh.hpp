#pragma once
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Writes a text mesh again in its plainest spelling, as assimp passes over what it does not expect: it drops an OBJ
// vertex that has ".5" in it, for one. Each takes decoded text, and throws InputError without the file's name.
namespace clearway::detail {
inline constexpr const char* kCommaAdvice =
    ", which is ambiguous; write decimals with a point, or export the mesh again under an English locale";

/// Returns how many triangles reading `tidy` must give at the least.
[[nodiscard]] std::size_t tidy_stl(std::string_view text, std::string& tidy);
/// Keeps only vertices and faces, so that no fault in a material file can matter.
/// With `libraries`, it also keeps the names of materials, with '_' for spaces, and lists the files that define them.
[[nodiscard]] std::string tidy_obj(std::string_view text, std::vector<std::string>* libraries = nullptr);
/// The words of `text`, with one `separator` between each two.
[[nodiscard]] std::string join_words(std::string_view text, char separator);
[[nodiscard]] std::string tidy_ply(std::string_view text);
}  // namespace clearway::detail
