#pragma once
#include <map>
#include <string>
#include <vector>

#include "parsing/src/sdf/sdf_part.hpp"

// Where everything in a model is. Frames: W the world, or the file's frame; P a part.
namespace clearway::detail {
struct PlacedPart {
  const SdfPart* part = nullptr;
  std::string scope{};  ///< The models around it, below the top one, as in "arm::hand::".
  Pose X_WP = Pose::Identity();
  std::string parent{};  ///< The scoped link, or "world", that a joint hangs from or that a frame is attached to.
  std::string child{};   ///< The scoped link that a joint carries.

  [[nodiscard]] std::string scoped_name() const { return scope + part->name; }
};

/// A top-level model with every joint at zero.
struct PlacedModel {
  const SdfPart* model = nullptr;
  Pose X_WM = Pose::Identity();
  std::vector<PlacedPart> parts{};       ///< At every depth.
  std::map<std::string, Pose> frames{};  ///< In W, by scoped name.

  /// The pose, in `owner`'s frame, of the frame `name`, which `user` names from inside `owner`.
  /// No name means `owner` itself. @throws InputError if there is no such frame.
  [[nodiscard]] Pose frame_in(const PlacedPart& owner, const std::string& name, const XmlElement& user) const;
  /// The pose, in `link`'s frame, of its collision, visual or inertial `element`.
  [[nodiscard]] Pose pose_in(const PlacedPart& link, const XmlElement& element) const;
};

/// Places the models among `parts`, which are the models and frames of a world, and may name each other.
/// @throws InputError for a repeated or unknown name, or frames that depend on each other. Safe on any thread.
[[nodiscard]] std::vector<PlacedModel> place_models(const std::vector<const SdfPart*>& parts);
}  // namespace clearway::detail
