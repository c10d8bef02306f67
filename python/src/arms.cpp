// Binds independent arms. In Python their results are kinds of `PlanResult` and `CheckResult`, and name the arms.
#include "python/src/arms.hpp"

#include "python/src/requests.hpp"

namespace clearway::python {
namespace {
struct GivenArm {
  std::string name;
  Planner planner;
  Start start;
  Task task;
  std::optional<World> own;
  std::vector<std::variant<TiltConstraint, SpeedLimit>> constraints;
  JointValues posture;
  double begins;
  Segments segments;
};

struct ArmPlan : ScenePlanResult {
  double begins = 0;
};

struct ArmsPlan : ScenePlanResult {
  double skew = 0;
  std::optional<std::string> failed_arm{};
  std::vector<ArmPlan> arms{};
};

struct ArmsCheck : SceneCheckResult {
  double skew = 0;
  std::optional<std::string> arm{};
  std::vector<SceneCheckResult> arms{};
};

/// A record with the fields of `Base`, and more.
template <class Base, class... Fields>
constexpr auto extended(const char* name, Fields... more) {
  return std::apply([&](auto... fields) { return record(name, fields..., more...); }, kBinding<Base>.fields);
}
}  // namespace

// clang-format off
template <> inline constexpr auto kBinding<GivenArm> = record("Arm",
    field("name", &GivenArm::name), field("planner", &GivenArm::planner), field("start", &GivenArm::start),
    field("task", &GivenArm::task), field("own", &GivenArm::own), field("constraints", &GivenArm::constraints),
    field("posture", &GivenArm::posture), field("begins", &GivenArm::begins), field("segments", &GivenArm::segments));
template <> inline constexpr auto kBinding<ArmsOptions> = keywords(
    field("skew", &ArmsOptions::skew), field("planner", &ArmsOptions::planner), field("seed", &ArmsOptions::seed),
    field("timeout", &ArmsOptions::timeout), field("refine", &ArmsOptions::refine),
    field("clearance", &ArmsOptions::clearance));
template <> inline constexpr auto kBinding<ArmPlan> = extended<ScenePlanResult>("ArmResult",
    field("begins", &ArmPlan::begins));
template <> inline constexpr auto kBinding<ArmsPlan> = extended<ScenePlanResult>("ArmsResult",
    field("skew", &ArmsPlan::skew), field("failed_arm", &ArmsPlan::failed_arm), field("arms", &ArmsPlan::arms));
template <> inline constexpr auto kBinding<ArmsCheck> = extended<SceneCheckResult>("ArmsCheckResult",
    field("skew", &ArmsCheck::skew), field("arm", &ArmsCheck::arm), field("arms", &ArmsCheck::arms));
// clang-format on

namespace {
/// Each arm's name and segments, and by name the times that they were planned to begin at.
using GivenSegments = std::pair<std::vector<std::pair<std::string, Segments>>, std::map<std::string, double>>;

std::vector<ArmSegments> segments_of(const GivenSegments& given) {
  std::vector<ArmSegments> arms;
  for (const auto& [name, segments] : given.first) {
    arms.push_back({name, segments});
    if (given.second.contains(name)) arms.back().begins = given.second.at(name);
  }
  return arms;
}

Arm arm_of(const GivenArm& given) {
  try {
    const Begun at = resolve(given.planner, given.start);
    Arm arm{given.name, at.planner, at.start, given.task, given.own.value_or(World())};
    for (const auto& one : given.constraints) {
      if (const auto* tilt = std::get_if<TiltConstraint>(&one)) arm.constraints.push_back(*tilt);
      if (const auto* limit = std::get_if<SpeedLimit>(&one)) arm.speed_limits.push_back(*limit);
    }
    arm.posture = given.posture;
    arm.begins = given.begins;
    arm.segments = given.segments;
    return arm;
  } catch (const InputError& error) {
    throw InputError("arm '" + given.name + "'", error.what());
  }
}

/// What `work`, which is `plan_arms` or `check_arms`, gives, with the arms' names and warnings.
template <class Result, class Work>
Result answer(const Work& work, const World& world, const std::vector<GivenArm>& given, ArmsOptions& options,
              py::handle cancel) {
  const auto run = [&] {
    std::vector<Arm> arms;
    arms.reserve(given.size());
    for (const GivenArm& one : given) arms.push_back(arm_of(one));
    return work(world, arms, options);
  };
  Result result{cancellable(cancel, options, run)};
  result.skew = options.skew;
  for (const GivenArm& arm : given) {
    result.arm_names.push_back(arm.name);
    for (const std::string& warning : warnings_of(arm.planner))
      result.warnings.push_back("arm '" + arm.name + "': " + warning);
  }
  return result;
}

ArmsPlan in_python(const SceneArmsResult& result) {
  ArmsPlan plan{{{.status = result.status, .message = result.message, .stats = result.stats, .failure = result.failure},
                 result.name,
                 result.warnings},
                result.skew};
  if (result.failure) plan.failed_step = result.failure->step;
  if (result.failed_arm) plan.failed_arm = result.arm_names.at(*result.failed_arm);
  for (std::size_t i = 0; i < result.arms.size(); ++i)
    plan.arms.push_back({{result.arms[i], result.arm_names.at(i)}, result.begins.at(i)});
  return plan;
}

ArmsCheck in_python(const SceneArmsCheckResult& result) {
  ArmsCheck check{{static_cast<const CheckResult&>(result), result.name, result.warnings}, result.skew};
  if (result.arm) check.arm = result.arm_names.at(*result.arm);
  for (std::size_t i = 0; i < result.arms.size(); ++i) check.arms.push_back({result.arms[i], result.arm_names.at(i)});
  return check;
}

/// Adds the name that the whole refers to after those of the arms, and returns its index.
std::optional<std::size_t> refer_to(const std::optional<std::string>& name, Names& names) {
  if (!name) return std::nullopt;
  names.push_back(*name);
  return names.size() - 1;
}

std::string json_of(const ArmsPlan& plan) {
  SceneArmsResult result{{.status = plan.status, .message = plan.message, .failure = plan.failure, .stats = plan.stats},
                         plan.name,
                         plan.warnings,
                         plan.skew};
  for (const ArmPlan& arm : plan.arms) {
    result.arms.push_back(static_cast<const PlanResult&>(arm));
    result.arm_names.push_back(arm.name);
    result.begins.push_back(arm.begins);
  }
  result.failed_arm = refer_to(plan.failed_arm, result.arm_names);
  return to_json(result, JsonLayout::kOneLine);
}

std::string json_of(const ArmsCheck& check) {
  SceneArmsCheckResult result{{static_cast<const CheckResult&>(check)}, check.name, check.warnings, check.skew};
  for (const SceneCheckResult& arm : check.arms) {
    result.arms.push_back(static_cast<const CheckResult&>(arm));
    result.arm_names.push_back(arm.name);
  }
  result.arm = refer_to(check.arm, result.arm_names);
  return to_json(result, JsonLayout::kOneLine);
}
}  // namespace

py::object write_arms(const SceneArmsResult& result) { return write(in_python(result)); }

void bind_arms(py::module_& module) {
  define(module, "plan_arms(world, arms, options, cancel)",
         [](const World& world, const std::vector<GivenArm>& arms, ArmsOptions options, py::handle cancel) {
           auto result = answer<SceneArmsResult>(plan_arms, world, arms, options, cancel);
           for (const GivenArm& arm : arms) result.begins.push_back(arm.begins);
           return in_python(result);
         });
  define(module, "check_arms(world, arms, options, cancel)",
         [](const World& world, const std::vector<GivenArm>& arms, ArmsOptions options, py::handle cancel) {
           return in_python(answer<SceneArmsCheckResult>(check_arms, world, arms, options, cancel));
         });
  define(module, "scene_plan_arms(runner, scene, options, cancel)",
         [](const SceneRunner& self, const SceneSource& source, py::handle options, py::handle cancel) {
           Scene scene = load_with_options(source, options);
           return in_python(cancellable(cancel, scene.plan_options, [&] { return self.plan_arms(scene); }));
         });
  define(module, "scene_check_arms(runner, scene, motions, options, cancel)",
         [](const SceneRunner& self, const SceneSource& source, const GivenSegments& given, py::handle options,
            py::handle cancel) {
           Scene scene = load_with_options(source, options);
           return in_python(
               cancellable(cancel, scene.plan_options, [&] { return self.check_arms(scene, segments_of(given)); }));
         });
  define(module, "read_arm_segments(file)", [](const Path& file) {
    GivenSegments::first_type arms;
    for (const ArmSegments& arm : read_arm_segments(file)) arms.emplace_back(arm.name, arm.segments);
    return arms;
  });
  define(module, "arms_to_json(result)", [](const std::variant<ArmsPlan, ArmsCheck>& result) {
    return std::visit([](const auto& one) { return json_of(one); }, result);
  });
  define(module, "view_arms(scene, motions)", [](const SceneSource& source, const GivenSegments& given) {
    Scene scene = load_with_options(source, py::dict());
    return cancellable(py::none(), scene.plan_options, [&] { return view(scene, segments_of(given)); });
  });
  define(module, "export_arm(motions, arm, format, rate, motion, scene, stamp)",
         [](const GivenSegments& given, const std::string& arm, const std::string& format, std::optional<double> rate,
            std::optional<std::size_t> motion, const std::optional<SceneSource>& source, std::optional<double> stamp) {
           ExportResult result;
           {
             const Unlocked unlocked;
             ExportOptions options{.rate = rate, .motion = motion, .stamp = stamp};
             if (source) options.scene = load(*source);
             result = export_arm(segments_of(given), arm, export_format(format), options);
           }
           return std::pair(py::bytes(result.bytes), result.warnings);
         });
}
}  // namespace clearway::python
