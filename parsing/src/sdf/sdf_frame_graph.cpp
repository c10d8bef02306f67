// The pose frame semantics of SDF 1.7 and later. Chains of frames can be thousands long, so none is walked by
// recursion.
#include "parsing/src/sdf/sdf_frame_graph.hpp"

#include <algorithm>
#include <set>

#include "clearway/core/internal/text.hpp"

namespace clearway::detail {
namespace {
using Kind = SdfPart::Kind;
using Frame = SdfFrameGraph::Frame;

/// Bounds the memory that a small file of includes can ask for.
constexpr std::size_t kMaxFrames = 5'000;

std::string scope_in(const Frame& holder) {
  return holder.part == nullptr ? std::string() : holder.scope + holder.part->name + "::";
}

std::string describe(const Frame& frame) { return "<" + frame.part->element->tag + "> " + quote(frame.part->name); }

bool is_reserved(const std::string& name) {
  return name == "world" || (name.size() >= 4 && name.starts_with("__") && name.ends_with("__"));
}

/// The part of `holder` that `frame` is, or is inside. Null if there is none.
Frame* part_holding(Frame& frame, const Frame& holder) {
  Frame* part = &frame;
  while (part != nullptr && part->holder != &holder) part = part->holder;
  return part;
}

/// The pose of `frame` in `holder`, which it is or is inside. All between them must have been placed.
Pose pose_within(const Frame& frame, const Frame& holder) {
  Pose X_HF = Pose::Identity();
  for (const Frame* step = &frame; step != &holder; step = step->holder) {
    X_HF = step->X_HP.value_or(Pose::Identity()) * X_HF;
  }
  return X_HF;
}

/// The frames that `next` leads through from `start` until it gives null, last first. `relation` is for the error.
template <typename Next>
std::vector<Frame*> chain_from(Frame& start, const Next& next, const std::string& relation) {
  std::vector<Frame*> chain;
  std::set<const Frame*> seen;
  for (Frame* frame = &start; frame != nullptr; frame = next(*frame)) {
    if (!seen.insert(frame).second) {
      refuse(*frame->part->element, describe(*frame) + " is " + relation + " itself, in a cycle of frames" +
                                        (chain.back() == frame ? "" : " through " + describe(*chain.back())));
    }
    chain.push_back(frame);
  }
  std::ranges::reverse(chain);
  return chain;
}
}  // namespace

SdfFrameGraph::SdfFrameGraph(const std::vector<const SdfPart*>& parts) {
  Frame& top = frames_.emplace_back();
  top.body = &top;
  names_["world"] = &top;
  for (const SdfPart* part : parts) add(*part, top);

  for (Frame& frame : frames_) attach(frame);
  // A pose can be relative to what is inside a sibling, so the innermost models are placed first.
  for (std::size_t i = frames_.size(); i-- > 0;) {
    for (Frame* part : frames_[i].inner) {
      place(*part);
      if (part->part->kind == Kind::kJoint) connect(*part);
    }
  }
}

void SdfFrameGraph::add(const SdfPart& part, Frame& holder) {
  if (frames_.size() > kMaxFrames) {
    refuse(*part.element, "more than " + std::to_string(kMaxFrames) +
                              " links, joints, frames and models are placed together, which is the limit");
  }
  if (part.frame.empty()) refuse(*part.element, "<" + part.element->tag + "> has a blank name");
  if (is_reserved(part.frame)) refuse(*part.element, "SDF reserves the name " + quote(part.name) + "; rename it");
  Frame& frame = frames_.emplace_back(Frame{.part = &part, .holder = &holder, .scope = scope_in(holder)});
  holder.inner.push_back(&frame);
  const auto claim = [&](const std::string& name) {
    const auto [first, added] = names_.try_emplace(name, &frame);
    if (added) return;
    const XmlElement& other = *first->second->part->element;
    refuse(*part.element, "the name " + quote(part.name) + " is also that of the <" + other.tag + "> at " +
                              where(other) + "; rename one");
  };
  claim(frame.scope + part.frame);
  if (part.kind == Kind::kModel) claim(scope_in(frame) + "__model__");
  for (const SdfPart& inner : part.parts) add(inner, frame);
}

Frame& SdfFrameGraph::find(Frame& holder, const std::string& name, const Frame& user, const char* role) const {
  if (name.empty()) return holder;
  const std::string scope = scope_in(holder);
  // A name that holds "::" can look as if it were in a model that it is not in.
  const auto is_visible = [&holder](Frame& frame) {
    return &frame == &holder || part_holding(frame, holder) != nullptr;
  };
  const auto found = names_.find(scope + name);
  if (found != names_.end() && is_visible(*found->second)) return *found->second;
  std::vector<std::string> known;
  for (const auto& [scoped, frame] : names_) {
    if (scoped.starts_with(scope) && is_visible(*frame)) known.push_back(scoped.substr(scope.size()));
  }
  refuse(*user.part->element, describe(user) + " has " + quote(name) + " as its " + role + ", but " +
                                  (holder.part == nullptr ? "the world" : "model " + quote(holder.part->name)) +
                                  " has no such frame" + did_you_mean(name, known));
}

Frame& SdfFrameGraph::attached_to(Frame& frame) const {
  const SdfPart& part = *frame.part;
  if (part.kind == Kind::kLink) return frame;
  if (part.kind == Kind::kFrame) return find(*frame.holder, part.attached_to, frame, "attached_to");
  if (part.kind == Kind::kJoint) return find(*frame.holder, part.child, frame, "child");
  return find(frame, part.attached_to, frame, "canonical_link");
}

Frame& SdfFrameGraph::relative_to(const Frame& frame) const {
  const SdfPart& part = *frame.part;
  const std::string& usual = part.kind == Kind::kJoint ? part.child : part.attached_to;
  const bool is_usual = part.pose.relative_to.empty() && (part.kind == Kind::kJoint || part.kind == Kind::kFrame);
  return find(*frame.holder, is_usual ? usual : part.pose.relative_to, frame, "pose's relative_to");
}

void SdfFrameGraph::attach(Frame& start) const {
  const auto next = [this](Frame& frame) -> Frame* {
    if (frame.body != nullptr) return nullptr;
    Frame& target = attached_to(frame);
    const bool is_body = &target == &frame && (frame.part->kind == Kind::kLink || frame.part->kind == Kind::kModel);
    return is_body ? nullptr : &target;
  };
  const std::vector<Frame*> chain = chain_from(start, next, "attached to");
  const Frame* body = chain.front()->body != nullptr ? chain.front()->body : chain.front();
  for (Frame* frame : chain) frame->body = body;
}

void SdfFrameGraph::place(Frame& start) const {
  const auto next = [this](Frame& frame) {
    return frame.X_HP ? nullptr : part_holding(relative_to(frame), *frame.holder);
  };
  for (Frame* frame : chain_from(start, next, "placed relative to")) {
    if (frame->X_HP) continue;
    // The pose in the file is that of the placement frame (F), which is the part's own unless a model names another.
    const Pose X_HF = pose_within(relative_to(*frame), *frame->holder) * frame->part->pose.X_RO;
    const Pose X_PF = pose_within(find(*frame, frame->part->placement_frame, *frame, "placement_frame"), *frame);
    frame->X_HP = X_HF * X_PF.inverse();
  }
}

void SdfFrameGraph::connect(Frame& joint) const {
  const SdfPart& part = *joint.part;
  if (part.parent.empty() || part.child.empty()) {
    refuse(*part.element, describe(joint) + " needs the names of a <parent> and a <child>");
  }
  joint.parent = part.parent == "world" ? &world() : find(*joint.holder, part.parent, joint, "parent").body;
  if (part.parent == part.child) {
    refuse(*part.element, describe(joint) + " has " + describe(*joint.body) + " as both its parent and its child");
  }
}
}  // namespace clearway::detail
