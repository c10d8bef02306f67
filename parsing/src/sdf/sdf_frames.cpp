#include "parsing/src/sdf/sdf_frames.hpp"

#include "clearway/core/internal/text.hpp"
#include "parsing/src/sdf/sdf_frame_graph.hpp"

namespace clearway::detail {
namespace {
using Kind = SdfPart::Kind;
using Frame = SdfFrameGraph::Frame;

/// Adds all that is in `model` (M), at every depth.
void place_parts(const Frame& model, const Pose& X_WM, PlacedModel& result) {
  const std::size_t top = result.model->name.size() + 2;  // Scoped names leave out the top-level model and its "::".
  const auto name_of = [top](const Frame& body) -> std::string {
    if (body.part == nullptr) return "world";
    return (body.scope + body.part->name + (body.part->kind == Kind::kModel ? "::__model__" : "")).substr(top);
  };
  const std::string scope = (model.scope + model.part->name + "::").substr(top);
  result.frames[scope + "__model__"] = X_WM;
  for (const Frame* frame : model.inner) {
    const SdfPart& part = *frame->part;
    PlacedPart placed{.part = &part, .scope = scope, .X_WP = X_WM * frame->X_HP.value_or(Pose::Identity())};
    if (part.kind == Kind::kFrame) placed.parent = name_of(*frame->body);
    if (part.kind == Kind::kJoint) {
      placed.parent = name_of(*frame->parent);
      placed.child = name_of(*frame->body);
    }
    result.frames[scope + part.frame] = placed.X_WP;
    result.parts.push_back(placed);
    if (part.kind == Kind::kModel) place_parts(*frame, placed.X_WP, result);
  }
}
}  // namespace

Pose PlacedModel::frame_in(const PlacedPart& owner, const std::string& name, const XmlElement& user) const {
  if (name.empty()) return Pose::Identity();
  const auto found = frames.find(owner.scope + (name == "__model__" ? owner.part->model_frame : name));
  if (found == frames.end()) {
    std::vector<std::string> known;
    for (const auto& [scoped, pose] : frames) {
      if (scoped.starts_with(owner.scope)) known.push_back(scoped.substr(owner.scope.size()));
    }
    refuse(user, "<" + user.tag + "> names the frame " + quote(name) + ", but its model has no such frame" +
                     did_you_mean(name, known));
  }
  return owner.X_WP.inverse() * found->second;
}

Pose PlacedModel::pose_in(const PlacedPart& link, const XmlElement& element) const {
  const SdfPose pose = pose_of(element, link.part->file->minor_version);
  return frame_in(link, pose.relative_to, element) * pose.X_RO;
}

std::vector<PlacedModel> place_models(const std::vector<const SdfPart*>& parts) {
  const SdfFrameGraph graph(parts);
  std::vector<PlacedModel> models;
  for (const Frame* frame : graph.world().inner) {
    if (frame->part->kind != Kind::kModel) continue;
    PlacedModel placed{.model = frame->part, .X_WM = frame->X_HP.value_or(Pose::Identity())};
    place_parts(*frame, placed.X_WM, placed);
    models.push_back(std::move(placed));
  }
  return models;
}
}  // namespace clearway::detail
