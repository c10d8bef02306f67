#pragma once
#include <optional>
#include <string>
#include <vector>

#include "clearway/planning/arms.hpp"
#include "clearway/planning/internal/cell_state.hpp"
#include "clearway/planning/internal/plain_steps.hpp"
#include "export/src/story.hpp"

namespace clearway::detail {
/// Adds to an arm's story what its moves ask for: their words, poses, paths and speeds. What it cannot place, it leaves
/// out.
class GuideWriter {
 public:
  /// Notes the story's steps and tools. The arm and the story must outlive it.
  GuideWriter(const Arm& arm, const World& world, ArmStory& story);

  /// For the task's next motion, which is the story's last shot. @param cell  As it begins.
  /// @param may_track  Whether it goes on past its last goal, as it does along with a moving body.
  void add_motion(const Motion& motion, CellState cell, bool may_track);
  /// For a plan that failed, which is the story's only shot.
  /// @param cell  With the joints as the step that failed begins, if they are known.
  void add_failure(const PlanResult& result, const CellState* cell);

 private:
  /// The pose of a link or body in the world, in the last shot, if it is there. The world's name is empty.
  [[nodiscard]] std::optional<Pose> pose_of(const std::string& name, const CellState& cell) const;
  [[nodiscard]] bool is_shown(const std::string& name) const;
  /// Notes the body that the arm moves along with on its way to a goal, if any.
  void track(const Goal& goal);
  void add_targets(const Goal& goal, std::size_t step, const CellState* cell);
  void add_path(const PathGoal& goal, std::optional<double> progress);
  void add_speed(SpeedGuide guide, const std::optional<Obstacle>& tracked);
  void add_speeds(const Goal& goal, const Stretch& move, const std::optional<FollowTimes>& follow_times);

  const Arm& arm_;
  ArmStory& story_;
  PlainSteps plain_;
  std::size_t next_ = 0;  ///< The plain step from which to look for the next move.
  std::optional<Obstacle> tracked_;
};
}  // namespace clearway::detail
