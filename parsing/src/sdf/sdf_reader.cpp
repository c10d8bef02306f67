#include "parsing/src/sdf/sdf_reader.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "clearway/core/internal/text.hpp"
#include "parsing/src/drive_plugin.hpp"
#include "parsing/src/sdf/sdf_frames.hpp"

namespace clearway::detail {
namespace {
namespace fs = std::filesystem;
using Kind = SdfPart::Kind;

constexpr int kMaxDepth = 32;
constexpr std::size_t kMaxElements = 500'000;
constexpr int kNewestVersion = 12;

constexpr std::string_view kGroundPlane = R"(<sdf version="1.9"><model name="ground_plane"><link name="link">
<collision name="collision"><geometry><plane/></geometry></collision></link></model></sdf>)";
constexpr std::string_view kSun = R"(<sdf version="1.9"><light name="sun" type="directional"/></sdf>)";

int minor_version_of(const XmlElement& root, WarningList& warnings) {
  if (root.tag != "sdf") refuse(root, "the root element is <" + root.tag + ">, but that of an SDF file is <sdf>");
  const std::string version = trimmed(required_attribute(root, "version"));
  int minor = 0;
  const char* end = version.data() + version.size();
  if (!version.starts_with("1.") || std::from_chars(version.data() + 2, end, minor).ptr != end || minor < 2) {
    refuse(root, "the SDF version " + quote(version) + " is not supported; 1.2 and later are");
  }
  if (minor > kNewestVersion) {
    warnings.add(root, "SDF " + version + " is read as 1." + std::to_string(kNewestVersion) + ", the newest known");
  }
  return minor;
}

SdfPart read_part(Kind kind, const XmlElement& element, const SdfFile& file) {
  const std::string name = trimmed(required_attribute(element, "name"));
  if (name.empty()) refuse(element, "<" + element.tag + "> has a blank name");
  SdfPart part{.kind = kind,
               .element = &element,
               .file = &file,
               .name = name,
               .frame = name,
               .pose = pose_of(element, file.minor_version)};
  if (kind == Kind::kFrame) part.attached_to = attribute_text(element, "attached_to");
  if (kind == Kind::kJoint) {
    part.parent = child_text(element, "parent");
    part.child = child_text(element, "child");
  }
  return part;
}

std::string first_link(const std::vector<SdfPart>& parts) {
  const auto link = std::ranges::find(parts, Kind::kLink, &SdfPart::kind);
  if (link != parts.end()) return link->name;
  for (const SdfPart& part : parts) {
    if (part.kind == Kind::kModel && !part.attached_to.empty()) return part.name + "::" + part.attached_to;
  }
  return {};
}

/// Before SDF 1.7 a joint or a frame could have the name of a link, which the name then means.
void rename_shared_frames(std::vector<SdfPart>& parts) {
  std::set<std::string_view> taken;
  for (const SdfPart& part : parts) {
    if (part.kind == Kind::kLink || part.kind == Kind::kModel) taken.insert(part.name);
  }
  for (SdfPart& part : parts) {
    const bool yields = part.kind == Kind::kJoint || part.kind == Kind::kFrame;
    if (yields && taken.contains(part.name)) part.frame = part.name + "/" + part.element->tag;
  }
}

/// Moves the parts of `model` into `parts`, with a frame that stands in for the model's own.
void merge(SdfPart model, std::vector<SdfPart>& parts) {
  const std::string proxy = "_merged__" + model.name + "__model__";
  SdfPart frame{.kind = Kind::kFrame, .element = model.element, .file = model.file, .name = proxy, .frame = proxy};
  frame.attached_to = model.attached_to;
  frame.model = model.model;
  frame.pose = model.pose;
  if (frame.pose.relative_to.empty()) frame.pose.relative_to = "__model__";
  if (!model.placement_frame.empty()) {
    model.pose.relative_to.clear();
    frame.pose.X_RO = place_models({&model}).front().X_WM;
  }
  parts.push_back(std::move(frame));
  for (SdfPart& part : model.parts) {
    if (part.kind == Kind::kFrame && part.attached_to.empty()) part.attached_to = proxy;
    if ((part.kind == Kind::kLink || part.kind == Kind::kModel) && part.pose.relative_to.empty()) {
      part.pose.relative_to = proxy;
    }
    for (std::string* name :
         {&part.pose.relative_to, &part.model_frame, &part.attached_to, &part.parent, &part.child}) {
      if (*name == "__model__") *name = proxy;
    }
    parts.push_back(std::move(part));
  }
}

/// The model in an included file, or null if the file holds a light.
const XmlElement* model_in(const XmlElement& root, const XmlElement& include) {
  const auto holds = [&root](std::string_view tag) { return std::ranges::count(root.children, tag, &XmlElement::tag); };
  if (holds("actor") > 0) {
    refuse(include, *root.file + " holds an actor, which moves by itself; put a model in its place, or remove it");
  }
  if (holds("world") + holds("include") > 0 || (holds("model") == 0 && holds("light") == 0)) {
    refuse(include, "only a file of one <model> or <light> can be included, and " + *root.file + " is not one");
  }
  return find_child(root, "model");
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored);
}
}  // namespace

SdfReader::SdfReader(const XmlElement& root, const fs::path& file, const LoadOptions& options, WarningList& warnings)
    : top_{file, minor_version_of(root, warnings)}, locator_(file, options), warnings_(warnings), open_{&top_} {}

std::vector<SdfPart> SdfReader::read_parts(const XmlElement& holder) {
  std::vector<SdfPart> parts;
  add_parts(holder, top_, 0, parts);
  return parts;
}

