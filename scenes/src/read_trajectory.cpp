#include <algorithm>
#include <set>

#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "clearway/scenes/internal/arm_index.hpp"
#include "clearway/scenes/results.hpp"
#include "scenes/src/read_bodies.hpp"
#include "scenes/src/read_goals.hpp"
#include "scenes/src/read_steps.hpp"

namespace clearway {
namespace {
using detail::JsonNode;
using detail::quote;

double read_time(const JsonNode& node) {
  if (!node.is_object()) return node.not_negative();
  // A duration, whose fields default to zero. ROS 2 spells them one way, rospy another, and roscpp and Foxglove a
  // third.
  node.allow_keys({"sec", "nanosec", "secs", "nsecs", "nsec"});
  const auto field = [&node](JsonNode::Keys spellings) {
    std::optional<JsonNode> given;
    for (const std::string_view key : spellings) {
      const auto value = node.find(key);
      if (value && given) node.fail("has both " + quote(given->key()) + " and " + quote(key) + "; keep one");
      if (value) given = value;
    }
    return given ? static_cast<double>(given->whole_number()) : 0.0;
  };
  return (field({"sec", "secs"}) * 1e9 + field({"nanosec", "nsecs", "nsec"})) / 1e9;
}

/// The JointTrajectory in a message that carries one: an action's goal, or MoveIt's RobotTrajectory or plan.
JsonNode unwrap(const JsonNode& message) {
  for (const char* key : {"multi_dof_joint_trajectory", "multi_dof_trajectory"}) {
    const auto base = message.find(key);
    if (const auto points = base && base->is_object() ? base->find("points") : std::nullopt;
        points && !points->items().empty()) {
      base->fail(
          "is not supported, and to leave it out would leave that motion unchecked; give its joints in 'joint_names'");
    }
  }
  if (message.find("joint_names")) return message;
  for (const char* key : {"goal", "trajectory", "joint_trajectory", "planned_trajectory", "solution"}) {
    if (const auto inner = message.find(key); inner && inner->is_object()) return unwrap(*inner);
  }
  return message;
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

std::vector<std::string> arm_names(const JsonNode& arms) {
  std::vector<std::string> names;
  for (const JsonNode& arm : arms.items()) names.push_back(arm.at("name").name());
  return names;
}

void refuse_failed_plan(const JsonNode& document, const char* key) {
  if (const auto status = document.find("status"); status && status->is_string() && status->text() != "success")
    document.fail("has no " + quote(key) + ": it is the result of a plan that ended with " + quote(status->text()));
}

JsonNode find_points(const JsonNode& document) {
  if (auto points = document.find("points")) return std::move(*points);
  if (const auto arms = document.find("arms")) {
    document.fail("is the result of the arms " + detail::quote_all(arm_names(*arms)) +
                  "; use it with their scene, or choose one, as export does with --arm");
  }
  if (document.find("segments"))
    document.fail("is the result of a task, with 'segments' in place of one trajectory's 'points'");
  if (document.find("path")) {
    document.fail("has a 'path' but no 'points', so it has no timing; plan without --path-only, or use retime");
  }
  refuse_failed_plan(document, "points");
  document.fail("has no 'points'; a trajectory is an object with 'joint_names' and 'points'");
}

/// Other programs add keys of their own. They may stay: every key that is read is required, so no typo can hide.
Trajectory read_points(const JsonNode& document) {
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
  return detail::blaming(document.place(), [&] { return Trajectory(std::move(names), std::move(points)); });
}

std::optional<FollowTimes> read_follow_times(const JsonNode& owner, double from, double until) {
  const auto node = owner.find("follow_times");
  if (!node) return std::nullopt;
  const Config times = node->numbers(2);
  constexpr double kRounding = 1e-6;
  if (!(from - kRounding <= times[0] && times[0] <= times[1] && times[1] <= until + kRounding)) {
    node->fail("must be two times in order, from " + detail::number(from, 12) + " to " + detail::number(until, 12) +
               " s; mend them, or leave them out to have them found");
  }
  return FollowTimes{std::clamp(times[0], from, until), std::clamp(times[1], from, until)};
}

Segment read_segment(const JsonNode& node) {
  if (auto action = detail::read_action(node)) {
    Event event{node.at("step").whole_number(), std::move(*action), detail::read_pose_of(node)};
    if (const auto reached = node.find("reached")) event.reached = detail::read_joint_values(*reached);
    if (const auto duration = node.find("duration")) event.duration = duration->not_negative();
    if (const auto from = node.find("from")) event.from = detail::read_joint_values(*from);
    if (const auto* wait = std::get_if<WaitStep>(&event.action)) event.duration = wait->duration;
    if (const auto time = node.find("time")) event.time = read_time(*time);
    return event;
  }
  Motion motion{read_points(node)};
  for (const JsonNode& move : node.at("moves").items()) {
    const double from = motion.arrivals.empty() ? 0 : motion.arrivals.back().time;
    const double time = read_time(move.at("time"));
    motion.arrivals.push_back({move.at("step").whole_number(), move.at("goal_index").whole_number(), time,
                               read_follow_times(move, from, time)});
  }
  return motion;
}

/// The one motion of a result that is not a task's.
Motion read_single_motion(const JsonNode& document) {
  Motion motion{read_points(document)};
  const double duration = motion.trajectory.duration();
  if (const auto times = read_follow_times(document, 0, duration)) {
    const auto goal = document.find("goal_index");
    motion.arrivals.push_back({0, goal ? goal->whole_number() : 0, duration, times});
  }
  return motion;
}

std::vector<Segment> read_all_segments(const JsonNode& document) {
  const auto list = document.find("segments");
  if (!list) return {read_single_motion(document)};
  std::vector<Segment> segments;
  for (const JsonNode& node : list->items()) segments.push_back(read_segment(node));
  if (segments.empty()) list->fail("must hold at least one segment");
  return segments;
}

/// Whether it is a result of arms, or one entry of such a result.
bool names_arms(const JsonNode& document) { return document.find("arms") || document.find("begins"); }

std::vector<ArmSegments> read_arms(const JsonNode& document) {
  if (!names_arms(document)) {
    refuse_failed_plan(document, "arms");
    document.fail("has no 'arms', so it is not the result of a scene of arms");
  }
  const auto list = document.find("arms");
  std::vector<ArmSegments> arms;
  std::set<std::string> names;
  for (const JsonNode& node : list ? list->items() : std::vector{document}) {
    const JsonNode name = node.at("name");
    if (!names.insert(name.name()).second) name.fail("another arm is called " + quote(name.name()));
    arms.push_back({name.name(), read_all_segments(node)});
    if (const auto begins = node.find("begins")) arms.back().begins = begins->number();
  }
  if (arms.empty()) document.at("arms").fail("must hold at least one arm");
  return arms;
}

/// Returns what `read` makes of a document of the right version.
template <class Read>
auto read_document(std::string_view text, const std::string& source, const Read& read) {
  const detail::JsonValue root = detail::parse_json(text, source);
  const JsonNode document(root, source);
  detail::require_version_1(document);
  return read(unwrap(document));
}
}  // namespace

Trajectory parse_trajectory(std::string_view text, const std::string& source) {
  return read_document(text, source, read_points);
}

std::vector<Segment> parse_segments(std::string_view text, const std::string& source) {
  return read_document(text, source, read_all_segments);
}

std::vector<ArmSegments> parse_arm_segments(std::string_view text, const std::string& source) {
  return read_document(text, source, read_arms);
}

std::vector<ArmSegments> read_arm_segments(const std::filesystem::path& file) {
  return parse_arm_segments(detail::read_text_file(file), file.string());
}

std::vector<Segment> read_segments(const std::filesystem::path& file, const std::string& arm) {
  return read_document(detail::read_text_file(file), file.string(), [&arm](const JsonNode& document) {
    if (!names_arms(document)) return read_all_segments(document);
    std::vector<ArmSegments> arms = read_arms(document);
    return std::move(arms[detail::arm_index(arms, arm, document.place())].segments);
  });
}

std::vector<Segment> read_segments(const std::filesystem::path& file) {
  return parse_segments(detail::read_text_file(file), file.string());
}

NamedPath read_path(const std::filesystem::path& file) {
  return read_document(detail::read_text_file(file), file.string(), [](const JsonNode& document) {
    if (const auto arms = document.find("arms")) arms->fail("a path is for one robot, but this is a result of arms");
    const bool has_points = !document.find("path") && document.find("points");
    const JsonNode list = document.at(has_points ? "points" : "path");
    NamedPath path{document.at("joint_names").names()};
    for (const JsonNode& item : list.items())
      path.waypoints.push_back((has_points ? item.at("positions") : item).numbers(path.joint_names.size()));
    if (path.waypoints.empty()) list.fail("must hold at least one waypoint");
    return path;
  });
}

Trajectory read_trajectory(const std::filesystem::path& file) {
  return parse_trajectory(detail::read_text_file(file), file.string());
}
}  // namespace clearway
