#pragma once
#include <filesystem>
#include <optional>

#include "clearway/core/depth_image.hpp"

namespace clearway {
/// Reads a 16-bit greyscale PNG file, which is in millimetres unless `scale` gives the metres for a unit of it.
/// @throws InputError if the file is missing, damaged, too large or of another kind. Safe to call from any number of
/// threads.
[[nodiscard]] DepthImage load_depth_image(const std::filesystem::path& file, std::optional<double> scale = {});
}  // namespace clearway
