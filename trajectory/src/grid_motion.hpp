#pragma once
#include <functional>
#include <string>
#include <vector>

#include "clearway/trajectory/trajectory.hpp"
#include "trajectory/src/spline.hpp"

namespace clearway::detail {
/// A motion from rest to rest that keeps every limit by construction, and can be made quicker piece by piece.
///
/// It is a row of positions, one for each step of a time grid, whose first and second differences keep the velocity
/// and acceleration limits. The curve is the cubic B-spline of their running mean. Means and B-splines keep those
/// limits and the position limits, and the mean's window is long enough to keep the jerk limit too.
class GridMotion {
 public:
  /// Says whether the part of the curve that an edit changes may be used.
  using Accept = std::function<bool(const Spline&)>;

  /// Follows the straight motions between the corners exactly, stopping at each.
  /// @throws InputError if the limits are so low that it would take years.
  GridMotion(const std::vector<Config>& corners, const JointLimits& limits);

  /// Places on the grid run from 0 to `steps()`.
  [[nodiscard]] int steps() const { return static_cast<int>(row_.size()) / joints_ - 2 * padding() - 1; }
  [[nodiscard]] double duration() const { return (steps() + window_ + 1) * step_; }
  [[nodiscard]] const double* position(int place) const {
    return &row_[static_cast<std::size_t>(place + padding()) * joints_];
  }
  /// Where the motion was made to leave each corner. Edits do not update them.
  [[nodiscard]] const std::vector<int>& corner_places() const { return corner_places_; }
  /// The fewest steps in which the state at one place can be joined to that at another, or `to - from` if no fewer.
  [[nodiscard]] int fewest_steps(int from, int to) const;
  /// Replaces the motion between two places with the smoothest one of `count` steps, if there is one that `accept`s.
  bool shortcut(int from, int to, int count, const Accept& accept);
  /// The curve, with a point on every knot.
  [[nodiscard]] Trajectory trajectory(const std::vector<std::string>& joint_names) const;

 private:
  /// What one joint must do between two places: moves of a step before and after, and the distance between.
  struct Span {
    double before;
    double after;
    double distance;
    double stride;
    double change;

    [[nodiscard]] double most(int count) const;
    [[nodiscard]] Span mirrored() const { return {-before, -after, -distance, stride, change}; }
    [[nodiscard]] bool feasible(int count) const;
    [[nodiscard]] double fastest(int step, int count) const;
  };

  [[nodiscard]] int padding() const { return window_ + 2; }
  [[nodiscard]] Span span(int from, int to, int joint) const;
  [[nodiscard]] bool feasible(int from, int to, int count) const;
  void choose_grid(const std::vector<Config>& corners, const JointLimits& limits);
  void append_line(const Config& from, const Config& to);
  void begin_edit(int from, int to, int count);
  [[nodiscard]] bool write_moves(int joint, int count);
  void smoothest_moves(const Span& span, int count);
  bool finish_edit(int from, int to, const Accept& accept);
  void running_mean(const std::vector<double>& row, std::vector<double>& mean) const;

  int joints_;
  double step_ = 0;  ///< Seconds.
  int window_ = 1;   ///< Steps.
  Config lower_;
  Config upper_;
  Config stride_;            ///< The limit on a first difference.
  Config change_;            ///< The limit on a second difference.
  std::vector<double> row_;  ///< By place, then joint, with rest before and after.
  std::vector<int> corner_places_;

  // Scratch memory for edits.
  std::vector<double> edit_;
  std::vector<double> moves_;
  std::vector<double> mean_;
  Spline spline_;
};
}  // namespace clearway::detail
