#pragma once
#include "control/src/braking.hpp"
#include "control/src/cell.hpp"

namespace clearway::detail {
using Twist = Eigen::Matrix<double, 6, 1, Eigen::DontAlign>;

/// Metres that a radian of a link's turn counts for, beside the travel of its origin.
inline constexpr double kTurnLever = 0.3;

/// The travel and the turn from one pose to another, in the world's axes, with the turn in such metres.
[[nodiscard]] Twist offset_between(const Rigid& from, const Rigid& to);
[[nodiscard]] Rigid moved(const Rigid& X, const Twist& offset);

/// Joint values, or a pose for a tool.
struct Place {
  int tool = -1;  ///< Its place in the cell. -1 for joint values.
  Config q{};
  Rigid X_WT = Rigid::identity();

  /// About how many metres apart two places are. Infinite unless they are of one kind.
  [[nodiscard]] double distance(const Place& other) const;
};

/// Turns the targets so far into the place at which to aim in this tick, and how fast that moves.
/// Only the constructor allocates.
class Aim {
 public:
  Aim(const Config& start, const ServoOptions& options, double period);

  /// Takes one tick's target. A twist that is new begins from where `goal` has its link.
  void update(const Cell& cell, const ServoTarget& target, const Config& goal);
  /// Lets go of what a twist asked for but `goal` could not give, so that it does not pile up.
  void forgive(const Cell& cell, const Config& goal);
  /// Drops the target if the new cell no longer has its body in the same place.
  void adopt(const Cell& cell);

  /// Why there is nothing to aim at, or `kNone`.
  [[nodiscard]] ServoCause lack() const { return lack_; }
  [[nodiscard]] bool is_twist() const { return is_twist_; }
  /// As it was given.
  [[nodiscard]] const Place& target() const { return target_; }
  /// Where it is expected to be by now.
  [[nodiscard]] const Place& place() const { return place_; }
  /// By joint, or a twist as in `offset_between`. They are zero unless the target moves steadily.
  [[nodiscard]] const Config& joint_rate() const { return joints_.rate; }
  [[nodiscard]] const Config& pose_rate() const { return pose_.rate; }

 private:
  /// The rate of a target, which is believed once two changes in a row agree.
  struct Trend {
    explicit Trend(Eigen::Index size) : change(Config::Zero(size)), before(change), rate(change) {}
    /// Takes in `change`, which took so many seconds.
    void note(double seconds);
    void forget();

    Config change;
    Config before;
    Config rate;
  };

  [[nodiscard]] ServoCause take(const Cell& cell, const ServoTarget& target, const Config& goal);
  void note_change(Trend& trend, bool same_kind);

  double h_;
  double timeout_;
  bool anticipate_;
  ServoCause lack_ = ServoCause::kNoTarget;
  bool is_twist_ = false;
  std::size_t tool_name_ = 0;  ///< A hash of it.
  Place target_;
  Place place_;
  Twist twist_ = Twist::Zero();
  Trend joints_;
  Trend pose_{6};
  Tick silence_ = 0;   ///< Since a target came.
  Tick age_ = 0;       ///< Since it changed.
  Tick interval_ = 0;  ///< Between its last two changes.
  Tick changes_ = 0;   ///< In this stream.
  double jitter_ = 0;  ///< Ticks by which the interval has lately varied.
};
}  // namespace clearway::detail
