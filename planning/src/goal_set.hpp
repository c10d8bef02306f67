#pragma once
#include <optional>
#include <vector>

#include "clearway/planning/request.hpp"
#include "kinematics/src/ik_stream.hpp"
#include "planning/src/budget.hpp"
#include "planning/src/problem.hpp"

namespace clearway::detail {
/// The joint values that a joint or named goal asks for. @throws InputError if it is malformed.
[[nodiscard]] Config joint_target(const JointGroup& group, const Goal& goal, const Config& start);

/// Joint values that differ by no more than this are the same, when a trajectory is compared with a start or a goal.
constexpr double kSamePosition = 1e-6;
/// What misses a goal and by how much, such as "joint 'a' 0.2", if a configuration does not reach it.
[[nodiscard]] std::optional<std::string> miss_of(const JointGroup& group, const Goal& goal, const Config& start,
                                                 const Config& q);

/// Turns a request's goals into configurations at which a motion may end: free, and inside the limits.
class GoalSet {
 public:
  struct End {
    Config q;
    std::size_t goal;  ///< Which of the request's goals it reaches.
    double cost;       ///< Lower is nearer the start.
  };

  /// @throws InputError if there is no goal, or one is malformed.
  GoalSet(Problem& problem, const std::vector<Goal>& goals);

  /// Looks for ends until it has some and has done `rounds` rounds of IK, or says why there are none.
  [[nodiscard]] std::optional<Failure> find_first(int rounds, const Budget& budget);
  /// Does one more round of looking. New ends go last.
  void find_more();
  [[nodiscard]] const std::vector<End>& ends() const { return ends_; }

 private:
  struct PoseSource {
    std::size_t goal;
    const PoseGoal* pose;
    IkStream stream;
    std::optional<Config> blocked;  ///< Of the solutions that collide, the nearest to the start.
  };

  void add_joint_goal(Config q, std::size_t goal);
  void add_solutions(PoseSource& source);
  bool add_if_free(const Config& q, std::size_t goal);
  [[nodiscard]] bool is_known(const Config& q) const;
  [[nodiscard]] double cost_of(const Config& q) const;
  void add_other_winding();
  [[nodiscard]] Failure explain() const;

  Problem& problem_;
  std::size_t count_;
  bool can_wind_ = false;
  std::vector<End> ends_;
  std::vector<PoseSource> poses_;
  std::vector<std::pair<std::size_t, Config>> blocked_;       ///< Joint goals that collide.
  std::vector<std::pair<std::size_t, std::string>> outside_;  ///< Joint goals that are past a limit.
  std::vector<Config> solutions_;
};
}  // namespace clearway::detail
