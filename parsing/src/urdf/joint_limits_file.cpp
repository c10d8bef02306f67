#include "parsing/src/urdf/joint_limits_file.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <numbers>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/stated_limits.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/free_joint.hpp"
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
        if (!read_free_joint(node, name, joints)) unknown.push_back(name);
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
    constexpr int kMaxEntries = 1'000'000;
    if (node.IsNull()) return {};
    if (!node.IsMap()) throw InputError(where(node), "expected keys and values, as in 'max_velocity: 1.5'");
    Entries own;
    for (const auto& entry : node) {
      if (++visited_ > kMaxEntries || depth > 8) throw InputError(where(node), "there are too many entries or merges");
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

  [[nodiscard]] LimitSource source_of(const YAML::Node& node) const { return {"joint_limits", where(node)}; }

  [[nodiscard]] std::optional<bool> flag_at(const Entries& map, const std::string& key) const {
    const auto found = map.find(key);
    if (found == map.end()) return std::nullopt;
    bool flag = false;
    if (!YAML::convert<bool>::decode(found->second, flag))
      throw InputError(where(found->second), key + " must be true or false");
    return flag;
  }

  /// A false flag says only that this file gives no limit. A value with no flag is a limit all the same.
  void read_rate(const Entries& map, const RateLimit& rate, Joint& joint) {
    const std::string key = std::string("max_") + rate.name;
    const std::string flag = std::string("has_") + rate.name + "_limits";
    const std::optional<double> value = number_at(map, key);
    const std::optional<bool> has = flag_at(map, flag);
    if (!value || !has.value_or(true)) return;
    const bool brakes = rate.value == &Joint::deceleration;  // Pilz's planner writes this one below 0.
    if (has && *value <= 0 && !brakes) {
      throw InputError(where(map.at(key)), key + " of joint " + quote(joint.name) +
                                               " must be above 0; if it has no limit, set " + flag + " to false");
    }
    if (const std::optional<double>& before = joint.*rate.value; before && std::abs(*value) > *before * (1 + 1e-6)) {
      warn(map.at(key), key + " of joint " + quote(joint.name) + " is above the description's " + number(*before) +
                            ", which is kept; to raise it, name the joint in the scene's 'limits'");
    }
    tighten_rate(joint, rate, *value, source_of(map.at(key)));
  }

  /// MoveIt reads a range whatever its flag says. Beside a false flag, one of no length is only a placeholder.
  void read_range(const Entries& map, const char* flag, const char* lower_key, const char* upper_key, Joint& joint) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const double lower = number_at(map, lower_key).value_or(-kInfinity);
    const double upper = number_at(map, upper_key).value_or(kInfinity);
    if (!map.contains(lower_key) && !map.contains(upper_key)) return;
    if (!flag_at(map, flag).value_or(true) && lower >= upper) return;
    const YAML::Node& node = map.at(map.contains(lower_key) ? lower_key : upper_key);
    if (tighten_range(joint, lower, upper, source_of(node))) {
      warn(node, "the range of joint " + quote(joint.name) + " passes the description's, so it is kept from " +
                     number(joint.lower) + " to " + number(joint.upper) + "; to widen it, use the scene's 'bounds'");
    }
  }

  /// The rates of a planar or floating joint hold for each of its parts. False if there is no such joint.
  bool read_free_joint(const YAML::Node& node, const std::string& name, const std::map<std::string, Joint*>& joints) {
    for (const Freedom freedom : {Freedom::kPlanar, Freedom::kFloating}) {
      const std::vector<std::string> parts = free_joint_parts(name, freedom);
      if (!std::ranges::all_of(parts, [&joints](const std::string& part) { return joints.contains(part); })) continue;
      const Entries map = entries(node);
      for (const std::string& part : parts) {
        for (const RateLimit& rate : kRateLimits) read_rate(map, rate, *joints.at(part));
      }
      return true;
    }
    return false;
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
                                                "has_soft_limits",
                                                "soft_lower_limit",
                                                "soft_upper_limit",
                                                "k_position",
                                                "k_velocity",
                                                "angle_wraparound"};
    const Entries map = entries(node);
    for (const auto& [key, value] : map) {
      if (std::ranges::count(known, key) == 0)
        warn(value, "the key " + quote(key) + " is not read" + did_you_mean(key, known));
    }
    for (const RateLimit& rate : kRateLimits) read_rate(map, rate, joint);
    read_range(map, "has_position_limits", "min_position", "max_position", joint);
    if (flag_at(map, "has_soft_limits").value_or(true))
      read_range(map, "has_soft_limits", "soft_lower_limit", "soft_upper_limit", joint);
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
