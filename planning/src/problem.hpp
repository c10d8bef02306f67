#pragma once
#include <string>
#include <vector>

#include "clearway/core/internal/random.hpp"
#include "collision/src/probe.hpp"
#include "planning/src/conditions.hpp"

namespace clearway::detail {
using Path = std::vector<Config>;

/// What the stages of one move share. Belongs to one thread.
struct Problem {
  /// The world must outlive it.
  /// @throws InputError if the start or a constraint is malformed, or the world does not suit the robot.
  Problem(const CollisionModel& prepared, const World& around, ConfigView q_start, std::uint64_t seed,
          const std::vector<TiltConstraint>& constraints = {}, const JointValues& idle_limits = {});

  /// Why nothing can begin at the start, if anything, collisions aside.
  [[nodiscard]] std::optional<Failure> start_failure() const;
  /// The probe's guess, and the conditions. A motion that passes both, and then the probe's proof, may be used.
  [[nodiscard]] bool seems_fit(const double* from, const double* to) {
    return (!conditions.any() || conditions.hold(from, to)) && probe.seems_free(from, to);
  }
  [[nodiscard]] bool is_clear(const double* from, const double* to) {
    return seems_fit(from, to) && probe.proves(from, to);
  }
  [[nodiscard]] bool is_clear(const Spline& curve) {
    return (!conditions.any() || conditions.hold(curve)) && probe.seems_free(curve) && probe.proves(curve);
  }
  /// Moves a configuration to where each tilt has room, if there are any. Returns whether that worked.
  bool level(Config& q) const { return conditions.tilts().empty() || conditions.level(q, low, high); }
  /// "puts 'a' 4 mm inside 'b'" and so on, for a configuration that is not free.
  [[nodiscard]] std::string describe_contacts(const Config& q) const;
  /// The time that the slowest joint needs from rest at one configuration to rest at another, leaving jerk aside.
  [[nodiscard]] double least_time(const Config& from, const Config& to) const;
  /// Widens what searches may use, to give room around a start or goal.
  void take_in(const Config& q);

  CollisionModel model;
  const JointGroup& group;
  const World& world;
  std::shared_ptr<const World> own_world;  ///< Keeps `world` alive, if nothing else does.
  CollisionChecker checker;
  Probe probe;
  Conditions conditions;
  Config start;
  JointLimits limits;  ///< The group's, widened to take in a start that is just outside.
  Config low;          ///< Corners of the box in which searches sample. It is finite, even where the limits are not.
  Config high;
  Random random;
};

/// "puts 'a' 4 mm inside 'b'", or within the margin of it.
[[nodiscard]] std::string describe(const Proximity& contact, double margin);
/// "joint 'a' at 1.2, which is 0.2 past its upper limit of 1", if the value is more than `slack` outside.
[[nodiscard]] std::optional<std::string> describe_excess(const std::string& joint, double value, double lower,
                                                         double upper, double slack);
/// The same for the first joint outside the group that is held past a limit.
[[nodiscard]] std::optional<std::string> held_excess(const JointGroup& group);
[[nodiscard]] double length_of(const Path& path);
}  // namespace clearway::detail
