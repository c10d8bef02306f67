#include "clearway/scenes/internal/servo_lines.hpp"

#include <algorithm>

#include "clearway/scenes/internal/json_writer.hpp"
#include "scenes/src/read_bodies.hpp"
#include "scenes/src/read_goals.hpp"

namespace clearway::detail {
namespace {
/// Whether, outside its strings, a text has a word that programs write for a number that is not finite.
bool holds_no_number(std::string_view text) {
  constexpr std::array<std::string_view, 6> kWords{"NaN", "nan", "Inf", "inf", "null", "NAN"};
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto begins = [rest = text.substr(i)](std::string_view word) { return rest.starts_with(word); };
    if (!quoted && std::ranges::any_of(kWords, begins)) return true;
    if (text[i] == '"') quoted = !quoted;
    if (text[i] == '\\') ++i;
  }
  return false;
}
}  // namespace

std::optional<ServoTarget> parse_target(std::string_view text, std::size_t line, const SceneSetup& setup,
                                        ConfigView others) {
  const std::string source = "standard input";
  if (holds_no_number(text)) return JointTarget{};
  const JsonValue root = parse_json(text, source, line);
  const JsonNode node(root, source_at(source, line));
  node.allow_keys({"joints", "link", "pose", "twist"});
  const std::size_t keys = root.children.size();
  if (keys == 0) return std::nullopt;
  const JointGroup& group = setup.planner.group();
  if (const auto joints = node.find("joints"); joints && keys == 1) {
    const JointValues values = read_joint_values(*joints);
    return JointTarget{blaming(joints->place(), [&] { return group.config(values, others); })};
  }
  if (keys != 2 || node.find("joints"))
    node.fail("must have 'joints' alone, or 'link' with either 'pose' or 'twist', or be {}");
  const JsonNode link = node.at("link");
  if (std::ranges::count(setup.world.attached(), link.name(), &AttachedBody::name) == 0)
    blaming(link.place(), [&] { return group.robot().link_index(link.name()); });
  if (const auto pose = node.find("pose")) return PoseTarget{link.name(), read_pose(*pose)};
  const Config twist = node.at("twist").numbers(6);
  return TwistTarget{link.name(), twist.head<3>(), twist.tail<3>()};
}

std::string to_json_line(const ServoStep& step) {
  JsonWriter line = JsonWriter::object();
  line.add("time_from_start", json_decimal(step.point.time))
      .add("positions", json_numbers(step.point.positions))
      .add("velocities", json_numbers(step.point.velocities))
      .add("accelerations", json_numbers(step.point.accelerations))
      .add("status", json_string(to_string(step.status)));
  if (step.cause != ServoCause::kNone) line.add("cause", json_string(to_string(step.cause)));
  JsonWriter names = JsonWriter::list();
  for (const std::string_view name : step.names) {
    if (!name.empty()) names.add(json_string(name));
  }
  if (!step.names[0].empty()) line.add("names", names.text());
  if (!step.is_proved) line.add("is_proved", "false");
  if (step.inside_margin) line.add("inside_margin", "true");
  return line.text();
}
}  // namespace clearway::detail
