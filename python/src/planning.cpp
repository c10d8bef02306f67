// Binds the planner, scenes, and the files that their results become.
#include <algorithm>

#include "clearway/export/export.hpp"
#include "clearway/export/view.hpp"
#include "python/src/types.hpp"

namespace clearway::python {
template <>
inline constexpr auto kBinding<ViewResult> = record("ViewResult", field("status", &ViewResult::status),
                                                    field("message", &ViewResult::message),
                                                    field("warnings", &ViewResult::warnings),
                                                    field("html", &ViewResult::html));

namespace {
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

Begun resolve(const Planner& planner, const Start& start) {
  if (const auto* q = std::get_if<Config>(&start)) return {planner, *q};
  const JointGroup& group = planner.group();
  const auto* state = std::get_if<std::string>(&start);
  const JointValues& values = state != nullptr ? group.state(*state) : std::get<JointValues>(start);
  const JointGroup holding = group.holding(values);
  const bool is_same = holding.options().held == group.options().held;
  return {is_same ? planner : Planner(CollisionModel(holding, planner.model())), holding.config(values)};
}

Names warnings_of(const Planner& planner) {
  Names all;
  const JointGroup& group = planner.group();
  for (const Names* some : {&group.robot().description().warnings, &group.warnings(), &planner.model().warnings()})
    all.insert(all.end(), some->begin(), some->end());
  return all;
}

Scene load(const SceneSource& source) {
  return source.first ? parse_scene(*source.first, source.second) : read_scene(source.second);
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

Scene load_with_options(const SceneSource& source, py::handle options) {
  Scene scene;
  {
    const Unlocked unlocked;
    scene = load(source);
  }
  update(scene.plan_options, options);
  return scene;
}

void bind_planner(py::module_& m) {
  define(m, "planner_names()", [] { return planner_names(); });
  define(m, "make_planner(group)", [](const std::variant<JointGroup, CollisionModel>& given) {
    const Unlocked unlocked;
    return std::visit([](const auto& one) { return Planner(one); }, given);
  });
  define(m, "planner_model(planner)", [](const Planner& self) { return self.model(); });
  define(m, "plan(planner, world, start, goal, options, cancel)",
         [](const Planner& self, const World& world, const Start& start, const Goals& goals, PlanOptions options,
            py::handle cancel) {
           const auto work = [&] {
             const Begun at = resolve(self, start);
             return at.planner.plan(world, at.start, goals, options);
           };
           return ScenePlanResult{cancellable(cancel, options, work), "", warnings_of(self), goals.size() > 1};
         });
  define(m, "plan_task(planner, world, start, task, options, cancel)",
         [](const Planner& self, const World& world, const Start& start, const Task& task, PlanOptions options,
            py::handle cancel) {
           const auto work = [&] {
             const Begun at = resolve(self, start);
             return at.planner.plan_task(world, at.start, task, options);
           };
           return ScenePlanResult{cancellable(cancel, options, work), "", warnings_of(self)};
         });
  define(m, "solve_ik(planner, world, start, goal, options, cancel)",
         [](const Planner& self, const World& world, const Start& start, const Goals& goals, PlanOptions options,
            py::handle cancel) {
           const auto work = [&] {
             const Begun at = resolve(self, start);
             return at.planner.solve_ik(world, at.start, goals, options);
           };
           return SceneIkResult{cancellable(cancel, options, work), "", warnings_of(self), self.group().joint_names()};
         });
  define(m, "retime(planner, world, path, options, cancel)",
         [](const Planner& self, const World& world, const std::vector<Config>& path, RetimeOptions options,
            py::handle cancel) {
           const auto work = [&] { return self.retime(world, path, options); };
           return ScenePlanResult{cancellable(cancel, options, work), "", warnings_of(self)};
         });
  define(m, "check(planner, world, trajectory, start, goal, options, cancel)",
         [](const Planner& self, const World& world, const std::variant<Trajectory, Motion>& given,
            const std::optional<Start>& start, const std::optional<Goals>& goals, CheckOptions options,
            py::handle cancel) {
           if (start.has_value() != goals.has_value()) throw InputError("give both a start and a goal, or neither");
           const Motion motion = std::visit([](const auto& one) { return Motion{one}; }, given);
           const auto work = [&] {
             if (!start || !goals) return self.check(world, motion.trajectory, options);
             const Begun at = resolve(self, *start);
             return at.planner.check(world, motion, at.start, *goals, options);
           };
           return SceneCheckResult{cancellable(cancel, options, work), "", warnings_of(self)};
         });
  define(m, "check_task(planner, world, segments, start, task, options, cancel)",
         [](const Planner& self, const World& world, const Segments& segments, const Start& start, const Task& task,
            CheckOptions options, py::handle cancel) {
           const auto work = [&] {
             const Begun at = resolve(self, start);
             return at.planner.check_task(world, segments, at.start, task, options);
           };
           return SceneCheckResult{cancellable(cancel, options, work), "", warnings_of(self)};
         });
}

void bind_scenes(py::module_& m) {
  define(m, "make_runner()", [] { return SceneRunner(); });
  define(m, "scene_set_up(runner, scene)", [](const SceneRunner& self, const SceneSource& source) {
    const Unlocked unlocked;
    return self.set_up(load(source));
  });
  define(m, "scene_plan(runner, scene, options, cancel)",
         [](const SceneRunner& self, const SceneSource& source, py::handle options, py::handle cancel) {
           Scene scene = load_with_options(source, options);
           return cancellable(cancel, scene.plan_options, [&] { return self.plan(scene); });
         });
  define(m, "scene_solve_ik(runner, scene, options, cancel)",
         [](const SceneRunner& self, const SceneSource& source, py::handle options, py::handle cancel) {
           Scene scene = load_with_options(source, options);
           return cancellable(cancel, scene.plan_options, [&] { return self.solve_ik(scene); });
         });
  define(m, "scene_check(runner, scene, motion, mass_error, options, cancel)",
         [](const SceneRunner& self, const SceneSource& source, const Segments& segments,
            std::optional<double> mass_error, py::handle options, py::handle cancel) {
           Scene scene = load_with_options(source, options);
           return cancellable(cancel, scene.plan_options, [&] { return self.check(scene, segments, mass_error); });
         });
  define(m, "scene_retime(runner, scene, joint_names, path, tolerance, options, cancel)",
         [](const SceneRunner& self, const SceneSource& source, const Names& names, const std::vector<Config>& path,
            std::optional<double> tolerance, py::handle options, py::handle cancel) {
           Scene scene = load_with_options(source, options);
           return cancellable(cancel, scene.plan_options, [&] {
             return self.retime(scene, {names, path}, tolerance.value_or(RetimeOptions().tolerance));
           });
         });
}

ExportFormat export_format(const std::string& name) {
  if (name == "csv") return ExportFormat::kCsv;
  if (name == "ros2") return ExportFormat::kRos2;
  if (name == "mcap") return ExportFormat::kMcap;
  throw InputError("the format must be 'csv', 'ros2' or 'mcap', not '" + name + "'");
}

void bind_files(py::module_& m) {
  define(m, "read_segments(file)", [](const Path& file) { return read_segments(file); });
  define(m, "to_json(result)", [](const std::variant<ScenePlanResult, SceneIkResult, SceneCheckResult>& result) {
    return std::visit([](const auto& one) { return to_json(one, JsonLayout::kOneLine); }, result);
  });
  define(m, "timeline(segments)", [](const Segments& segments) {
    const Unlocked unlocked;
    return timeline(segments);
  });
  define(m, "export_motion(segments, format, rate, motion, scene, stamp)",
         [](const Segments& segments, const std::string& format, std::optional<double> rate,
            std::optional<std::size_t> motion, const std::optional<SceneSource>& source, std::optional<double> stamp) {
           ExportResult result;
           {
             const Unlocked unlocked;
             ExportOptions options{.rate = rate, .motion = motion, .stamp = stamp};
             if (source) options.scene = load(*source);
             result = export_motion(segments, export_format(format), options);
           }
           return std::pair(py::bytes(result.bytes), result.warnings);
         });
  define(m, "view(scene, motion)", [](const SceneSource& source, const std::optional<Segments>& segments) {
    Scene scene = load_with_options(source, py::dict());
    return cancellable(py::none(), scene.plan_options, [&] { return segments ? view(scene, *segments) : view(scene); });
  });
}
}  // namespace

void bind_planning(py::module_& module) {
  bind_planner(module);
  bind_scenes(module);
  bind_files(module);
}
}  // namespace clearway::python
