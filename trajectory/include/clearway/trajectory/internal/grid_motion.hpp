#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "clearway/trajectory/internal/grid.hpp"
#include "clearway/trajectory/internal/spline.hpp"

namespace clearway::detail {
/// A motion that keeps every limit by construction, and can be made quicker piece by piece.
///
/// It is a sequence of positions, one for each step of a time grid, whose first and second differences keep the
/// velocity and acceleration limits. The curve is the cubic B-spline of their running mean. Means and B-splines keep
/// those limits and the position limits, and the mean's window is long enough to keep the jerk limit too.
class GridMotion {
 public:
  /// Says whether the part of the curve that an edit changes may be used.
  using Accept = std::function<bool(const Spline&)>;

  /// Follows the straight motions between the corners exactly, stopping at each.
  /// @throws InputError if the limits are so low that it would take years.
  GridMotion(const std::vector<Config>& corners, const JointLimits& limits)
      : GridMotion(Grid(corners, limits), limits, corners, nullptr, nullptr) {}
  /// As above, but after a ramp that stops at the first corner, or before one that, backwards, sets off from the last.
  /// A ramp keeps the limits only if its state leaves room to.
  GridMotion(Grid grid, const JointLimits& limits, const std::vector<Config>& corners, const EntryRamp* in,
             const EntryRamp* out);
  /// From samples that keep the grid's limits, from rest to rest.
  [[nodiscard]] static GridMotion of_samples(Grid grid, const JointLimits& limits, const std::vector<Config>& samples);

  /// Places on the grid run from 0 to `steps()`.
  [[nodiscard]] int steps() const { return static_cast<int>(samples_.size()) / joints_ - 2 * padding() - 1; }
  [[nodiscard]] double duration() const { return (steps() + grid_.window + 1) * grid_.step; }
  [[nodiscard]] const double* position(int place) const {
    return &samples_[static_cast<std::size_t>(place + padding()) * joints_];
  }
  /// The first place that may be edited, where the motion was made to leave each corner, and the last. Edits do not
  /// update them.
  [[nodiscard]] const std::vector<int>& corner_places() const { return corner_places_; }
  /// The fewest steps in which the state at one place can be joined to that at another, or `to - from` if no fewer.
  [[nodiscard]] int fewest_steps(int from, int to) const;
  /// Replaces the motion between two places with the smoothest one of `count` steps, if there is one that `accept`s.
  bool shortcut(int from, int to, int count, const Accept& accept);
  /// About where that would pass, at so many evenly spaced places, by place and then joint. False if there is none.
  [[nodiscard]] bool preview(int from, int to, int count, int places, std::vector<double>& positions) const;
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

    /// The fastest way forwards speeds up for so many steps, cruises, and slows down for so many.
    struct Profile {
      int rise;
      int fall;
    };
    [[nodiscard]] Profile profile(int count) const;
    /// How far that way goes in the first so many of `count` steps, or in all.
    [[nodiscard]] double most(int count, int steps, Profile shape) const;
    [[nodiscard]] double most(int count) const { return most(count, count, profile(count)); }
    /// Of that way, in the mixture with the fastest way backwards that covers the distance.
    [[nodiscard]] double share(int count) const;
    [[nodiscard]] Span mirrored() const { return {-before, -after, -distance, stride, change}; }
    [[nodiscard]] bool feasible(int count) const;
    [[nodiscard]] double fastest(int step, int count) const;
  };

  GridMotion(Grid grid, const JointLimits& limits);
  [[nodiscard]] int padding() const { return grid_.padding(); }
  [[nodiscard]] Span span(int from, int to, int joint) const;
  [[nodiscard]] bool feasible(int from, int to, int count) const;
  void append(const Config& q, int count = 1);
  void append_line(const Config& from, const Config& to);
  void begin_edit(int from, int to, int count);
  [[nodiscard]] bool write_moves(int joint, int count);
  void smoothest_moves(Span span, int count);
  bool finish_edit(int from, int to, const Accept& accept);
  void running_mean(const std::vector<double>& samples, std::vector<double>& mean) const;

  Grid grid_;
  int joints_;
  Config lower_;
  Config upper_;
  std::vector<double> samples_;           ///< By place, then joint, with padding before and after.
  std::optional<TrajectoryPoint> first_;  ///< The states at the ends, unless they are at rest.
  std::optional<TrajectoryPoint> last_;
  int fixed_at_start_ = 0;
  int fixed_at_end_ = 0;
  std::vector<int> corner_places_;

  // Scratch memory for edits.
  std::vector<double> edit_;
  std::vector<double> moves_;
  std::vector<double> mean_;
  Spline spline_;
};
}  // namespace clearway::detail
