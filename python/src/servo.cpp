// Binds the servo.
#include <mutex>

#include "python/src/requests.hpp"

namespace clearway::python {
namespace {
/// Python's threads may all call `step`.
struct SharedServo {
  SharedServo(const CollisionModel& model, const World& world, const Config& start, const ServoOptions& options)
      : servo(model, world, start, options) {}

  Servo servo;
  std::mutex stepping;
};
using Shared = std::shared_ptr<SharedServo>;

/// A step that owns its names.
struct Step {
  explicit Step(const ServoStep& step)
      : time(step.point.time),
        positions(step.point.positions),
        velocities(step.point.velocities),
        accelerations(step.point.accelerations),
        status(step.status),
        cause(step.cause),
        at_rest(step.at_rest),
        is_proved(step.is_proved),
        inside_margin(step.inside_margin) {
    for (const std::string_view name : step.names) {
      if (!name.empty()) names.emplace_back(name);
    }
  }

  double time;
  Config positions;
  Config velocities;
  Config accelerations;
  ServoStatus status;
  ServoCause cause;
  std::vector<std::string> names;
  bool at_rest;
  bool is_proved;
  bool inside_margin;
};
}  // namespace

// clang-format off
template <> inline constexpr const char* kEnumClass<ServoStatus> = "ServoStatus";
template <> inline constexpr const char* kEnumClass<ServoCause> = "ServoCause";
template <> inline constexpr auto kBinding<SharedServo> = native("Servo");
template <> inline constexpr auto kBinding<JointTarget> = record("JointTarget", field("q", &JointTarget::q));
template <> inline constexpr auto kBinding<PoseTarget> = record("PoseTarget",
    field("link", &PoseTarget::link), field("pose", &PoseTarget::X_WL));
template <> inline constexpr auto kBinding<TwistTarget> = record("TwistTarget",
    field("link", &TwistTarget::link), field("linear", &TwistTarget::linear), field("angular", &TwistTarget::angular));
template <> inline constexpr auto kBinding<StopTarget> = record("StopTarget");
template <> inline constexpr auto kBinding<ServoOptions> = keywords(
    field("rate", &ServoOptions::rate), field("timeout", &ServoOptions::timeout),
    field("clearance", &ServoOptions::clearance), field("anticipate", &ServoOptions::anticipate),
    field("seed", &ServoOptions::seed), ConstraintsField{}, field("start_velocity", &ServoOptions::start_velocity),
    field("start_acceleration", &ServoOptions::start_acceleration));
template <> inline constexpr auto kBinding<Step> = record("ServoStep",
    field("time", &Step::time), field("positions", &Step::positions), field("velocities", &Step::velocities),
    field("accelerations", &Step::accelerations), field("status", &Step::status), field("cause", &Step::cause),
    field("names", &Step::names), field("at_rest", &Step::at_rest), field("is_proved", &Step::is_proved),
    field("inside_margin", &Step::inside_margin));
// clang-format on

namespace {
Detours detours_of(const std::string& name) {
  if (name == "background") return Detours::kBackground;
  if (name == "in_step") return Detours::kInStep;
  if (name == "off") return Detours::kOff;
  throw InputError("detours must be 'background', 'in_step' or 'off', not '" + name + "'");
}

py::object make_servo(const CollisionModel& model, const World& world, const Config& start, ServoOptions options,
                      const std::string& detours) {
  options.detours = detours_of(detours);
  Shared made;
  {
    const Unlocked unlocked;
    made = std::make_shared<SharedServo>(model, world, start, options);
  }
  return wrap(made, kBinding<SharedServo>.name);
}

/// A value that is not valid is a reason to stop. Only a wrong type raises.
ServoTarget read_target(py::handle target) {
  try {
    return read<ServoTarget>(target, "target");
  } catch (const InputError&) {
    return JointTarget{};
  }
}
}  // namespace

void bind_servo(py::module_& module) {
  define(module, "make_servo(model, world, start, options, detours)",
         [](const CollisionModel& model, const World& world, const Config& start, const ServoOptions& options,
            const std::string& detours) { return make_servo(model, world, start, options, detours); });
  define(module, "scene_servo(scene, options, detours)",
         [](const SceneSource& source, py::handle given, const std::string& detours) {
           const Scene scene = load_with_any_goal(source);
           const SceneSetup setup = SceneRunner().set_up(scene);
           ServoOptions options = servo_options(scene, setup.planner.group());
           update(options, given);
           return std::pair(make_servo(setup.planner.model(), setup.world, setup.start, options, detours),
                            setup.warnings);
         });
  define(module, "servo_group(servo)", [](const Shared& self) { return self->servo.group(); });
  define(module, "servo_period(servo)", [](const Shared& self) { return self->servo.period(); });
  define(module, "servo_step(servo, target)", [](const Shared& self, py::handle given) {
    const ServoTarget target = read_target(given);
    const Unlocked unlocked;
    const std::scoped_lock lock(self->stepping);
    return Step(self->servo.step(target));
  });
  define(module, "servo_last(servo)", [](const Shared& self) {
    const Unlocked unlocked;
    const std::scoped_lock lock(self->stepping);
    return Step(self->servo.last());
  });
  define(module, "servo_set_world(servo, world)", [](const Shared& self, const World& world) {
    const Unlocked unlocked;
    self->servo.set_world(world);
  });
}
}  // namespace clearway::python
