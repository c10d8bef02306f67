#pragma once
#include <vector>

#include "clearway/collision/collision_model.hpp"
#include "clearway/collision/world.hpp"
#include "clearway/planning/request.hpp"
#include "clearway/planning/result.hpp"

namespace clearway {
/// Plans for one group. Making it prepares the robot, which takes milliseconds: keep it, and use it with any world.
/// Immutable: any number of threads may share it.
///
/// A malformed request throws InputError. One that the world defeats returns a result that says why.
class Planner {
 public:
  explicit Planner(JointGroup group);
  /// Ready sooner if the robot has large meshes, but the first plans that pass near them then finish preparing them.
  explicit Planner(CollisionModel model) : model_(std::move(model)) {}

  [[nodiscard]] const CollisionModel& model() const { return model_; }
  [[nodiscard]] const JointGroup& group() const { return model_.group(); }

  /// A trajectory from `start` to rest at `goal`, proved free and inside every limit at every instant.
  /// A start inside the margin, or with an attached body that rests on an obstacle, may move away: see
  /// docs/contacts.md.
  [[nodiscard]] PlanResult plan(const World& world, ConfigView start, const Goal& goal,
                                const PlanOptions& options = {}) const;
  /// As above, to any one of `goals`.
  [[nodiscard]] PlanResult plan(const World& world, ConfigView start, const std::vector<Goal>& goals,
                                const PlanOptions& options = {}) const;

  /// Segments that carry out all the steps in order, under the same proof. `options` apply to the whole.
  [[nodiscard]] PlanResult plan_task(const World& world, ConfigView start, const std::vector<TaskStep>& task,
                                     const PlanOptions& options = {}) const;

  /// Times and proves a path of straight motions from any source, from rest to rest.
  [[nodiscard]] PlanResult retime(const World& world, const std::vector<Config>& path,
                                  const RetimeOptions& options = {}) const;

  /// Configurations that reach any one of `goals`. Uses the options' `seed`, `timeout`, `constraints` and `cancel`.
  [[nodiscard]] IkResult solve_ik(const World& world, ConfigView start, const std::vector<Goal>& goals,
                                  const PlanOptions& options = {}) const;

  /// Proves or refutes that a trajectory from any source is free and inside every limit at every instant.
  /// It must have the group's joints, in any order.
  [[nodiscard]] CheckResult check(const World& world, const Trajectory& trajectory,
                                  const CheckOptions& options = {}) const;
  /// As above, and also that it begins at `start` at time 0 and ends at rest at one of `goals`, by a line or a path if
  /// that asks for one.
  [[nodiscard]] CheckResult check(const World& world, const Trajectory& trajectory, ConfigView start,
                                  const std::vector<Goal>& goals, const CheckOptions& options = {}) const;
  /// As above, for a motion whose one arrival says which path it follows, and when.
  [[nodiscard]] CheckResult check(const World& world, const Motion& motion, ConfigView start,
                                  const std::vector<Goal>& goals, const CheckOptions& options = {}) const;
  /// As above, for the segments of a task.
  [[nodiscard]] CheckResult check_task(const World& world, const std::vector<Segment>& segments, ConfigView start,
                                       const std::vector<TaskStep>& task, const CheckOptions& options = {}) const;

 private:
  CollisionModel model_;
};
}  // namespace clearway
