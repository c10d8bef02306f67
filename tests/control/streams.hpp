#pragma once
#include <gmock/gmock.h>

#include <set>

#include "clearway/control/servo.hpp"
#include "clearway/kinematics/forward.hpp"
#include "tests/planning/fixtures.hpp"

namespace clearway::test {
/// A servo, and all that it has said.
struct Stream {
  Stream(const Planner& of, World in, const Config& start, ServoOptions given = {})
      : planner(of),
        world(std::move(in)),
        options(repeatable(std::move(given))),
        servo(of.model(), world, start, options) {}

  static ServoOptions repeatable(ServoOptions options) {
    if (options.detours == Detours::kBackground) options.detours = Detours::kInStep;
    return options;
  }

  const ServoStep& step(const ServoTarget& target) {
    const ServoStep& made = servo.step(target);
    points.push_back(made.point);
    std::string words = std::string(to_string(made.status)) + " " + std::string(to_string(made.cause));
    for (const std::string_view name : made.names) words.append(name.empty() ? "" : " ").append(name);
    said.insert(latest = words);
    return made;
  }
  void hold(const ServoTarget& target, double seconds) {
    for (long i = std::lround(seconds / servo.period()); i > 0; --i) step(target);
  }
  [[nodiscard]] const Config& q() const { return points.back().positions; }
  [[nodiscard]] Pose tool() const { return link_pose(planner.group(), "tool", q()); }

  /// Stops the arm, and puts every set-point through the planner's proof, which shares no state with the servo.
  [[nodiscard]] testing::AssertionResult keeps_the_promise() {
    while (!servo.last().at_rest) step(StopTarget{});
    const CheckResult result =
        planner.check(world, Trajectory(planner.group().joint_names(), points),
                      {.constraints = options.constraints, .speed_limits = options.speed_limits});
    return result ? testing::AssertionSuccess() : testing::AssertionFailure() << result.message;
  }

  const Planner& planner;
  World world;
  ServoOptions options;
  Servo servo;
  std::vector<TrajectoryPoint> points{servo.last().point};
  std::set<std::string> said;  ///< Such as "turned collision tool wall".
  std::string latest;
};

inline const Planner& fast_puck() {
  static const Planner planner = planner_for(puck(), {.velocity = 1.0, .acceleration = 10.0, .jerk = 300.0});
  return planner;
}

/// A closed mesh, 6 m each way, that holds all of the puck.
inline World vault() { return World({{"vault", box_mesh({6, 6, 6})}}); }
}  // namespace clearway::test
