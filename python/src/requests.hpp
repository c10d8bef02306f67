#pragma once
#include "clearway/export/export.hpp"
#include "clearway/export/view.hpp"
#include "clearway/scenes/servo_scene.hpp"
#include "python/src/types.hpp"

// What the bindings of one robot and of several arms share.
namespace clearway::python {
template <>
inline constexpr auto kBinding<ViewResult> = record("ViewResult", field("status", &ViewResult::status),
                                                    field("message", &ViewResult::message),
                                                    field("warnings", &ViewResult::warnings),
                                                    field("html", &ViewResult::html));

using Goals = std::vector<Goal>;
using Names = std::vector<std::string>;
using Path = std::filesystem::path;
using Segments = std::vector<Segment>;
using Task = std::vector<TaskStep>;
/// Values in the group's order, values by name, or the name of a state.
using Start = std::variant<std::string, JointValues, Config>;
/// JSON text and the folder of its relative paths, or no text and a file.
using SceneSource = std::pair<std::optional<std::string>, Path>;

/// A start in the group's order, and a planner that holds the other joints where the start has them, as a scene's does.
struct Begun {
  Planner planner;
  Config start;
};

inline Begun resolve(const Planner& planner, const Start& start) {
  if (const auto* q = std::get_if<Config>(&start)) return {planner, *q};
  const JointGroup& group = planner.group();
  const auto* state = std::get_if<std::string>(&start);
  const JointValues& values = state != nullptr ? group.state(*state) : std::get<JointValues>(start);
  const JointGroup holding = group.holding(values);
  const bool is_same = holding.options().held == group.options().held;
  return {is_same ? planner : Planner(CollisionModel(holding, planner.model())), holding.config(values)};
}

inline Names warnings_of(const Planner& planner) {
  Names all;
  const JointGroup& group = planner.group();
  for (const Names* some : {&group.robot().description().warnings, &group.warnings(), &planner.model().warnings()})
    all.insert(all.end(), some->begin(), some->end());
  return all;
}

inline Scene load(const SceneSource& source) {
  return source.first ? parse_scene(*source.first, source.second) : read_scene(source.second);
}

/// The scene may have no goal.
inline Scene load_with_any_goal(const SceneSource& source) {
  return source.first ? parse_servo_scene(*source.first, source.second) : read_servo_scene(source.second);
}

/// Returns what `work` gives, with `options.cancel` tied to Ctrl-C and to `cancel`.
template <class Options, class Work>
auto cancellable(py::handle cancel, Options& options, const Work& work) {
  decltype(work()) result;
  run_cancellable(cancel, [&](const std::stop_token& token) {
    options.cancel = token;
    result = work();
  });
  return result;
}

inline Scene load_with_options(const SceneSource& source, py::handle options) {
  Scene scene;
  {
    const Unlocked unlocked;
    scene = load(source);
  }
  update(scene.plan_options, options);
  return scene;
}

inline ExportFormat export_format(const std::string& name) {
  if (name == "csv") return ExportFormat::kCsv;
  if (name == "ros2") return ExportFormat::kRos2;
  if (name == "mcap") return ExportFormat::kMcap;
  throw InputError("the format must be 'csv', 'ros2' or 'mcap', not '" + name + "'");
}
}  // namespace clearway::python
