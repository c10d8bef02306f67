#pragma once
#include <string>
#include <vector>

#include "clearway/planning/result.hpp"
#include "collision/src/probe.hpp"
#include "core/src/random.hpp"

namespace clearway::detail {
using Path = std::vector<Config>;

struct Failure {
  Status status;
  std::string message;
};

/// What the stages of one request share. Belongs to one thread.
struct Problem {
  /// @throws InputError if the start is malformed, or the world does not suit the robot.
  Problem(const CollisionModel& model, const World& world, ConfigView start, std::uint64_t seed);

  /// Why nothing can begin at the start, if anything.
  [[nodiscard]] std::optional<Failure> start_failure();
  /// "puts 'a' 4 mm inside 'b'" and so on, for a configuration that is not free.
  [[nodiscard]] std::string describe_contacts(const Config& q) const;
  /// The time that the slowest joint needs from rest at one configuration to rest at another, leaving jerk aside.
  [[nodiscard]] double least_time(const Config& from, const Config& to) const;
  /// Widens the box in which searches sample, to give room around a start or goal.
  void take_in(const Config& q);

  const JointGroup& group;
  double margin;
  CollisionChecker checker;
  Probe probe;
  Config start;
  JointLimits limits;  ///< The group's, widened to take in a start that is just outside.
  Config low;          ///< Corners of the box in which searches sample. It is finite, even where the limits are not.
  Config high;
  Random random;
};

/// Whether a joint has no limits, and a whole turn of it leaves the robot as it was.
[[nodiscard]] bool wraps(const JointGroup& group, Eigen::Index joint);
/// "puts 'a' 4 mm inside 'b'", or within the margin of it.
[[nodiscard]] std::string describe(const Proximity& contact, double margin);
/// "joint 'a' at 1.2, which is 0.2 past its upper limit of 1", if the value is more than `slack` outside.
[[nodiscard]] std::optional<std::string> describe_excess(const std::string& joint, double value, double lower,
                                                         double upper, double slack);
/// The same for the first joint outside the group that is held past a limit.
[[nodiscard]] std::optional<std::string> held_excess(const JointGroup& group);
[[nodiscard]] double length_of(const Path& path);
}  // namespace clearway::detail
