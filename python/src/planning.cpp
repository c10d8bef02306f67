// Binds the planner, scenes, and the files that their results become.
#include "python/src/arms.hpp"
#include "python/src/requests.hpp"

namespace clearway::python {
namespace {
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
    return self.set_up(load_with_any_goal(source));
  });
  define(m, "scene_plan(runner, scene, options, cancel)",
         [](const SceneRunner& self, const SceneSource& source, py::handle options, py::handle cancel) {
           Scene scene = load_with_options(source, options);
           if (!scene.arms.empty())
             return write_arms(cancellable(cancel, scene.plan_options, [&] { return self.plan_arms(scene); }));
           return write(cancellable(cancel, scene.plan_options, [&] { return self.plan(scene); }));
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
  bind_arms(module);
}
}  // namespace clearway::python
