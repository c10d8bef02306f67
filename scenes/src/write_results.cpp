#include <cmath>

#include "clearway/scenes/results.hpp"
#include "scenes/src/json.hpp"
#include "scenes/src/json_writer.hpp"

namespace clearway {
namespace {
using detail::json_decimal;
using detail::json_number;
using detail::json_numbers;
using detail::json_string;
using detail::json_strings;
using detail::JsonWriter;

/// The keys that every result begins with.
template <class Result>
JsonWriter begin_document(const Result& result, JsonLayout layout) {
  JsonWriter document = JsonWriter::object(layout == JsonLayout::kReadable ? 2 : 0);
  document.add("version", "1");
  if (!result.name.empty()) document.add("name", json_string(result.name));
  document.add("status", json_string(to_string(result.status)));
  if (!result) document.add("message", json_string(result.message));
  if (!result.warnings.empty()) document.add("warnings", json_strings(result.warnings));
  return document;
}

JsonWriter begin_rows(JsonLayout layout) { return JsonWriter::list(layout == JsonLayout::kReadable ? 4 : 0); }

std::string json_of(const std::vector<Config>& configs, JsonLayout layout) {
  JsonWriter rows = begin_rows(layout);
  for (const Config& q : configs) rows.add(json_numbers(q));
  return rows.text();
}

std::string json_of(const Trajectory& trajectory, JsonLayout layout) {
  JsonWriter rows = begin_rows(layout);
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
}  // namespace

std::string to_json(const ScenePlanResult& result, JsonLayout layout) {
  JsonWriter document = begin_document(result, layout);
  if (result && result.has_goal_list) document.add("goal_index", std::to_string(result.goal_index));
  document.add("joint_names", json_strings(result.joint_names));
  if (result && result.trajectory) {
    document.add("points", json_of(*result.trajectory, layout));
  } else if (result) {
    document.add("path", json_of(result.path, layout));
  }
  return document.add("stats", json_of(result.stats)).text();
}

std::string to_json(const SceneIkResult& result, JsonLayout layout) {
  JsonWriter document = begin_document(result, layout);
  document.add("joint_names", json_strings(result.joint_names));
  return document.add("solutions", json_of(result.solutions, layout)).text();
}

std::string to_json(const SceneCheckResult& result, JsonLayout layout) {
  JsonWriter document = begin_document(result, layout);
  if (!result) {
    document.add("time", json_decimal(result.time));
  } else if (const auto& least = result.clearance) {
    document.add("clearance", JsonWriter::object()
                                  .add("distance", json_number(least->distance))
                                  .add("between", json_strings({least->first, least->second}))
                                  .add("time", json_decimal(least->time))
                                  .text());
  }
  return document.text();
}
}  // namespace clearway
