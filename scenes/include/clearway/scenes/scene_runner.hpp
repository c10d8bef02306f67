#pragma once
#include <memory>

#include "clearway/planning/planner.hpp"
#include "clearway/scenes/results.hpp"
#include "clearway/scenes/scene.hpp"

namespace clearway {
namespace detail {
class RobotCache;
}

/// What a scene describes, for use with the rest of the library.
struct SceneSetup {
  Planner planner;
  World world;
  Config start;
  std::vector<std::string> warnings;
};

/// What a scene of arms describes: the arguments of `plan_arms` and `check_arms`. An arm's goal is a task of one move.
struct SceneArmsSetup {
  World world{};
  std::vector<Arm> arms{};
  ArmsOptions options{};
  std::vector<std::string> warnings{};
  double load_us = 0;  ///< Reading and preparing the robots.
};

/// Answers scenes. It keeps the last few robots that it read and prepared, and nothing else, so only the first scene
/// with a given robot, group, limits and held values pays for loading. It does not notice later edits to a robot's
/// files: make a new runner for that. Copies share the robots, and any number of threads may use one runner.
///
/// A malformed scene throws InputError with its source and key. One that has no answer returns a result that says why.
class SceneRunner {
 public:
  SceneRunner();

  [[nodiscard]] SceneSetup set_up(const Scene& scene) const;

  /// Plans the scene's goal or task with its `plan_options`. The times in the result's `stats` include preparing the
  /// obstacles.
  [[nodiscard]] ScenePlanResult plan(const Scene& scene) const;
  /// Collision-free configurations that reach the scene's goal, which must be a pose or a list that holds one.
  [[nodiscard]] SceneIkResult solve_ik(const Scene& scene) const;
  /// Proves or refutes that motions go from the scene's start to its goal or through its task, free and inside every
  /// limit. `mass_error` is as in `CheckOptions`, with the scene's seed. This and `retime` keep to its timeout.
  [[nodiscard]] SceneCheckResult check(const Scene& scene, const std::vector<Segment>& segments,
                                       std::optional<double> mass_error = {}) const;
  [[nodiscard]] SceneCheckResult check(const Scene& scene, const Trajectory& trajectory,
                                       std::optional<double> mass_error = {}) const {
    return check(scene, std::vector<Segment>{Motion{trajectory}}, mass_error);
  }
  /// Times and proves a path in the scene's world, under its limits and constraints. Its start and goal are not used,
  /// but for a warning if the path begins elsewhere. `tolerance` is as in `RetimeOptions`.
  [[nodiscard]] ScenePlanResult retime(const Scene& scene, const NamedPath& path,
                                       double tolerance = RetimeOptions().tolerance) const;

  // The calls above refuse a scene that has `arms`, and these refuse any other.
  [[nodiscard]] SceneArmsSetup set_up_arms(const Scene& scene) const;
  /// As above, with the segments of each arm that is named in `given`. @throws InputError if that leaves one with none.
  [[nodiscard]] SceneArmsSetup set_up_arms(const Scene& scene, const std::vector<ArmSegments>& given) const;
  /// Plans the arms that have no segments, so that all run at once.
  [[nodiscard]] SceneArmsResult plan_arms(const Scene& scene) const;
  /// Proves or refutes the arms' segments, at the scene's `begins` and for its `skew`.
  [[nodiscard]] SceneArmsCheckResult check_arms(const Scene& scene, const std::vector<ArmSegments>& given) const;

 private:
  std::shared_ptr<detail::RobotCache> robots_;
};
}  // namespace clearway
