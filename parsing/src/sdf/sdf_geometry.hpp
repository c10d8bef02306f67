#pragma once
#include <optional>

#include "clearway/model/description.hpp"
#include "parsing/src/sdf/sdf_frames.hpp"

namespace clearway::detail {
/// The element of the one shape in a <collision> or <visual>.
[[nodiscard]] const XmlElement& shape_element(const XmlElement& element);

/// The shape and pose of a <collision> or <visual> of `link`, or nothing if it is <empty>. A mesh is only named.
/// @throws InputError for a shape that is malformed or not supported.
[[nodiscard]] std::optional<Geometry> read_geometry(const PlacedModel& model, const PlacedPart& link,
                                                    const XmlElement& element, WarningList& warnings);

/// Warns of whatever in a <link> is not SDF.
void check_link_children(const XmlElement& link, WarningList& warnings);
}  // namespace clearway::detail
