#pragma once
#include <optional>
#include <string>
#include <vector>

#include "clearway/planning/internal/cell_state.hpp"
#include "clearway/planning/internal/plain_steps.hpp"
#include "export/src/story.hpp"

namespace clearway::detail {
/// Adds to a story what the scene's moves ask for: their poses, paths and speeds. What it cannot place, it leaves out.
class GuideWriter {
 public:
  /// Notes the story's tools. The scene and the story must outlive it.
  GuideWriter(const Scene& scene, const World& world, const Robot& robot, Story& story);

  /// For the task's next motion, which is the story's last shot. @param cell  As it begins.
  void add_motion(const Motion& motion, CellState cell);
  /// For a plan that failed, which is the story's only shot.
  /// @param cell  With the joints as the step that failed begins, if they are known.
  void add_failure(const PlanResult& result, const CellState* cell);

 private:
  /// The pose of a link or body in the world, in the last shot, if it is there. The world's name is empty.
  [[nodiscard]] std::optional<Pose> pose_of(const std::string& name, const CellState& cell) const;
  [[nodiscard]] bool is_shown(const std::string& name) const;
  void add_targets(const Goal& goal, std::size_t step, const CellState* cell);
  void add_path(const PathGoal& goal, std::optional<double> progress);
  void add_speed(SpeedGuide guide);
  void add_speeds(const Goal& goal, const Stretch& move, const std::optional<FollowTimes>& follow_times);

  const Scene& scene_;
  Story& story_;
  PlainSteps plain_;
  std::size_t next_ = 0;  ///< The plain step from which to look for the next move.
};
}  // namespace clearway::detail
