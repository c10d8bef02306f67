#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "clearway/collision/collision_model.hpp"
#include "clearway/collision/world.hpp"
#include "clearway/trajectory/trajectory.hpp"

namespace clearway {
namespace detail {
struct Query;
struct Scratch;
}  // namespace detail

/// How near two named links or bodies are. `first` is on the robot.
struct Proximity {
  std::string first{};
  std::string second{};
  /// Metres. Zero or less if they touch; how much less is an estimate of the depth, for messages.
  double distance = 0;
};

/// A proximity at one instant of a motion.
struct TimedProximity : Proximity {
  double time = 0;  ///< Seconds on a trajectory; 0 to 1 on a straight motion.
};

/// Scratch memory for one thread's queries. It holds nothing that changes an answer, and suits any checker.
class CollisionWorkspace {
 public:
  CollisionWorkspace();
  CollisionWorkspace(CollisionWorkspace&&) noexcept;
  CollisionWorkspace& operator=(CollisionWorkspace&&) noexcept;
  ~CollisionWorkspace();

 private:
  friend struct detail::Query;
  std::unique_ptr<detail::Scratch> scratch_;
};

/// Collision queries for a robot in a snapshot of a world, on their own geometry. A pair is free if it is apart by
/// more than its margin plus 1e-8 m, which stands for rounding.
///
/// An obstacle that moves is where it is at each time of a trajectory, from 0 to 1 s on a straight motion, and at time
/// 0 for a configuration. Its growth adds to its margin, and is no part of a clearance.
///
/// Immutable: any number of threads may share it, each with its own workspace. Joint limits are not checked.
/// Queries throw InputError if a configuration has the wrong size or a value beyond 1e5, or a trajectory does not have
/// the group's joints in the group's order.
class CollisionChecker {
 public:
  /// Takes microseconds, once the meshes have been prepared.
  /// @throws InputError if the world names a link or body that does not exist.
  CollisionChecker(const CollisionModel& model, const World& world);

  [[nodiscard]] const JointGroup& group() const;

  [[nodiscard]] bool is_free(ConfigView q, CollisionWorkspace& workspace) const;
  /// Every pair that is not free, deepest first.
  [[nodiscard]] std::vector<Proximity> contacts(ConfigView q, CollisionWorkspace& workspace) const;
  /// The robot's nearest pair with an obstacle, to 1e-6 m, or nothing if no such pair is checked. Another mechanism of
  /// the same model, such as a door or a second arm, counts as an obstacle.
  [[nodiscard]] std::optional<Proximity> obstacle_clearance(ConfigView q, CollisionWorkspace& workspace) const;
  /// The same for the other pairs, which are within the robot.
  [[nodiscard]] std::optional<Proximity> self_clearance(ConfigView q, CollisionWorkspace& workspace) const;
  /// The nearer of those two.
  [[nodiscard]] std::optional<Proximity> clearance(ConfigView q, CollisionWorkspace& workspace) const;
  /// How the distance of a pair, such as one of those, changes with each joint. Where two places are equally near, it
  /// is that at one of them. For bodies that overlap it is an estimate. @throws InputError also if a name is not known.
  [[nodiscard]] Config distance_gradient(ConfigView q, const Proximity& pair, CollisionWorkspace& workspace) const;

  /// Proves that the straight motion in joint space is free at every instant, and then returns nothing.
  /// Otherwise returns the first pair that cannot be proved free, at a time within 1e-6 m of its first contact.
  [[nodiscard]] std::optional<TimedProximity> first_contact(ConfigView from, ConfigView to,
                                                            CollisionWorkspace& workspace) const;
  /// The same for the curve that a controller follows through the trajectory's points.
  [[nodiscard]] std::optional<TimedProximity> first_contact(const Trajectory& trajectory,
                                                            CollisionWorkspace& workspace) const;
  /// Where each clearance is least on a trajectory: no instant is nearer by over 1e-4 m.
  [[nodiscard]] std::optional<TimedProximity> obstacle_clearance(const Trajectory& trajectory,
                                                                 CollisionWorkspace& workspace) const;
  [[nodiscard]] std::optional<TimedProximity> self_clearance(const Trajectory& trajectory,
                                                             CollisionWorkspace& workspace) const;
  [[nodiscard]] std::optional<TimedProximity> clearance(const Trajectory& trajectory,
                                                        CollisionWorkspace& workspace) const;

  /// A cloud (C) without the balls or cubes that are inside the robot at `q`, or within `padding` metres of it. Every
  /// link and attached body counts, whatever it may touch. A large cube is first divided down to the cloud's smallest.
  /// This checker's obstacles and margin play no part. @throws InputError also if the pose or padding is not valid.
  [[nodiscard]] PointCloud without_robot(const PointCloud& cloud, const Pose& X_WC, ConfigView q, double padding) const;

 private:
  [[nodiscard]] detail::Query query(CollisionWorkspace& workspace) const;

  std::shared_ptr<const detail::PreparedWorld> world_;
};
}  // namespace clearway
