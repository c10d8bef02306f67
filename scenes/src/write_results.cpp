#include <cmath>

#include "clearway/planning/internal/plain_steps.hpp"
#include "clearway/scenes/internal/json_writer.hpp"
#include "clearway/scenes/results.hpp"
#include "scenes/src/json.hpp"

namespace clearway {
namespace {
using detail::json_decimal;
using detail::json_number;
using detail::json_numbers;
using detail::json_string;
using detail::json_strings;
using detail::JsonWriter;

std::size_t indent(JsonLayout layout, std::size_t depth) { return layout == JsonLayout::kReadable ? 2 * depth : 0; }

std::string json_of(const JointValues& values) {
  JsonWriter object = JsonWriter::object();
  for (const auto& [name, value] : values) {
    if (std::isfinite(value)) object.add(name, json_number(value));
  }
  return object.text();
}

std::string json_of(const Failure& failure) {
  JsonWriter object = JsonWriter::object();
  object.add("kind", json_string(to_string(failure.kind))).add("place", json_string(to_string(failure.place)));
  if (failure.step) object.add("step", std::to_string(*failure.step));
  if (failure.time) object.add("time", json_decimal(*failure.time));
  object.add("names", json_strings(failure.names)).add("amounts", json_of(failure.amounts));
  if (!failure.configuration.empty()) object.add("configuration", json_of(failure.configuration));
  JsonWriter causes = JsonWriter::list();
  for (const Failure& cause : failure.causes) causes.add(json_of(cause));
  return (failure.causes.empty() ? object : object.add("causes", causes.text())).text();
}

std::string json_of(const std::vector<RestingContact>& contacts, JsonLayout layout) {
  JsonWriter rows = JsonWriter::list(indent(layout, 2));
  for (const RestingContact& contact : contacts) {
    JsonWriter row = JsonWriter::object().add("between", json_strings({contact.first, contact.second}));
    if (std::isfinite(contact.distance)) row.add("distance", json_number(contact.distance));
    rows.add(row.add("from", json_decimal(contact.from)).add("to", json_decimal(contact.to)).text());
  }
  return rows.text();
}

std::string json_of(const TimedProximity& least) {
  return JsonWriter::object()
      .add("distance", json_number(least.distance))
      .add("between", json_strings({least.first, least.second}))
      .add("time", json_decimal(least.time))
      .text();
}

/// The keys that every result begins with.
template <class Result>
JsonWriter begin_document(const Result& result, const std::string& name, const std::vector<std::string>& warnings,
                          JsonLayout layout) {
  JsonWriter document = JsonWriter::object(indent(layout, 1));
  document.add("version", "1");
  if (!name.empty()) document.add("name", json_string(name));
  document.add("status", json_string(to_string(result.status)));
  if (!result) document.add("message", json_string(result.message));
  if (result.failure) document.add("failure", json_of(*result.failure));
  if (!warnings.empty()) document.add("warnings", json_strings(warnings));
  return document;
}

std::string json_of(const std::vector<Config>& configs, JsonLayout layout) {
  JsonWriter rows = JsonWriter::list(indent(layout, 2));
  for (const Config& q : configs) rows.add(json_numbers(q));
  return rows.text();
}

std::string json_of(const Trajectory& trajectory, JsonLayout layout, std::size_t depth = 2) {
  JsonWriter rows = JsonWriter::list(indent(layout, depth));
  for (const TrajectoryPoint& point : trajectory.points()) {
    rows.add(JsonWriter::object()
                 .add("time_from_start", json_decimal(point.time))
                 .add("positions", json_numbers(point.positions))
                 .add("velocities", json_numbers(point.velocities))
                 .add("accelerations", json_numbers(point.accelerations))
                 .text());
  }
  return rows.text();
}

std::string json_of(const FollowTimes& times) {
  return JsonWriter::list().add(json_decimal(times.begin)).add(json_decimal(times.end)).text();
}

std::string json_of(const Pose& pose) {
  const Eigen::Quaterniond turn(pose.linear());
  return JsonWriter::object()
      .add("xyz", json_numbers(pose.translation()))
      .add("quat_xyzw", json_numbers(turn.coeffs()))
      .text();
}

std::string json_of(const Motion& motion, JsonLayout layout) {
  JsonWriter moves = JsonWriter::list();
  for (const Arrival& arrival : motion.arrivals) {
    JsonWriter move = JsonWriter::object();
    move.add("step", std::to_string(arrival.step))
        .add("goal_index", std::to_string(arrival.goal_index))
        .add("time", json_decimal(arrival.time));
    if (arrival.follow_times) move.add("follow_times", json_of(*arrival.follow_times));
    moves.add(move.text());
  }
  return JsonWriter::object(indent(layout, 3))
      .add("moves", moves.text())
      .add("joint_names", json_strings(motion.trajectory.joint_names()))
      .add("points", json_of(motion.trajectory, layout, 4))
      .text();
}

std::string json_of(const Event& event, JsonLayout /*layout*/) {
  const char* verb = detail::verb_of(event.action);
  JsonWriter segment = JsonWriter::object();
  segment.add("step", std::to_string(event.step));
  if (event.time) segment.add("time", json_decimal(*event.time));
  if (std::holds_alternative<WaitStep>(event.action)) return segment.add(verb, json_decimal(event.duration)).text();
  if (const auto* set = std::get_if<SetStep>(&event.action)) {
    segment.add(verb, json_of(set->values));
    if (!event.from.empty()) segment.add("from", json_of(event.from));
    if (!event.reached.empty()) segment.add("reached", json_of(event.reached));
    return segment.add("duration", json_decimal(event.duration)).text();
  }
  JsonWriter action = JsonWriter::object();
  action.add(std::holds_alternative<AddStep>(event.action) ? "name" : "object",
             json_string(detail::object_of(event.action)));
  if (const auto* attach = std::get_if<AttachStep>(&event.action))
    action.add("link", json_string(attach->link)).add("touch_links", json_strings(attach->touch_links));
  if (const auto* relocate = std::get_if<RelocateStep>(&event.action)) action.add("pose", json_of(relocate->X_WB));
  segment.add(verb, action.text());
  return (std::holds_alternative<RemoveStep>(event.action) ? segment : segment.add("pose", json_of(event.pose))).text();
}

std::string json_of(const std::vector<Segment>& segments, JsonLayout layout) {
  JsonWriter rows = JsonWriter::list(indent(layout, 2));
  for (const Segment& segment : segments)
    rows.add(std::visit([layout](const auto& one) { return json_of(one, layout); }, segment));
  return rows.text();
}

std::string json_of(const std::vector<TorquePeak>& peaks, JsonLayout layout) {
  JsonWriter rows = JsonWriter::list(indent(layout, 2));
  for (const TorquePeak& peak : peaks) {
    JsonWriter row = JsonWriter::object();
    row.add("joint", json_string(peak.joint))
        .add("torque", json_number(peak.torque))
        .add("time", json_decimal(peak.time));
    if (peak.limit) row.add("limit", json_number(*peak.limit));
    rows.add(row.text());
  }
  return rows.text();
}

std::string json_of(const PlanStats& stats) {
  const auto to_the_nanosecond = [](double us) { return json_decimal(std::round(us * 1e3) / 1e3); };
  return JsonWriter::object()
      .add("load_us", to_the_nanosecond(stats.load_us))
      .add("prepare_us", to_the_nanosecond(stats.prepare_us))
      .add("path_us", to_the_nanosecond(stats.path_us))
      .add("total_us", to_the_nanosecond(stats.total_us))
      .add("path_length", json_number(stats.path_length))
      .add("duration", json_decimal(stats.duration))
      .text();
}

void add_plan(JsonWriter& document, const PlanResult& result, JsonLayout layout) {
  if (result.failed_step) document.add("step", std::to_string(*result.failed_step));
  document.add("joint_names", json_strings(result.joint_names));
  if (result && result.follow_times) document.add("follow_times", json_of(*result.follow_times));
  if (result && !result.segments.empty()) {
    document.add("segments", json_of(result.segments, layout));
  } else if (result && result.trajectory) {
    document.add("points", json_of(*result.trajectory, layout));
  } else if (result) {
    document.add("path", json_of(result.path, layout));
  }
  if (!result.resting_contacts.empty()) document.add("resting_contacts", json_of(result.resting_contacts, layout));
  document.add("stats", json_of(result.stats));
}

void add_verdict(JsonWriter& document, const CheckResult& result, JsonLayout layout) {
  if (!result) document.add("time", json_decimal(result.time));
  if (result.clearance) document.add("clearance", json_of(*result.clearance));
  if (result.obstacle_clearance) document.add("obstacle_clearance", json_of(*result.obstacle_clearance));
  if (result.self_clearance) document.add("self_clearance", json_of(*result.self_clearance));
  if (!result.resting_contacts.empty()) document.add("resting_contacts", json_of(result.resting_contacts, layout));
  if (!result.torques.empty()) document.add("worst_torques", json_of(result.torques, layout));
}

/// A whole document, indented as an entry of `arms`.
std::string nested(const std::string& document) {
  std::string text;
  for (const char letter : document) {
    text += letter;
    if (letter == '\n') text += "    ";
  }
  return text;
}
}  // namespace

std::string to_json(const ScenePlanResult& result, JsonLayout layout) {
  JsonWriter document = begin_document(result, result.name, result.warnings, layout);
  if (result && result.has_goal_list) document.add("goal_index", std::to_string(result.goal_index));
  add_plan(document, result, layout);
  return document.text();
}

std::string to_json(const SceneIkResult& result, JsonLayout layout) {
  JsonWriter document = begin_document(result, result.name, result.warnings, layout);
  document.add("joint_names", json_strings(result.joint_names));
  return document.add("solutions", json_of(result.solutions, layout)).text();
}

std::string to_json(const SceneCheckResult& result, JsonLayout layout) {
  JsonWriter document = begin_document(result, result.name, result.warnings, layout);
  add_verdict(document, result, layout);
  return document.text();
}

std::string to_json(const SceneArmsResult& result, JsonLayout layout) {
  JsonWriter document = begin_document(result, result.name, result.warnings, layout);
  if (result.failed_arm) document.add("arm", json_string(result.arm_names.at(*result.failed_arm)));
  if (result.failure && result.failure->step) document.add("step", std::to_string(*result.failure->step));
  document.add("skew", json_decimal(result.skew));
  JsonWriter arms = JsonWriter::list(indent(layout, 2));
  for (std::size_t i = 0; i < result.arms.size(); ++i) {
    JsonWriter arm = begin_document(result.arms[i], result.arm_names.at(i), {}, layout);
    add_plan(arm.add("begins", json_decimal(result.begins.at(i))), result.arms[i], layout);
    arms.add(nested(arm.text()));
  }
  if (result) document.add("arms", arms.text());
  return document.add("stats", json_of(result.stats)).text();
}

std::string to_json(const SceneArmsCheckResult& result, JsonLayout layout) {
  JsonWriter document = begin_document(result, result.name, result.warnings, layout);
  if (result.arm) document.add("arm", json_string(result.arm_names.at(*result.arm)));
  add_verdict(document.add("skew", json_decimal(result.skew)), result, layout);
  JsonWriter arms = JsonWriter::list(indent(layout, 2));
  for (std::size_t i = 0; i < result.arms.size(); ++i) {
    JsonWriter arm = begin_document(result.arms[i], result.arm_names.at(i), {}, layout);
    add_verdict(arm, result.arms[i], layout);
    arms.add(nested(arm.text()));
  }
  if (!result.arms.empty()) document.add("arms", arms.text());
  return document.text();
}
}  // namespace clearway
