#pragma once
#include <memory>
#include <string>
#include <vector>

#include "clearway/planning/task.hpp"
#include "planning/src/proof/resting_contacts.hpp"

namespace clearway::detail {
/// The robot and its world at one moment of a task. A value. Copies share a cache, and so belong to one thread.
class Cell {
 public:
  /// @throws InputError if the start is malformed.
  Cell(const CollisionModel& model, World world, ConfigView start, const std::vector<TaskStep>& task = {});

  [[nodiscard]] const World& world() const { return world_; }
  /// Every movable joint that mimics none.
  [[nodiscard]] const JointValues& joints() const { return joints_; }
  [[nodiscard]] Config config(const std::vector<std::string>& joint_names) const;
  /// These joints, with the limits of the task's group, and the others held where they now are.
  [[nodiscard]] CollisionModel model(const std::vector<std::string>& joint_names) const;

  /// For moving these joints from here. It keeps the torque limits of the task's other joints too.
  /// If rests may stay, those that the joints cannot change are settled at once. The cell must outlive it.
  [[nodiscard]] std::unique_ptr<Problem> problem(const std::vector<std::string>& joint_names, std::uint64_t seed,
                                                 const std::vector<TiltConstraint>& constraints,
                                                 const RestRules& leaving) const;

  /// The joints that a step moves. @throws InputError if it may not move them.
  [[nodiscard]] std::vector<std::string> joints_of(const MoveStep& step) const;
  [[nodiscard]] std::vector<std::string> joints_of(const SetStep& step) const;

  void move_to(const std::vector<std::string>& joint_names, const Config& q);
  /// Checks no collisions. @throws InputError if the action makes no sense here.
  Event apply(std::size_t step, const Event::Action& action);

  /// The rests that a step may begin and end with, when it starts from here.
  [[nodiscard]] EndRules rules(const std::vector<TaskStep>& task, std::size_t step) const;

  /// Why the robot may not stand as it does just before a step, or after the last, if it may not.
  [[nodiscard]] std::optional<Failure> standing_failure(const std::vector<TaskStep>& task, std::size_t step,
                                                        const std::vector<TiltConstraint>& constraints) const;

 private:
  [[nodiscard]] RestRules rests_for(const std::vector<TaskStep>& task, std::size_t first, bool past_lines) const;
  [[nodiscard]] const JointGroup& group() const { return models_->front().group(); }
  [[nodiscard]] Pose link_pose(const std::string& link) const;
  Pose attach(const AttachStep& step);
  Pose detach(const DetachStep& step);
  void remove_keeping_allowed(const std::string& name);

  std::shared_ptr<std::vector<CollisionModel>> models_;  ///< The task's own is first.
  World world_;
  JointValues joints_;
  JointValues torque_limits_;  ///< They hold throughout the task.
  RestRules released_;         ///< Of grippers with the parts that they have let go.
};

/// What a step that is not a move does.
[[nodiscard]] Event::Action action_of(const TaskStep& step);
/// "step 2 (attach 'box')"
[[nodiscard]] std::string step_title(const std::vector<TaskStep>& task, std::size_t step);
/// The constraints of a whole request and of one move.
[[nodiscard]] std::vector<TiltConstraint> constraints_of(const MoveStep& step, std::vector<TiltConstraint> common);

/// Goes through a task's names. @throws InputError, which names the step, if one is malformed.
void require_valid(Cell cell, const std::vector<TaskStep>& task, const std::vector<TiltConstraint>& constraints);
/// @throws InputError if the start is moving, and the first step cannot take that up.
void require_can_begin(const Cell& cell, const TaskStep& first, const TrajectoryPoint& state);
/// Proves the sweep of a step that sets joints, or says what stops it.
[[nodiscard]] std::optional<Failure> sweep_failure(const Cell& cell, const std::vector<TaskStep>& task,
                                                   std::size_t step, const std::vector<TiltConstraint>& constraints);
}  // namespace clearway::detail
