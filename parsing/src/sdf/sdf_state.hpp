#pragma once
#include <map>
#include <string>

#include "clearway/model/description.hpp"
#include "parsing/src/sdf/sdf_frames.hpp"

namespace clearway::detail {
/// What a world's <state> makes of a link (L).
struct LinkState {
  Pose X_WL = Pose::Identity();
  Eigen::Vector3d scale = Eigen::Vector3d::Ones();
};

/// Every link of `model`, by scoped name. `state` is the model's element in the world's <state>, or null.
/// @throws InputError if the state leaves it open where a link is.
[[nodiscard]] std::map<std::string, LinkState> link_states(const PlacedModel& model, const XmlElement* state);

/// Resizes a shape, or else a mesh's `scale`, as a <state> does. Returns false if its kind cannot take that size.
[[nodiscard]] bool resize(Geometry& geometry, const Eigen::Vector3d& scale);
}  // namespace clearway::detail
