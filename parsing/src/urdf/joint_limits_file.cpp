#include "parsing/src/urdf/joint_limits_file.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <numbers>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/words.hpp"

namespace clearway::detail {
namespace {
using Entries = std::map<std::string, YAML::Node>;

class LimitsReader {
 public:
  LimitsReader(const std::filesystem::path& file, RobotDescription& description)
      : file_(file.string()), description_(description) {}

  void read(const YAML::Node& root) {
    const Entries top = find_top(root);
    for (const char* key : {"default_velocity_scaling_factor", "default_acceleration_scaling_factor"}) {
      const std::optional<double> factor = number_at(top, key);
      if (!factor || *factor >= 1) continue;
      warn(top.at(key), std::string(key) + " is not a limit, and is not applied; to move slower, set limits.scale");
    }
    std::map<std::string, Joint*> joints;
    for (Joint& joint : description_.joints) joints[joint.name] = &joint;
    std::vector<std::string> unknown;
    for (const auto& [name, node] : entries(top.at("joint_limits"))) {
      const auto joint = joints.find(name);
      if (joint == joints.end()) {
        unknown.push_back(name);
      } else if (joint->second->type != JointType::kFixed) {
        read_joint(node, *joint->second);
      }
    }
    if (!unknown.empty())
      warn(top.at("joint_limits"), "the limits of joints that the robot lacks are ignored: " + quote_all(unknown));
  }

 private:
  [[nodiscard]] std::string where(const YAML::Node& node) const {
    return file_ + ":" + std::to_string(std::max(node.Mark().line, 0) + 1);
  }
  void warn(const YAML::Node& node, const std::string& text) {
    description_.warnings.push_back(where(node) + ": " + text);
  }

  /// The keys of a map, with those that it merges in by "<<".
  Entries entries(const YAML::Node& node, int depth = 0) {
    constexpr int kMostEntries = 1'000'000;
    if (node.IsNull()) return {};
    if (!node.IsMap()) throw InputError(where(node), "expected keys and values, as in 'max_velocity: 1.5'");
    Entries own;
    for (const auto& entry : node) {
      if (++visited_ > kMostEntries || depth > 8) throw InputError(where(node), "there are too many entries or merges");
      if (!own.emplace(entry.first.Scalar(), entry.second).second) {
        throw InputError(where(entry.first), "the key " + quote(entry.first.Scalar()) + " is repeated; keep one");
      }
    }
    if (const auto merged = own.extract("<<")) {
      if (!merged.mapped().IsSequence()) own.merge(entries(merged.mapped(), depth + 1));
      for (std::size_t i = 0; merged.mapped().IsSequence() && i < merged.mapped().size(); ++i) {
        own.merge(entries(merged.mapped()[i], depth + 1));
      }
    }
    return own;
  }

  /// A ROS 2 parameter file wraps the limits in a few more keys.
  Entries find_top(const YAML::Node& root) {
    Entries top = entries(root);
    for (int depth = 0; depth < 4 && !top.contains("joint_limits"); ++depth) {
      const auto inner = top.size() == 1 ? top.begin() : top.find("robot_description_planning");
      if (inner == top.end() || !inner->second.IsMap()) break;
      top = entries(inner->second);
    }
    if (!top.contains("joint_limits"))
      throw InputError(where(root), "there is no key 'joint_limits'; is this MoveIt's joint_limits.yaml?");
    return top;
  }

  [[nodiscard]] std::optional<double> number_at(const Entries& map, const std::string& key) const {
    const auto found = map.find(key);
    if (found == map.end()) return std::nullopt;
    const YAML::Node& node = found->second;
    const bool degrees = node.Tag() == "!degrees";
    if (!degrees && node.Tag().size() > 1 && node.Tag().starts_with('!') && node.Tag() != "!radians" &&
        node.Tag() != "!meters") {
      throw InputError(where(node), "the tag " + quote(node.Tag()) + " is not supported; give radians or metres");
    }
    const std::optional<double> value = parse_number(node.Scalar());
    if (!value)
      throw InputError(where(node), key + " is " + quote(node.Scalar()) + ", but must be a number such as 1.5");
    return degrees ? *value * std::numbers::pi / 180 : *value;
  }

