#pragma once
#include <map>
#include <optional>
#include <vector>

#include "clearway/kinematics/internal/ik_stream.hpp"
#include "planning/src/budget.hpp"
#include "planning/src/proof/goal.hpp"
#include "planning/src/proof/resting_contacts.hpp"

namespace clearway::detail {
/// Turns a request's goals into configurations at which a motion may end: free, inside the limits and fit for the
/// conditions.
class GoalSampler {
 public:
  struct End {
    Config q;
    std::size_t goal;  ///< Which of the request's goals it reaches.
    double cost;       ///< Lower is nearer the start.
  };

  /// The targets and the rules must outlive it. Targets that ask for a line count as poses.
  /// @param rules  If not null, the rests that an end may have.
  GoalSampler(Problem& problem, const std::vector<ResolvedGoal>& targets, const RestRules* rules = nullptr);
  /// One end, which is known to be fit, and no other.
  GoalSampler(Problem& problem, const Config& end);

  /// Looks for ends until it has some and has done `rounds` rounds of IK, or says why there are none.
  [[nodiscard]] std::optional<Failure> find_first(int rounds, const Budget& budget, int most_rounds = 20'000);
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
  };

  void add_joint_goal(Config q, std::size_t goal);
  void add_solutions(PoseSource& source);
  void reach_other_poses(PoseSource& source);
  bool add_if_free(const Config& q, std::size_t goal);
  [[nodiscard]] bool is_known(const Config& q) const;
  [[nodiscard]] double cost_of(const Config& q) const;
  void add_other_winding();
  [[nodiscard]] Failure explain() const;
  [[nodiscard]] std::string explain(const PoseSource& source) const;

  Problem& problem_;
  std::size_t count_;
  const RestRules* rules_ = nullptr;
  bool can_wind_ = false;
  std::vector<End> ends_;
  std::vector<PoseSource> poses_;
  std::vector<std::pair<std::size_t, Config>> blocked_;  ///< Joint goals that collide.
  std::map<std::size_t, Failure> unfit_;                 ///< Goals that are past a limit, or break a condition.
  std::vector<Config> solutions_;
};
}  // namespace clearway::detail