bool SdfReader::includes_nonholonomic_drive() const {
  return std::ranges::any_of(files_, [](const auto& file) { return has_nonholonomic_drive(file.second.root); });
}

void SdfReader::count(const XmlElement& element) {
  elements_ += 1 + element.children.size();
  if (elements_ > kMaxElements) {
    refuse(element, "with all that is included there are more than " + std::to_string(kMaxElements) +
                        " elements in models, links and joints, which is the limit");
  }
}

void SdfReader::add_parts(const XmlElement& holder, const SdfFile& file, int depth, std::vector<SdfPart>& parts) {
  for (const XmlElement& child : holder.children) {
    if (child.tag == "model") {
      parts.push_back(read_model(child, file, depth + 1));
    } else if (child.tag == "include") {
      add_include(child, file, depth, parts);
    } else if (child.tag == "frame") {
      parts.push_back(read_part(Kind::kFrame, child, file));
    } else if (depth > 0 && (child.tag == "link" || child.tag == "joint")) {
      count(child);
      parts.push_back(read_part(child.tag == "link" ? Kind::kLink : Kind::kJoint, child, file));
    } else if (child.tag == "link") {
      refuse(child, "<link> is outside any <model>");
    } else if (child.tag == "actor") {
      refuse(child, "actor " + quote(attribute_text(child, "name")) +
                        " moves by itself, which is not supported; put a model in its place, or remove it");
    } else if (child.tag == "population") {
      refuse(child, "population " + quote(attribute_text(child, "name")) +
                        " leaves it to the simulator to place its models; write them out, each with its pose");
    } else if (child.tag == "model_state") {
      refuse(child, "<model_state> is not supported; write the poses into the model");
    }
  }
}

SdfPart SdfReader::read_model(const XmlElement& element, const SdfFile& file, int depth) {
  if (depth > kMaxDepth) {
    refuse(element, "models are nested more than " + std::to_string(kMaxDepth) + " deep, which is the limit");
  }
  count(element);
  SdfPart model = read_part(Kind::kModel, element, file);
  model.model = &element;
  add_parts(element, file, depth, model.parts);
  expect_children(element,
                  {"link", "joint", "frame", "model", "include", "pose", "static", "self_collide", "allow_auto_disable",
                   "enable_wind", "plugin", "gripper", "ros2_control"},
                  warnings_);
  if (file.minor_version < 7) rename_shared_frames(model.parts);
  model.placement_frame = attribute_text(element, "placement_frame");
  model.attached_to = attribute_text(element, "canonical_link");
  if (model.attached_to.empty()) model.attached_to = first_link(model.parts);
  return model;
}

const SdfReader::Included& SdfReader::open(const XmlElement& include, const SdfFile& file) {
  const std::string uri = child_text(include, "uri");
  const FileLocator::Result& found = locator_.find(SdfLocator::Kind::kModel, uri, file.path);
  const bool missing = found.path.empty();
  const bool is_ground = uri == "model://ground_plane";
  if (missing && !is_ground && uri != "model://sun") {
    refuse(include, "the model " + quote(uri) + " was not found: " + SdfLocator::explain_miss(uri, found));
  }
  if (missing) {
    warnings_.add(include, quote(uri) + " was not found, and is taken to be " +
                               (is_ground ? "a level plane at z = 0" : "a light, with no shape"));
  }
  const fs::path path = missing ? fs::path(uri) : found.path;
  if (const auto known = files_.find(path); known != files_.end()) return known->second;
  XmlElement root = missing ? parse_xml(is_ground ? kGroundPlane : kSun, uri) : read_xml(path);
  const SdfFile opened{path, minor_version_of(root, warnings_)};
  expect_children(root, {"model", "light", "actor", "world", "include"}, warnings_);
  return files_.emplace(path, Included{opened, std::move(root)}).first->second;
}

void SdfReader::add_include(const XmlElement& include, const SdfFile& file, int depth, std::vector<SdfPart>& parts) {
  count(include);
  for (const char* tag : {"experimental:params", "model_state"}) {
    if (const XmlElement* change = find_child(include, tag)) {
      refuse(*change, "<" + change->tag + "> is not supported; make the change in a copy of the model");
    }
  }
  expect_children(include, {"uri", "name", "pose", "static", "placement_frame", "plugin"}, warnings_);
  const Included& included = open(include, file);
  const auto repeat = std::ranges::find(open_, &included.file);
  if (repeat != open_.end() || is_same_file(top_.path, included.file.path)) {
    std::string cycle;
    for (auto one = repeat != open_.end() ? repeat : open_.begin(); one != open_.end(); ++one) {
      cycle += (*one)->path.string() + " includes ";
    }
    refuse(include, "the includes form a cycle: " + cycle + included.file.path.string());
  }
  const XmlElement* element = model_in(included.root, include);
  if (element == nullptr) return;

  open_.push_back(&included.file);
  SdfPart model = read_model(*element, included.file, depth + 1);
  open_.pop_back();
  model.element = &include;
  if (find_child(include, "name") != nullptr) model.frame = model.name = child_text(include, "name");
  if (find_child(include, "pose") != nullptr) model.pose = pose_of(include, file.minor_version);
  if (find_child(include, "placement_frame") != nullptr) {
    if (find_child(include, "pose") == nullptr) refuse(include, "<include> has a <placement_frame>, but no <pose>");
    model.placement_frame = child_text(include, "placement_frame");
  }
  // What is merged into a world is where it would be without the merge.
  if (truth_of(include, attribute_text(include, "merge")) && depth > 0) {
    merge(std::move(model), parts);
  } else {
    parts.push_back(std::move(model));
  }
}
}  // namespace clearway::detail
