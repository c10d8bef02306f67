#pragma once
#include <memory>
#include <string>
#include <vector>

#include "clearway/collision/collision_model.hpp"
#include "clearway/collision/world.hpp"
#include "clearway/core/internal/deadline.hpp"
#include "clearway/planning/task.hpp"

namespace clearway::detail {
/// The robot and its world at one moment of a task. It checks no collisions.
/// A value. Copies share a cache of immutable models, and so belong to one thread.
class CellState {
 public:
  /// `world` must outlive it and its copies. Its rules may name bodies that `task` adds.
  CellState(const CollisionModel& model, const World& world, Config start, const std::vector<TaskStep>& task = {});

  /// The task's own, as it began.
  [[nodiscard]] const JointGroup& group() const { return models_->front().group(); }
  [[nodiscard]] const World& world() const { return *world_; }
  /// Every movable joint that mimics none.
  [[nodiscard]] JointValues joints() const;
  /// The joints outside the task's group that have been set.
  [[nodiscard]] const JointValues& set_joints() const { return set_; }
  [[nodiscard]] Config config(const std::vector<std::string>& joint_names) const;
  [[nodiscard]] Pose link_pose(const std::string& link) const;
  /// The grasps that have been let go since the gripper last took a part.
  [[nodiscard]] const std::vector<AttachStep>& released() const { return released_; }

  /// These joints, with the limits of the task's group, and the others held where they now are.
  [[nodiscard]] CollisionModel model(const std::vector<std::string>& joint_names) const;
  /// That model in this world. @throws Interrupted
  [[nodiscard]] std::shared_ptr<const PreparedWorld> prepare(const CollisionModel& model,
                                                             const Deadline& deadline) const;
  /// Whether a link, an obstacle or an attached body has that name.
  [[nodiscard]] bool has(const std::string& name) const;
  /// The joints that a plain step moves: for an event other than a set, the task's. @throws InputError if it may not
  /// move them.
  [[nodiscard]] std::vector<std::string> joints_of(const TaskStep& step) const;

  void move_to(const std::vector<std::string>& joint_names, const Config& q);
  /// Makes every obstacle stand still as it is at a time.
  void freeze(double time) { edit() = world_->at(time); }
  /// Gives the obstacles that have the names of `parts` those parts. Bodies keep their ids.
  void replace(std::vector<Obstacle> parts);
  /// Returns the pose for its event. @throws InputError if the action makes no sense here.
  Pose apply(const Event::Action& action);

  /// Seconds since the task began. A search has none, and so leaves out the obstacles that move or grow.
  std::optional<double> clock;

 private:
  Pose attach(const AttachStep& step);
  Pose detach(const DetachStep& step);
  Pose add(const Obstacle& body);
  void remove(const std::string& name);
  /// A copy of the world, which becomes this state's.
  World& edit();
  /// The same without a body, and without the rules that name it.
  World& take_out(const std::string& name);
  /// Gives a body that has come in the rules that it has with all that is there.
  void restore_rules(const std::string& name, World& world) const;

  std::shared_ptr<std::vector<CollisionModel>> models_;  ///< The task's own is first.
  const World* first_world_;                             ///< It has all the rules.
  std::shared_ptr<const World> world_;
  /// For the task's group. Shared by the states that differ only in `q_`.
  std::shared_ptr<std::shared_ptr<const PreparedWorld>> prepared_;
  Config q_;
  JointValues set_;
  std::vector<AttachStep> released_;
};

/// Where a step of a task failed, for the viewer.
struct Snapshot {
  World world;
  JointValues joints;  ///< As the step begins.
};
}  // namespace clearway::detail
