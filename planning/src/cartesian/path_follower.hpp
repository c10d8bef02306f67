#pragma once
#include <deque>

#include "clearway/trajectory/internal/smooth_path.hpp"
#include "planning/src/cartesian/route_search.hpp"

namespace clearway::detail {
/// How the joints take a tool along a line or a path.
struct FollowedPath {
  std::size_t goal;
  Trajectory path;                       ///< As in smooth_path.hpp. It is proved free.
  std::optional<TrajectoryPoint> entry;  ///< The moving state in which it begins, if it does.
  double takeover;                       ///< The seconds in which it comes from that state to the path's own.
  Trajectory timed;                      ///< It ends at rest.
};

/// Whether one failure to follow a line or a path came nearer to working than another.
[[nodiscard]] bool is_farther(const Failure& failure, const Failure& other);

/// Finds ways to follow one goal's line or path, the best first. Belongs to one thread.
class PathFollower {
 public:
  /// The validator must outlive it.
  /// @param entry  The state at the start, if that is moving. @param round  Each looks harder than the last.
  PathFollower(MotionValidator& validator, std::size_t goal, const JointValues& posture,
               std::optional<TrajectoryPoint> entry, int round);

  /// One that begins elsewhere than the problem's start needs a free move there first. @throws Interrupted
  [[nodiscard]] std::optional<FollowedPath> next();
  /// How far the best of those that failed got, and why.
  [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }
  /// Whether a later round may find others.
  [[nodiscard]] bool is_hopeful() const { return had_choice_ && round_ < kLastRound; }

 private:
  static constexpr int kLastRound = 5;
  struct Attempt {
    std::shared_ptr<const ToolPath> path;
    bool from_start;
    double place = 0;  ///< Where the search begins, if it need not be at the start.
  };

  void add_lines();
  void search();
  [[nodiscard]] std::optional<FollowedPath> refine(const Route& route);
  /// Times it. If that fails, fills in `end` but for its place, and returns the path's parameter there.
  std::optional<double> time(FollowedPath& followed, DeadEnd& end);
  void note(const DeadEnd& end);

  MotionValidator& validator_;
  const MoveProblem& problem_;
  std::size_t index_;
  const ResolvedGoal& goal_;
  const Following& following_;
  const JointValues& posture_;
  std::optional<TrajectoryPoint> entry_;
  int round_;
  std::deque<Attempt> attempts_;  ///< The first is the one that `routes_` are for, once there is a tracker.
  std::optional<Tracker> tracker_;
  std::deque<Route> routes_;
  std::optional<Failure> failure_;
  bool had_choice_ = false;
};
}  // namespace clearway::detail
