#include "parsing/src/sdf/sdf_state.hpp"

#include "clearway/core/internal/text.hpp"

namespace clearway::detail {
namespace {
using Kind = SdfPart::Kind;

/// The elements of a model's state, by scoped name. A model's name ends in "::", and the top one's is empty.
struct StateIndex {
  void add(const XmlElement& model, const std::string& scope) {
    entries[scope] = &model;
    for (const XmlElement& child : model.children) {
      if (child.tag == "model") add(child, scope + attribute_text(child, "name") + "::");
      if (child.tag == "link") entries[scope + attribute_text(child, "name")] = &child;
      if (child.tag != "joint") continue;
      for (const XmlElement& angle : child.children) {
        if (angle.tag == "angle" && number_in(angle) != 0) moved_joint = &child;
      }
    }
  }

  [[nodiscard]] const XmlElement* find(const std::string& name, std::string_view tag) const {
    const auto entry = entries.find(name);
    return entry != entries.end() && find_child(*entry->second, tag) != nullptr ? entry->second : nullptr;
  }

  /// Gazebo saves every pose of a state in the world's frame.
  [[nodiscard]] std::optional<Pose> pose(const std::string& name) const {
    const XmlElement* entry = find(name, "pose");
    if (entry == nullptr) return std::nullopt;
    const SdfPose given = pose_of(*entry, /*minor_version=*/6);
    if (!given.relative_to.empty() && given.relative_to != "world") {
      refuse(*entry, "a pose in <state> is relative to " + quote(given.relative_to) + "; give it in the world's frame");
    }
    return given.X_RO;
  }

  std::map<std::string, const XmlElement*> entries;
  const XmlElement* moved_joint = nullptr;
};

/// A joint that does not start at zero, or null.
const XmlElement* joint_off_zero(const PlacedModel& model) {
  for (const PlacedPart& placed : model.parts) {
    if (placed.part->kind != Kind::kJoint) continue;
    for (const XmlElement& axis : placed.part->element->children) {
      if (axis.tag.starts_with("axis") && number_or(&axis, "initial_position", 0) != 0) return placed.part->element;
    }
  }
  return nullptr;
}
}  // namespace

std::map<std::string, LinkState> link_states(const PlacedModel& model, const XmlElement* state) {
  StateIndex index;
  if (state != nullptr) index.add(*state, "");
  const XmlElement* moved_joint = index.moved_joint != nullptr ? index.moved_joint : joint_off_zero(model);

  // How far each model is moved from where it is written, and how it is resized. Its parts go with it.
  std::map<std::string, LinkState> changes;
  const auto add_change = [&](const std::string& scope, const Pose& X_WM, LinkState change) {
    if (const std::optional<Pose> pose = index.pose(scope)) change.X_WL = *pose * X_WM.inverse();
    if (const XmlElement* entry = index.find(scope, "scale")) {
      const Eigen::Vector3d scale = vector_in(required_child(*entry, "scale"));
      if (scale != Eigen::Vector3d::Ones()) change.scale = scale;
    }
    changes[scope] = change;
  };
  add_change("", model.X_WM, {});

  std::map<std::string, LinkState> links;
  for (const PlacedPart& placed : model.parts) {
    const LinkState& change = changes.at(placed.scope);
    if (placed.part->kind == Kind::kModel) add_change(placed.scoped_name() + "::", placed.X_WP, change);
    if (placed.part->kind != Kind::kLink) continue;
    const std::optional<Pose> pose = index.pose(placed.scoped_name());
    if (!pose && moved_joint != nullptr) {
      refuse(*moved_joint, "joint " + quote(attribute_text(*moved_joint, "name")) + " of model " +
                               quote(model.model->name) + " is not at zero, but no <state> gives the pose of link " +
                               quote(placed.scoped_name()) + "; add it, or save the world from Gazebo");
    }
    links[placed.scoped_name()] = {pose ? *pose : Pose(change.X_WL * placed.X_WP), change.scale};
  }
  return links;
}

bool resize(Geometry& geometry, const Eigen::Vector3d& scale) {
  if (scale == Eigen::Vector3d::Ones()) return true;
  // Versions of Gazebo differ over a shape that is offset or turned in its link.
  if (scale.minCoeff() <= 0 || !geometry.X_LG.matrix().isIdentity(1e-9)) return false;
  if (geometry.file) {
    geometry.file->scale.array() *= scale.array();
    return true;
  }
  Shape* shape = geometry.shape ? &*geometry.shape : nullptr;
  if (auto* box = std::get_if<Box>(shape)) {
    box->size.array() *= scale.array();
    return true;
  }
  if (auto* cylinder = std::get_if<Cylinder>(shape); cylinder != nullptr && scale.x() == scale.y()) {
    *cylinder = {cylinder->radius * scale.x(), cylinder->length * scale.z()};
    return true;
  }
  if (auto* sphere = std::get_if<Sphere>(shape); sphere != nullptr && scale.minCoeff() == scale.maxCoeff()) {
    sphere->radius *= scale.x();
    return true;
  }
  return false;
}
}  // namespace clearway::detail
