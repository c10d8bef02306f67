#pragma once
#include <map>
#include <optional>
#include <vector>

#include "clearway/kinematics/internal/ik_stream.hpp"
#include "planning/src/search/motion_validator.hpp"
#include "planning/src/search/move_cost.hpp"

namespace clearway::detail {
/// Turns a move's goals into configurations at which a motion may end: free, inside the limits and within the
/// constraints.
class GoalSampler {
 public:
  struct End {
    Config q;
    std::size_t goal;  ///< Which of the move's goals it reaches.
    double cost;       ///< As in `MoveCost`, and more if the arm is needlessly near an obstacle.
  };

  /// The validator and the goals must outlive it. Those that ask for a line or a path count as their last poses.
  /// @param chosen  Places among the goals.
  /// @param seed    Of the guesses for IK. With one seed, nearby goals have nearby ends.
  GoalSampler(MotionValidator& validator, const std::vector<ResolvedGoal>& goals,
              const std::vector<std::size_t>& chosen, const JointValues& posture, std::uint64_t seed);
  /// One end, which is known to be fit, and no other.
  GoalSampler(MotionValidator& validator, const End& end);

  /// Looks for ends until it has some and has done `rounds` rounds of IK, or says why there are none. It
  /// gives up before `max_rounds` or the deadline only once looking on is hopeless.
  [[nodiscard]] std::optional<Failure> find_first(int rounds, int max_rounds);
  /// For sifting many goals: stops at the first round that has an end, and measures nothing if none has.
  [[nodiscard]] Status find_any(int max_rounds);
  /// Does one more round of looking. New ends go last.
  void find_more();
  /// Whether a pose has no free solution yet, but keeps having new ones.
  [[nodiscard]] bool is_hopeful() const;
  [[nodiscard]] const std::vector<End>& ends() const { return ends_; }
  /// Whether an end may be swapped for one with a continuous joint a whole turn away.
  [[nodiscard]] bool can_wind() const { return can_wind_; }
  [[nodiscard]] const MoveCost& cost() const { return cost_; }

 private:
  struct PoseSource {
    std::size_t goal;
    const std::vector<ResolvedPose>* poses;
    ToolChain tool;  ///< This and the stream are for the first pose.
    IkStream stream;
    std::vector<Eigen::Index> spare{};  ///< The joints that move none of the poses' links.
    std::size_t reached = 0;            ///< The most poses that any configuration has reached at once.
    Path blocked{};                     ///< Some distinct solutions that collide. The first is nearest the start.
    int collisions = 0;
    int idle_rounds = 0;  ///< Since the last new solution.
    bool is_hopeless = false;
  };

  void add_joint_goal(Config q, std::size_t goal);
  void add_solutions(PoseSource& source);
  void reach_other_poses(PoseSource& source);
  void note_blocked(PoseSource& source, const Config& q);
  [[nodiscard]] bool is_plainly_blocked(const ResolvedPose& goal);
  [[nodiscard]] bool is_free(const Config& q);
  [[nodiscard]] bool is_clear(const Config& q);
  bool add_if_free(const Config& q, std::size_t goal, const ToolChain* tool = nullptr);
  [[nodiscard]] double cost_of(const Config& q, const ToolChain* tool);
  void improve(End& end);
  [[nodiscard]] bool is_known(const Config& q) const;
  void add_other_winding();
  [[nodiscard]] Failure explain();
  [[nodiscard]] Failure collision_at(const Config& q);
  [[nodiscard]] Failure explain(const PoseSource& source);

  MotionValidator& validator_;
  const MoveProblem& problem_;
  const std::vector<ResolvedGoal>& goals_;
  MoveCost cost_;
  ContactTable arm_table_;
  std::size_t count_;
  bool can_wind_ = false;
  std::vector<End> ends_;
  std::vector<PoseSource> poses_;
  std::vector<std::pair<std::size_t, Config>> blocked_;  ///< Joint goals that collide.
  std::map<std::size_t, Failure> unfit_;                 ///< Goals that are past a limit, or break a constraint.
  std::vector<Config> solutions_;
};
}  // namespace clearway::detail
