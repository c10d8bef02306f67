#pragma once
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "clearway/collision/collision_model.hpp"
#include "clearway/collision/world.hpp"
#include "clearway/planning/request.hpp"
#include "clearway/trajectory/trajectory.hpp"

// A controller that turns a stream of targets into proved set-points. See docs/servo.md.
namespace clearway {
/// A value for each joint of the group. A continuous joint goes to that very value, not to the nearest turn of it.
struct JointTarget {
  Config q{};
};
/// A pose in the world (W) for a link or an attached body (L).
struct PoseTarget {
  std::string link{};
  Pose X_WL = Pose::Identity();
};
/// The velocity of a link's or an attached body's origin in m/s, and its spin in rad/s, both in the world's axes.
struct TwistTarget {
  std::string link{};
  Eigen::Vector3d linear = Eigen::Vector3d::Zero();
  Eigen::Vector3d angular = Eigen::Vector3d::Zero();
};
/// Brakes to rest.
struct StopTarget {};
/// The first means that no target came in this tick.
using ServoTarget = std::variant<std::monostate, JointTarget, PoseTarget, TwistTarget, StopTarget>;

/// Whether the arm goes round what is in its way, and where the planner runs when the look-ahead finds no way.
enum class Detours {
  kBackground,  ///< On a thread of the servo's own. The tick at which the arm sets off depends on the machine.
  kInStep,      ///< Within `step`, which then allocates and takes milliseconds. The set-points are repeatable.
  kOff,
};

struct ServoOptions {
  double rate = 1000;    ///< Ticks a second, from 1 to 10,000. A tick is rounded to whole nanoseconds.
  double timeout = 0.1;  ///< Seconds for which a target holds if no other comes. May be infinite.
  /// Metres beyond the margin at which the arm slides along obstacles. Under 3 mm counts as that.
  double clearance = 0.005;
  /// Whether targets that move steadily are expected to go on. That removes the lag, but the arm then overshoots by its
  /// braking distance if they halt at once.
  bool anticipate = true;
  Detours detours = Detours::kBackground;
  std::uint64_t seed = 0;  ///< Of the look-ahead and the detours.
  std::vector<TiltConstraint> constraints{};
  std::vector<SpeedLimit> speed_limits{};
  Config start_velocity{};      ///< By joint. Empty for zeros.
  Config start_acceleration{};  ///< By joint. Empty for zeros.
};

/// What became of the target. Later releases may add values.
enum class ServoStatus {
  kFollowing,
  kSlowed,   ///< The arm heads for the target, but is held back.
  kTurned,   ///< It slides along something, or goes round it.
  kStopped,  ///< It can get no nearer, or has no target, and stands or brakes.
  kUnsafe,   ///< No stop is proved from here, so the promise does not hold. See `ServoStep::is_proved`.
};

/// Why. Later releases may add values.
enum class ServoCause {
  kNone,
  kCollision,      ///< Names two bodies. The first is on the robot.
  kPositionLimit,  ///< Names a joint.
  kRateLimit,      ///< Of velocity, acceleration or jerk. Names a joint.
  kTorqueLimit,
  kTilt,         ///< Names a link.
  kLinkSpeed,    ///< Names a link.
  kSingularity,  ///< Or the edge of the arm's reach. Names the target's link.
  kDetour,       ///< The arm is on a way round something, or waits for one from the planner.
  kNoTarget,
  kBadTarget,  ///< It is not finite, has the wrong size, is no rigid pose, or names no link or attached body.
};

/// As `clearway servo` writes them: "following", "position_limit" and so on.
[[nodiscard]] std::string_view to_string(ServoStatus status);
[[nodiscard]] std::string_view to_string(ServoCause cause);

struct ServoStep {
  TrajectoryPoint point{};  ///< Its time counts from the start.
  ServoStatus status = ServoStatus::kStopped;
  ServoCause cause = ServoCause::kNoTarget;
  std::array<std::string_view, 2> names{};  ///< Those that the cause has, and then empty ones.
  bool at_rest = true;                      ///< Every velocity and acceleration is exactly 0.
  /// The motion to this point, and a stop after it, are proved. With `kUnsafe`, that means that the arm is only in the
  /// way of something that is still to come, and may yet leave. Otherwise it brakes as hard as it may.
  bool is_proved = true;
  /// A pair was inside its margin when the world was given, and the arm is not yet clear of them all.
  bool inside_margin = false;
};

/// Whatever it is sent, its start and its set-points, joined by quintics, keep every limit, constraint and margin, and
/// a proved way to stop exists at every tick, unless a step says `kUnsafe`. A pair that is inside its margin when a
/// world is given comes no nearer instead, until the arm is clear of all margins.
///
/// One thread at a time calls `step` and `last`. Any threads may call `set_world` meanwhile.
class Servo {
 public:
  /// If no stop is proved from the start, as in a collision, `last()` says `kUnsafe` and why.
  /// @throws InputError if an argument is malformed, the start cannot be kept within the joints' limits, or the rate is
  ///         so high that rounding would use up a jerk limit.
  Servo(const CollisionModel& model, const World& world, ConfigView start, const ServoOptions& options = {});
  Servo(Servo&&) noexcept;
  Servo& operator=(Servo&&) noexcept;
  ~Servo();

  [[nodiscard]] const JointGroup& group() const;
  /// Seconds from one set-point to the next.
  [[nodiscard]] double period() const;

  /// The next set-point, which is valid until the next call, as are its names. A bad target stops the arm, and throws
  /// nothing. It allocates nothing, takes no lock and never reads the clock, but for `Detours::kInStep`.
  const ServoStep& step(const ServoTarget& target = {});
  /// The latest step, or the start.
  [[nodiscard]] const ServoStep& last() const;

  /// Prepares a world on the calling thread. The first `step` that begins after it returns uses that world, whose times
  /// count from the latest set-point when this was called.
  /// @throws InputError as the constructor does, and then changes nothing.
  void set_world(const World& world);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};
}  // namespace clearway
