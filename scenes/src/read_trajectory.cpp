#include "clearway/scenes/results.hpp"
#include "core/src/text.hpp"
#include "parsing/src/text_file.hpp"
#include "scenes/src/json_node.hpp"

namespace clearway {
namespace {
using detail::JsonNode;
using detail::quote;

double read_time(const JsonNode& node) {
  if (!node.is_object()) return node.not_negative();
  node.allow_keys({"sec", "nanosec"});  // A ROS 2 duration, whose fields default to zero.
  const auto field = [&node](const char* key) {
    const auto value = node.find(key);
    return value ? static_cast<double>(value->whole_number()) : 0.0;
  };
  return (field("sec") * 1e9 + field("nanosec")) / 1e9;
}

Config read_field(const JsonNode& point, const char* key, std::size_t joints) {
  const auto field = point.find(key);
  if (!field || (joints > 0 && field->is_list() && field->items().empty())) {
    point.fail("has no " + quote(key) +
               ". Every point needs positions, velocities and accelerations: the curve that is checked is the "
               "quintic through them, and with fewer a controller follows a different curve");
  }
  return field->numbers(joints);
}

JsonNode find_points(const JsonNode& document) {
  if (auto points = document.find("points")) return std::move(*points);
  if (document.find("path")) {
    document.fail("has a 'path' but no 'points', so it has no timing to check; plan without --path-only");
  }
  if (const auto status = document.find("status"); status && status->is_string() && status->text() != "success") {
    document.fail("has no 'points': it is the result of a plan that ended with " + quote(status->text()));
  }
  document.fail("has no 'points'; a trajectory is an object with 'joint_names' and 'points'");
}
}  // namespace

Trajectory parse_trajectory(std::string_view text, const std::string& source) {
  const detail::JsonValue root = detail::parse_json(text, source);
  const JsonNode document(root, source);
  detail::require_version_1(document);
  // Other programs add keys of their own. They may stay: every key that is read is required, so no typo can hide.
  const JsonNode list = find_points(document);
  std::vector<std::string> names = document.at("joint_names").names();
  std::vector<TrajectoryPoint> points;
  for (const JsonNode& point : list.items()) {
    const JsonNode time_node = point.at("time_from_start");
    const double time = read_time(time_node);
    if (!points.empty() && time <= points.back().time) {
      time_node.fail("times must strictly increase, but " + detail::number(time, 12) + " follows " +
                     detail::number(points.back().time, 12));
    }
    points.push_back({time, read_field(point, "positions", names.size()), read_field(point, "velocities", names.size()),
                      read_field(point, "accelerations", names.size())});
  }
  if (points.empty()) list.fail("must hold at least one point");
  return detail::blaming(source, [&] { return Trajectory(std::move(names), std::move(points)); });
}

Trajectory read_trajectory(const std::filesystem::path& file) {
  return parse_trajectory(detail::read_text_file(file), file.string());
}
}  // namespace clearway
