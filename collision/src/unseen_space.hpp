#pragma once
#include "clearway/collision/sensing.hpp"

namespace clearway::detail {
/// Cubes in the frame of the space's box, which cover every point of it that the image does not show to be free.
/// The camera must be valid. @throws InputError if the space is not, or has too many cells.
[[nodiscard]] PointCloud unseen_cubes(const DepthImage& image, const DepthCamera& camera, const UnseenSpace& space);
}  // namespace clearway::detail