  void read_rate(const YAML::Node& node, const Entries& map, const std::string& kind, const Joint& joint,
                 std::optional<double>& limit) {
    const std::string flag = "has_" + kind + "_limits";
    const std::optional<double> value = number_at(map, "max_" + kind);
    bool has = false;
    if (!map.contains(flag)) {
      if (value)
        warn(node, "max_" + kind + " of joint " + quote(joint.name) + " is ignored, as " + flag + " is not set");
      return;
    }
    if (!YAML::convert<bool>::decode(map.at(flag), has))
      throw InputError(where(map.at(flag)), flag + " must be true or false");
    if (!has) {
      limit.reset();
    } else if (value) {
      if (*value <= 0) {
        throw InputError(where(map.at("max_" + kind)), "max_" + kind + " of joint " + quote(joint.name) +
                                                           " must be above 0; if it has no limit, set " + flag +
                                                           " to false");
      }
      limit = value;
    }
  }

  void read_joint(const YAML::Node& node, Joint& joint) {
    static const std::vector<std::string> known{"has_position_limits",
                                                "min_position",
                                                "max_position",
                                                "has_velocity_limits",
                                                "max_velocity",
                                                "has_acceleration_limits",
                                                "max_acceleration",
                                                "has_deceleration_limits",
                                                "max_deceleration",
                                                "has_jerk_limits",
                                                "max_jerk",
                                                "has_effort_limits",
                                                "max_effort",
                                                "angle_wraparound"};
    const Entries map = entries(node);
    for (const auto& [key, value] : map) {
      if (std::ranges::count(known, key) == 0)
        warn(value, "the key " + quote(key) + " is not read" + did_you_mean(key, known));
    }
    read_rate(node, map, "velocity", joint, joint.velocity);
    read_rate(node, map, "acceleration", joint, joint.acceleration);
    read_rate(node, map, "jerk", joint, joint.jerk);
    read_rate(node, map, "effort", joint, joint.effort);
    // One limit serves for speeding up and for braking, so it is the lower of the two.
    const std::optional<double> braking = number_at(map, "max_deceleration");
    if (braking && *braking != 0 && joint.acceleration && map.contains("has_deceleration_limits") &&
        map.at("has_deceleration_limits").as<bool>(true)) {
      joint.acceleration = std::min(*joint.acceleration, std::abs(*braking));
    }
    const double lower = number_at(map, "min_position").value_or(joint.lower);
    const double upper = number_at(map, "max_position").value_or(joint.upper);
    if (!(lower <= upper) || std::isfinite(lower) != std::isfinite(upper)) {
      throw InputError(where(node), "joint " + quote(joint.name) + " would range from " + number(lower) + " to " +
                                        number(upper) + "; give min_position and max_position, in that order");
    }
    if (joint.lower < joint.upper && (lower < joint.lower - 1e-6 || upper > joint.upper + 1e-6)) {
      warn(node, "the range of joint " + quote(joint.name) + " is wider than in the robot's description");
    }
    joint.lower = lower;
    joint.upper = upper;
    if (joint.type == JointType::kContinuous && std::isfinite(lower)) joint.type = JointType::kRevolute;
  }

  std::string file_;
  RobotDescription& description_;
  int visited_ = 0;
};
}  // namespace

void apply_joint_limits(const std::filesystem::path& file, RobotDescription& description) {
  const std::string text = read_text_file(file);
  try {
    LimitsReader(file, description).read(YAML::Load(text));
  } catch (const YAML::Exception& error) {
    const int line = std::max(error.mark.line, 0) + 1;
    throw InputError(file.string() + ":" + std::to_string(line),
                     "this is not valid YAML: " + error.msg + yaml_hint(text, line));
  }
}
}  // namespace clearway::detail
