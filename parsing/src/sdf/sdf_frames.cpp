// libsdformat is handed a tree of elements, not text. Its own reader logs to the console and to a file in the home
// folder, follows an include cycle until the stack ends, and takes "1,5" for 1. What is left logs only for a repeated
// name, which is refused here first.
#include "parsing/src/sdf/sdf_frames.hpp"

#include <array>
#include <charconv>
#include <clocale>
#include <mutex>
#include <sdf/Frame.hh>
#include <sdf/Joint.hh>
#include <sdf/Link.hh>
#include <sdf/Model.hh>
#include <sdf/Root.hh>
#include <sdf/World.hh>

#include "clearway/core/internal/text.hpp"

namespace clearway::detail {
namespace {
using Kind = SdfPart::Kind;
using Parts = std::vector<const SdfPart*>;

/// libsdformat's time grows with the square of this.
constexpr std::size_t kMaxFrames = 5'000;

/// libsdformat sets the process's LC_NUMERIC to "C" for each value, and counts on that. While one of these lives, no
/// other thread of ours is in libsdformat and this thread's locale is "C". Afterwards both locales are as they were.
class LocaleGuard {
 public:
  LocaleGuard() : lock_(mutex()), process_(std::setlocale(LC_NUMERIC, nullptr)), thread_(uselocale(plain())) {}
  LocaleGuard(const LocaleGuard&) = delete;
  LocaleGuard& operator=(const LocaleGuard&) = delete;
  ~LocaleGuard() {
    if (process_ != "C") std::setlocale(LC_NUMERIC, process_.c_str());
    uselocale(thread_);
  }

 private:
  static std::mutex& mutex() {
    static std::mutex one;
    return one;
  }
  static locale_t plain() {
    static locale_t one = newlocale(LC_ALL_MASK, "C", nullptr);
    return one;
  }

  std::scoped_lock<std::mutex> lock_;
  std::string process_;
  locale_t thread_;
};

Parts parts_of(const SdfPart& model) {
  Parts parts;
  for (const SdfPart& part : model.parts) parts.push_back(&part);
  return parts;
}

/// Checks the names of `siblings` and of all within them, and adds every part to `all`.
void check_names(const Parts& siblings, Parts& all) {
  std::map<std::string_view, const SdfPart*> seen;
  for (const SdfPart* part : siblings) {
    const auto [first, added] = seen.try_emplace(part->frame, part);
    if (!added) {
      refuse(*part->element, "the name " + quote(part->name) + " is also that of the <" + first->second->element->tag +
                                 "> at " + where(*first->second->element) + "; rename one");
    }
    if (const std::string word = sdf::lowercase(part->frame); word == "true" || word == "false") {
      refuse(*part->element, "libsdformat does not take " + quote(part->name) + " as a name; rename it");
    }
    all.push_back(part);
    if (all.size() > kMaxFrames) {
      refuse(*part->element, "more than " + std::to_string(kMaxFrames) +
                                 " links, joints, frames and models are placed together, which is the limit");
    }
    check_names(parts_of(*part), all);
  }
}

/// libsdformat's errors have no line, but they name what is at fault.
void require_none(const sdf::Errors& errors, const Parts& suspects) {
  if (errors.empty()) return;
  const std::string message = errors.front().Message();
  const SdfPart* culprit = suspects.front();
  std::size_t earliest = std::string::npos;
  for (const SdfPart* part : suspects) {
    for (const char* lead : {"with name[", "with name [", " name ["}) {
      const std::size_t place = message.find(lead + part->frame + "]");
      if (place >= earliest) continue;
      earliest = place;
      culprit = part;
    }
  }
  refuse(*culprit->element, "this is not valid SDF: " + trimmed(message));
}

sdf::ElementPtr add_element(const sdf::ElementPtr& parent, const std::string& tag) {
  auto element = std::make_shared<sdf::Element>();
  element->SetName(tag);
  element->SetParent(parent);
  parent->InsertElement(element);
  return element;
}

void add_attribute(const sdf::ElementPtr& element, const std::string& name, const std::string& value) {
  if (value.empty()) return;
  element->AddAttribute(name, "string", "", false);
  element->GetAttribute(name)->SetFromString(value);
}

void add_value(const sdf::ElementPtr& element, const std::string& type, const std::string& blank,
               const std::string& value) {
  element->AddValue(type, blank, false);
  element->GetValue()->SetFromString(value);
}

void add_pose(const sdf::ElementPtr& owner, const SdfPose& pose) {
  const Eigen::Vector3d p = pose.X_RO.translation();
  const Eigen::Quaterniond q(Eigen::Matrix3d(pose.X_RO.linear()));
  std::string text;
  for (const double value : {p.x(), p.y(), p.z(), q.x(), q.y(), q.z(), q.w()}) {
    std::array<char, 32> digits{};
    const double normal = std::isnormal(value) ? value : 0;  // std::stod throws on a subnormal number.
    text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), normal).ptr) += ' ';
  }
  const sdf::ElementPtr element = add_element(owner, "pose");
  element->AddValue("pose", "0 0 0 0 0 0", false);
  add_attribute(element, "relative_to", pose.relative_to);
  add_attribute(element, "rotation_format", "quat_xyzw");
  element->GetValue()->SetFromString(text);
}

