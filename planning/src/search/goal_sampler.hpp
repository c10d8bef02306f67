#pragma once
#include <map>
#include <optional>
#include <vector>

#include "clearway/kinematics/internal/ik_stream.hpp"
#include "planning/src/search/motion_validator.hpp"

namespace clearway::detail {
/// Turns a move's goals into configurations at which a motion may end: free, inside the limits and within the
/// constraints.
class GoalSampler {
 public:
  struct End {
    Config q;
    std::size_t goal;  ///< Which of the move's goals it reaches.
    double cost;       ///< Lower is nearer the start.
  };

  /// After so many rounds of IK, a pose whose every solution collides is given up.
  static constexpr int kMaxRounds = 20'000;

  /// The validator must outlive it. Goals that ask for a line count as poses.
  /// @param goals  Places among the problem's.
  GoalSampler(MotionValidator& validator, const std::vector<std::size_t>& goals);
  /// One end, which is known to be fit, and no other.
  GoalSampler(MotionValidator& validator, const End& end);

  /// Looks for ends until it has some and has done `rounds` rounds of IK, or says why there are none.
  [[nodiscard]] std::optional<Failure> find_first(int rounds, int max_rounds);
  /// Does one more round of looking. New ends go last.
  void find_more();
  [[nodiscard]] const std::vector<End>& ends() const { return ends_; }

 private:
  struct PoseSource {
    std::size_t goal;
    const std::vector<ResolvedPose>* poses;
    IkStream stream;                ///< For the first pose.
    std::size_t reached;            ///< The most poses that any configuration has reached at once.
    std::optional<Config> blocked;  ///< Of the solutions that collide, the nearest to the start.
    int collisions = 0;
  };

  void add_joint_goal(Config q, std::size_t goal);
  void add_solutions(PoseSource& source);
  void reach_other_poses(PoseSource& source);
  bool add_if_free(const Config& q, std::size_t goal);
  [[nodiscard]] bool is_known(const Config& q) const;
  [[nodiscard]] double cost_of(const Config& q) const;
  void add_other_winding();
  [[nodiscard]] Failure explain();
  [[nodiscard]] Failure collision_at(const Config& q);
  [[nodiscard]] Failure explain(const PoseSource& source);

  MotionValidator& validator_;
  const MoveProblem& problem_;
  std::size_t count_;
  bool can_wind_ = false;
  std::vector<End> ends_;
  std::vector<PoseSource> poses_;
  std::vector<std::pair<std::size_t, Config>> blocked_;  ///< Joint goals that collide.
  std::map<std::size_t, Failure> unfit_;                 ///< Goals that are past a limit, or break a constraint.
  std::vector<Config> solutions_;
};
}  // namespace clearway::detail
