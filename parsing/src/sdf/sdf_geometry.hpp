#pragma once
#include <vector>

#include "clearway/model/description.hpp"
#include "parsing/src/sdf/sdf_frames.hpp"

namespace clearway::detail {
/// The shapes in a <collision> or <visual> of `link`, with their pose. A mesh is only named.
/// @throws InputError for a shape that is malformed or not supported.
[[nodiscard]] std::vector<Geometry> read_geometry(const PlacedModel& model, const PlacedPart& link,
                                                  const XmlElement& element, WarningList& warnings);

/// Warns of whatever in a <link> is not SDF.
void check_link_children(const XmlElement& link, WarningList& warnings);
}  // namespace clearway::detail