void add_part(const sdf::ElementPtr& parent, const SdfPart& part) {
  constexpr std::array kTags{"model", "link", "joint", "frame"};
  const sdf::ElementPtr element = add_element(parent, kTags.at(static_cast<std::size_t>(part.kind)));
  add_attribute(element, "name", part.frame);
  add_pose(element, part.pose);
  if (part.kind == Kind::kFrame) add_attribute(element, "attached_to", part.attached_to);
  if (part.kind == Kind::kJoint) {
    add_attribute(element, "type", "fixed");  // At zero, every joint is.
    add_value(add_element(element, "parent"), "string", "", part.parent);
    add_value(add_element(element, "child"), "string", "", part.child);
  }
  if (part.kind != Kind::kModel) return;
  add_attribute(element, "canonical_link", part.attached_to);
  add_attribute(element, "placement_frame", part.placement_frame);
  if (part.attached_to.empty()) add_value(add_element(element, "static"), "bool", "false", "true");
  for (const SdfPart& inner : part.parts) add_part(element, inner);
}

Pose resolve(const sdf::SemanticPose& semantic, const std::string& base, const SdfPart& part) {
  auto pose = semantic.RawPose();
  require_none(semantic.Resolve(pose, base), {&part});
  Pose result = make_pose({pose.Pos().X(), pose.Pos().Y(), pose.Pos().Z()});
  const auto& turn = pose.Rot();
  result.linear() = Eigen::Quaterniond(turn.W(), turn.X(), turn.Y(), turn.Z()).normalized().toRotationMatrix();
  return result;
}

/// Adds all that is in `model` (M), which libsdformat has loaded as `loaded`, with each kind of part in the same order.
void place_parts(const SdfPart& model, const sdf::Model& loaded, const std::string& scope, const Pose& X_WM,
                 PlacedModel& result) {
  result.frames[scope + "__model__"] = X_WM;
  std::array<std::uint64_t, 4> counts{};
  for (const SdfPart& part : model.parts) {
    const std::uint64_t index = counts.at(static_cast<std::size_t>(part.kind))++;
    const auto pose = [&](const auto* one) -> Pose { return X_WM * resolve(one->SemanticPose(), "__model__", part); };
    PlacedPart placed{.part = &part, .scope = scope};
    if (part.kind == Kind::kModel) placed.X_WP = pose(loaded.ModelByIndex(index));
    if (part.kind == Kind::kLink) placed.X_WP = pose(loaded.LinkByIndex(index));
    if (part.kind == Kind::kFrame) {
      placed.X_WP = pose(loaded.FrameByIndex(index));
      require_none(loaded.FrameByIndex(index)->ResolveAttachedToBody(placed.parent), {&part});
      placed.parent.insert(0, scope);
    }
    if (part.kind == Kind::kJoint) {
      const sdf::Joint* joint = loaded.JointByIndex(index);
      placed.X_WP = pose(joint);
      require_none(joint->ResolveParentLink(placed.parent), {&part});
      require_none(joint->ResolveChildLink(placed.child), {&part});
      if (placed.parent != "world") placed.parent.insert(0, scope);
      placed.child.insert(0, scope);
    }
    result.frames[scope + part.frame] = placed.X_WP;
    result.parts.push_back(placed);
    if (part.kind == Kind::kModel) {
      place_parts(part, *loaded.ModelByIndex(index), scope + part.name + "::", placed.X_WP, result);
    }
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

std::vector<PlacedModel> place_models(const Parts& parts) {
  if (parts.empty()) return {};
  Parts all;
  check_names(parts, all);

  const LocaleGuard guard;
  const auto document = std::make_shared<sdf::SDF>();
  document->Root()->SetName("sdf");
  add_attribute(document->Root(), "version", sdf::SDF::Version());
  const sdf::ElementPtr world = add_element(document->Root(), "world");
  add_attribute(world, "name", "default");
  for (const SdfPart* part : parts) add_part(world, *part);
  sdf::Root root;
  require_none(root.Load(document, sdf::ParserConfig()), all);

  std::vector<PlacedModel> models;
  for (const SdfPart* part : parts) {
    if (part->kind != Kind::kModel) continue;
    const sdf::Model& loaded = *root.WorldByIndex(0)->ModelByIndex(models.size());
    PlacedModel placed{.model = part, .X_WM = resolve(loaded.SemanticPose(), "world", *part)};
    place_parts(*part, loaded, "", placed.X_WM, placed);
    models.push_back(std::move(placed));
  }
  return models;
}
}  // namespace clearway::detail
