#include "clearway/parsing/inspect.hpp"

#include <algorithm>

#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/stated_limits.hpp"
#include "clearway/parsing/load_robot.hpp"
#include "clearway/scenes/internal/json_writer.hpp"
#include "cli/src/commands.hpp"
#include "cli/src/output.hpp"
#include "cli/src/table.hpp"

namespace clearway::cli {
namespace {
using detail::json_number;
using detail::json_string;
using detail::json_strings;
using detail::JsonWriter;
using detail::number;

const char* name_of(JointType type) {
  switch (type) {
    case JointType::kRevolute:
      return "revolute";
    case JointType::kContinuous:
      return "continuous";
    case JointType::kPrismatic:
      return "prismatic";
    case JointType::kFixed:
      break;
  }
  return "fixed";
}

bool moves(const Joint& joint) { return joint.type != JointType::kFixed; }

std::size_t degrees_of_freedom(const Robot& robot) {
  return std::ranges::count_if(robot.joints(), [](const Joint& joint) { return moves(joint) && !joint.mimic; });
}

std::optional<double> mass_of(const Link& link) {
  return link.inertial ? std::optional(link.inertial->mass) : std::nullopt;
}

double total_mass(const Robot& robot) {
  double sum = 0;
  for (const Link& link : robot.links()) sum += mass_of(link).value_or(0);
  return sum;
}

/// Nothing unless the joint has position limits.
std::optional<double> bound(const Joint& joint, double value) {
  return moves(joint) && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::string collision_count(const Link& link) {
  return std::to_string(std::ranges::count(link.collisions, false, &Geometry::from_visual));
}

struct SourcedLimit {
  const char* name;
  double value;
  const LimitSource* source;
};

/// The limits that a joint has.
std::vector<SourcedLimit> limits_of(const Joint& joint) {
  std::vector<SourcedLimit> limits;
  if (bound(joint, joint.lower)) limits.push_back({"lower", joint.lower, &joint.limit_sources.lower});
  if (bound(joint, joint.upper)) limits.push_back({"upper", joint.upper, &joint.limit_sources.upper});
  for (const detail::RateLimit& rate : detail::kRateLimits) {
    if (const auto& value = joint.*rate.value)
      limits.push_back({rate.name, *value, &(joint.limit_sources.*rate.source)});
  }
  return limits;
}

// JSON

std::string json_optional(const std::optional<double>& value) { return value ? json_number(*value) : "null"; }

std::string json_of(const Link& link) {
  return JsonWriter::object()
      .add("name", json_string(link.name))
      .add("mass", json_optional(mass_of(link)))
      .add("collisions", collision_count(link))
      .add("visuals", std::to_string(link.visuals.size()))
      .text();
}

std::string json_sources(const Joint& joint) {
  JsonWriter sources = JsonWriter::object();
  for (const SourcedLimit& limit : limits_of(joint)) {
    sources.add(limit.name, JsonWriter::object()
                                .add("origin", json_string(limit.source->origin))
                                .add("place", json_string(limit.source->place))
                                .text());
  }
  return sources.text();
}

std::string json_of(const Joint& joint) {
  JsonWriter json = JsonWriter::object();
  json.add("name", json_string(joint.name))
      .add("type", json_string(name_of(joint.type)))
      .add("parent", json_string(joint.parent))
      .add("child", json_string(joint.child));
  if (!moves(joint)) return json.text();
  json.add("axis", JsonWriter::list()
                       .add(json_number(joint.axis.x()))
                       .add(json_number(joint.axis.y()))
                       .add(json_number(joint.axis.z()))
                       .text())
      .add("lower", json_optional(bound(joint, joint.lower)))
      .add("upper", json_optional(bound(joint, joint.upper)))
      .add("velocity", json_optional(joint.velocity))
      .add("acceleration", json_optional(joint.acceleration))
      .add("deceleration", json_optional(joint.deceleration))
      .add("jerk", json_optional(joint.jerk))
      .add("effort", json_optional(joint.effort))
      .add("limit_sources", json_sources(joint))
      .add("damping", json_number(joint.damping))
      .add("friction", json_number(joint.friction));
  if (!joint.mimic) return json.add("mimic", "null").text();
  JsonWriter mimic = JsonWriter::object();
  mimic.add("joint", json_string(joint.mimic->joint))
      .add("multiplier", json_number(joint.mimic->multiplier))
      .add("offset", json_number(joint.mimic->offset));
  return json.add("mimic", mimic.text()).text();
}

std::string json_of(const NamedGroup& group) {
  return JsonWriter::object().add("name", json_string(group.name)).add("joints", json_strings(group.joints)).text();
}

std::string json_of(const NamedState& state) {
  JsonWriter values = JsonWriter::object();
  for (const auto& [joint, value] : state.values) values.add(joint, json_number(value));
  return JsonWriter::object()
      .add("name", json_string(state.name))
      .add("group", json_string(state.group))
      .add("joints", values.text())
      .text();
}

std::string json_of(const Transmission& transmission) {
  return JsonWriter::object()
      .add("name", json_string(transmission.name))
      .add("type", json_string(transmission.type))
      .add("joints", json_strings(transmission.joints))
      .add("actuators", json_strings(transmission.actuators))
      .text();
}

std::string json_of(const Sensor& sensor) {
  return JsonWriter::object()
      .add("name", json_string(sensor.name))
      .add("type", json_string(sensor.type))
      .add("mount", json_string(sensor.mount))
      .text();
}

std::string json_of(const Finding& finding) {
  return JsonWriter::object()
      .add("kind", json_string(to_string(finding.kind)))
      .add("place", json_string(finding.place))
      .add("message", json_string(finding.message))
      .add("blocks_planning", finding.blocks_planning ? "true" : "false")
      .text();
}

template <class Item>
std::string json_list(const std::vector<Item>& items) {
  JsonWriter list = JsonWriter::list(4);
  for (const Item& item : items) list.add(json_of(item));
  return list.text();
}

std::string as_json(const Robot& robot, const std::vector<Finding>& findings) {
  const RobotDescription& description = robot.description();
  JsonWriter json = JsonWriter::object(2);
  json.add("name", json_string(description.name))
      .add("root", json_string(robot.links()[0].name))
      .add("degrees_of_freedom", std::to_string(degrees_of_freedom(robot)))
      .add("mass", json_number(total_mass(robot)))
      .add("links", json_list(description.links))
      .add("joints", json_list(description.joints))
      .add("groups", json_list(description.groups))
      .add("states", json_list(description.states))
      .add("transmissions", json_list(description.transmissions))
      .add("sensors", json_list(description.sensors))
      .add("findings", json_list(findings));
  return json.text() + "\n";
}

// Text

std::string counted(std::size_t count, const char* one, const char* many) {
  return std::to_string(count) + " " + (count == 1 ? one : many);
}

std::string cell(const std::optional<double>& value) { return value ? number(*value) : "-"; }

std::string joined(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

std::string headline(const Robot& robot) {
  const std::string& name = robot.description().name;
  const double mass = total_mass(robot);
  return (name.empty() ? "(no name)" : name) + ": " + counted(robot.links().size(), "link", "links") + ", " +
         counted(robot.joints().size(), "joint", "joints") + ", " +
         counted(degrees_of_freedom(robot), "degree of freedom", "degrees of freedom") + ", " +
         (mass > 0 ? number(mass) + " kg" : "no mass given") + "\n";
}

/// An only child stands right below its parent, so that a long arm does not run off the page.
std::string tree_table(const Robot& robot) {
  constexpr std::size_t kWidestMargin = 90;
  const std::vector<Link>& links = robot.links();
  std::vector<std::size_t> children(links.size());
  for (const Joint& joint : robot.joints()) ++children[robot.link_index(joint.parent)];
  std::vector<std::size_t> shown(links.size());
  std::vector<std::string> margins(links.size());
  std::vector<Row> rows{{"link (joint)", "mass", "collisions", "visuals"}};
  for (std::size_t i = 0; i < links.size(); ++i) {
    std::string label = links[i].name;
    if (i > 0) {
      const Joint& joint = robot.joints()[i - 1];
      const std::size_t parent = robot.link_index(joint.parent);
      const bool forks = children[parent] > 1;
      const bool last = ++shown[parent] == children[parent];
      margins[i] = margins[parent];
      label = margins[i] + (forks ? (last ? "`- " : "+- ") : "") + label + " (" + joint.name +
              (moves(joint) ? ")" : ", fixed)");
      if (forks && margins[i].size() < kWidestMargin) margins[i] += last ? "   " : "|  ";
    }
    rows.push_back(
        {label, cell(mass_of(links[i])), collision_count(links[i]), std::to_string(links[i].visuals.size())});
  }
  return "\n" + format_table(rows);
}

std::string joint_table(const Robot& robot) {
  std::vector<Row> rows{{"joint", "type", "lower", "upper", "velocity", "acceleration", "jerk", "effort"}};
  for (const Joint& joint : robot.joints()) {
    if (!moves(joint)) continue;
    rows.push_back({joint.name, name_of(joint.type), cell(bound(joint, joint.lower)), cell(bound(joint, joint.upper)),
                    cell(joint.velocity), cell(joint.acceleration), cell(joint.jerk), cell(joint.effort)});
  }
  return rows.size() > 1 ? "\n" + format_table(rows) : "";
}

/// A line for each place that a joint's limits come from.
std::string sources_text(const Robot& robot) {
  std::string text;
  for (const Joint& joint : robot.joints()) {
    std::vector<std::pair<std::string, std::vector<std::string>>> by_source;
    for (const SourcedLimit& limit : limits_of(joint)) {
      const std::string source = detail::describe(*limit.source);
      auto known = std::ranges::find_if(by_source, [&source](const auto& one) { return one.first == source; });
      if (known == by_source.end()) known = by_source.insert(known, {source, {}});
      known->second.push_back(std::string(limit.name) + " " + number(limit.value));
    }
    for (const auto& [source, limits] : by_source)
      text += "  " + joint.name + ": " + joined(limits) + " (" + source + ")\n";
  }
  return text.empty() ? "" : "\nSources of the limits\n" + text;
}

std::string line_of(const Joint& joint) {
  if (!joint.mimic) return "";
  const auto& [source, multiplier, offset] = *joint.mimic;
  return joint.name + " = " + (multiplier == 1 ? "" : number(multiplier) + " * ") + source +
         (offset == 0 ? "" : (offset < 0 ? " - " : " + ") + number(std::abs(offset)));
}

std::string with_type(const std::string& name, const std::string& type) {
  return (name.empty() ? "(no name)" : name) + (type.empty() ? "" : " (" + type + ")");
}

std::string line_of(const NamedGroup& group) {
  return group.name + ": " + (group.joints.empty() ? "no movable joint" : joined(group.joints));
}

std::string line_of(const NamedState& state) { return with_type(state.name, state.group); }

std::string line_of(const Transmission& transmission) {
  return with_type(transmission.name, transmission.type) +
         (transmission.joints.empty() ? "" : " drives " + joined(transmission.joints)) +
         (transmission.actuators.empty() ? "" : " from " + joined(transmission.actuators));
}

std::string line_of(const Sensor& sensor) {
  return with_type(sensor.name, sensor.type) + (sensor.mount.empty() ? "" : " on " + sensor.mount);
}

template <class Item>
std::string section(const std::string& title, const std::vector<Item>& items) {
  std::string lines;
  for (const Item& item : items) {
    if (const std::string line = line_of(item); !line.empty()) lines += "  " + line + "\n";
  }
  return lines.empty() ? "" : "\n" + title + "\n" + lines;
}

const char* remark_on(FindingKind kind) {
  switch (kind) {
    case FindingKind::kMissingCollisionMesh:
      return ": blocks planning. Name the folder that holds the package with --packages, or waive the link in the "
             "scene";
    case FindingKind::kUnreadableCollisionMesh:
      return ": blocks planning. Mend the file, or waive the link in the scene";
    case FindingKind::kMissingVisualMesh:
    case FindingKind::kUnreadableVisualMesh:
      return ": blocks planning only where the link has no collision element";
    default:
      return "";
  }
}

std::string findings_text(const std::vector<Finding>& findings) {
  if (findings.empty()) return "\nNothing looks wrong.\n";
  std::string text;
  for (auto first = findings.begin(); first != findings.end();) {
    const FindingKind kind = first->kind;
    const auto end = std::find_if(first, findings.end(), [kind](const Finding& one) { return one.kind != kind; });
    std::string title(to_string(kind));
    std::ranges::replace(title, '_', ' ');
    title[0] = static_cast<char>(title[0] - 'a' + 'A');
    text += "\n" + title + " (" + std::to_string(end - first) + ")" + remark_on(kind) + "\n";
    for (; first != end; ++first)
      text += "  " + first->place + (first->place.empty() ? "" : ": ") + first->message + "\n";
  }
  const std::size_t blocking = std::ranges::count(findings, true, &Finding::blocks_planning);
  return text + "\n" + counted(findings.size(), "finding", "findings") + "; " +
         (blocking == 0 ? "none blocks" : counted(blocking, "blocks", "block")) + " planning.\n";
}

std::string as_text(const Robot& robot, const std::vector<Finding>& findings) {
  const RobotDescription& description = robot.description();
  return headline(robot) + tree_table(robot) + joint_table(robot) + sources_text(robot) +
         section("Mimic joints", description.joints) + section("Groups", description.groups) +
         section("States", description.states) + section("Transmissions", description.transmissions) +
         section("Sensors", description.sensors) + findings_text(findings);
}
}  // namespace

ExitStatus run_inspect(const Arguments& arguments) {
  Output output(arguments.output, {arguments.input, arguments.srdf, arguments.joint_limits});
  const Robot robot = load_robot(arguments.input, load_options(arguments));
  const std::vector<Finding> findings = inspect(robot.description());
  deliver(output, arguments.json ? as_json(robot, findings) : as_text(robot, findings));
  return kDone;
}
}  // namespace clearway::cli
