#include "parsing/src/sdf/sdf_values.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/words.hpp"

namespace clearway::detail {
namespace {
bool is_among(std::string_view word, Tags words) { return std::ranges::find(words, word) != words.end(); }

Pose pose_in(const XmlElement& pose) {
  const bool degrees = truth_of(pose, attribute_text(pose, "degrees"));
  const std::string format = attribute_text(pose, "rotation_format");
  if (!is_among(format, {"", "euler_rpy", "quat_xyzw"})) {
    refuse(pose, "<pose> has the rotation_format " + quote(format) + "; use euler_rpy or quat_xyzw");
  }
  if (trimmed(pose.text).empty()) return Pose::Identity();
  if (format != "quat_xyzw") {
    const std::vector<double> v = numbers_in(pose, 6);
    const double unit = degrees ? std::numbers::pi / 180 : 1;
    return make_pose({v[0], v[1], v[2]}, {unit * v[3], unit * v[4], unit * v[5]});
  }
  if (degrees) refuse(pose, "<pose> is a quaternion, which cannot be in degrees");
  const std::vector<double> v = numbers_in(pose, 7);
  const Eigen::Quaterniond turn(v[6], v[3], v[4], v[5]);
  if (turn.norm() < 1e-6) refuse(pose, "<pose> has a quaternion of zero length; no turn at all is 0 0 0 1");
  Pose result = make_pose({v[0], v[1], v[2]});
  result.linear() = turn.normalized().toRotationMatrix();
  return result;
}

bool holds_geometry(const XmlElement& element) {
  return is_among(element.tag, {"geometry", "include"}) || std::ranges::any_of(element.children, holds_geometry);
}

/// Whether an element that SDF does not have in `parent` looks like a shape, a pose, a size or a limit.
bool matters(const XmlElement& parent, const XmlElement& unknown) {
  const std::string tag = lower_case(unknown.tag);
  const std::vector<double> numbers = parse_numbers(unknown.text).value_or(std::vector<double>());
  if (tag == "scale") return numbers != std::vector<double>{1, 1, 1};
  const bool is_pose = numbers.size() == 6 && numbers != std::vector<double>(6) &&
                       !is_among(tag, {"velocity", "acceleration", "wrench"});
  const bool is_range = find_attribute(unknown, "upper") != nullptr ||
                        std::ranges::count(unknown.children, "upper", &XmlElement::tag) > 0;
  const bool is_of_axis =
      is_among(parent.tag, {"joint", "axis"}) && is_among(tag, {"xyz", "lower", "upper", "velocity", "effort"});
  return is_pose || is_range || is_of_axis || parent.tag == "limit" ||
         is_among(tag, {"origin", "limit", "safety_controller"}) || holds_geometry(unknown);
}
}  // namespace

std::string trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(kSpace) - first + 1));
}

std::string attribute_text(const XmlElement& element, std::string_view name) {
  const std::string* value = find_attribute(element, name);
  return value != nullptr ? trimmed(*value) : "";
}

std::string child_text(const XmlElement& element, std::string_view tag) {
  const XmlElement& child = required_child(element, tag);
  std::string text = trimmed(child.text);
  if (text.empty()) refuse(child, "<" + child.tag + "> is empty; in SDF its value goes between the tags");
  return text;
}

std::vector<double> numbers_in(const XmlElement& element, std::size_t count) {
  std::optional<std::vector<double>> values = parse_numbers(element.text);
  if (values && values->size() == count) return std::move(*values);
  constexpr std::size_t kShown = 100;
  const bool commas = element.text.find(',') != std::string::npos;
  refuse(element, "<" + element.tag + "> holds " + quote(trimmed(element.text).substr(0, kShown)) + ", but needs " +
                      (count == 1 ? "a finite number" : std::to_string(count) + " finite numbers") +
                      (commas ? "; write decimals with a point, and use no commas" : ""));
}

double number_in(const XmlElement& element) { return numbers_in(element, 1).front(); }

Eigen::Vector3d vector_in(const XmlElement& element) {
  const std::vector<double> values = numbers_in(element, 3);
  return {values[0], values[1], values[2]};
}

double number_or(const XmlElement* element, std::string_view tag, double otherwise) {
  const XmlElement* child = element != nullptr ? find_child(*element, tag) : nullptr;
  return child != nullptr ? number_in(*child) : otherwise;
}

double limit_or(const XmlElement* element, std::string_view tag, double otherwise) {
  const XmlElement* child = element != nullptr ? find_child(*element, tag) : nullptr;
  if (child == nullptr) return otherwise;
  const std::string word = lower_case(trimmed(child->text));
  if (is_among(word, {"inf", "+inf", "infinity", "+infinity"})) return std::numeric_limits<double>::infinity();
  if (is_among(word, {"-inf", "-infinity"})) return -std::numeric_limits<double>::infinity();
  return number_in(*child);
}

bool truth_of(const XmlElement& element, std::string_view text) {
  const std::string word = lower_case(trimmed(text));
  if (is_among(word, {"true", "1"})) return true;
  if (is_among(word, {"false", "0", ""})) return false;
  refuse(element, "<" + element.tag + "> has " + quote(trimmed(text)) + " where it needs true or false");
}

SdfPose pose_of(const XmlElement& owner, int minor_version) {
  const XmlElement* pose = find_child(owner, "pose");
  if (pose == nullptr) return {};
  for (const auto& [name, value] : pose->attributes) {
    if (is_among(name, {"relative_to", "frame", "degrees", "rotation_format"})) continue;
    if (name.find(':') != std::string::npos) continue;
    refuse(*pose, "<pose> has the unknown attribute " + quote(name) +
                      did_you_mean(name, {"relative_to", "degrees", "rotation_format"}));
  }
  if (!pose->children.empty()) refuse(*pose, "<pose> holds elements, but takes only numbers");
  SdfPose result{pose_in(*pose), attribute_text(*pose, "relative_to")};
  if (const std::string frame = attribute_text(*pose, "frame"); !frame.empty() && frame != result.relative_to) {
    if (minor_version >= 7 || !result.relative_to.empty()) {
      refuse(*pose,
             "<pose> has the attribute 'frame', which SDF 1.7 replaced; write only relative_to=\"" + frame + "\"");
    }
    result.relative_to = frame;
  }
  if (const char* fault = fault_of(result.X_RO)) refuse(*pose, "<" + owner.tag + "> " + fault);
  return result;
}

void expect_children(const XmlElement& element, Tags known, WarningList& warnings) {
  for (const XmlElement& child : element.children) {
    if (child.tag.starts_with("xacro:")) {
      refuse(child, "<" + child.tag + "> is xacro; expand this file with `clearway expand` first");
    }
    if (is_among(child.tag, known) || child.tag.find(':') != std::string::npos) continue;
    if (matters(element, child)) {
      refuse(child, "<" + child.tag + "> in <" + element.tag + "> is not part of SDF, so what it says would be lost" +
                        (child.tag == "origin"
                             ? "; write a <pose>"
                             : "; move or remove it" + did_you_mean(child.tag, {known.begin(), known.end()})));
    }
    warnings.add(child, "<" + child.tag + "> in <" + element.tag + "> is not part of SDF, and is ignored");
  }
}
}  // namespace clearway::detail
