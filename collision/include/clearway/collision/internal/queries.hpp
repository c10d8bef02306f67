#pragma once
#include <optional>
#include <vector>

#include "clearway/collision/checker.hpp"
#include "clearway/collision/internal/body_index.hpp"
#include "clearway/core/internal/deadline.hpp"

// Exact collision queries under any table. They check no arguments. A `q` has a value for each joint of the group.
namespace clearway::detail {
class Spline;

/// @throws InputError, which calls the configuration `what`, unless it suits the group and is small enough to check.
void require_checkable(ConfigView q, const JointGroup& group, const char* what);

/// A robot among its obstacles. Immutable. @throws InputError as `CollisionChecker` does, or Interrupted.
[[nodiscard]] std::shared_ptr<const PreparedWorld> prepare_world(const CollisionModel& model, const World& world,
                                                                 const Deadline& deadline);
[[nodiscard]] const BodyIndex& bodies_of(const PreparedWorld& world);
/// What the robot's description and the world ask of each pair.
[[nodiscard]] const ContactTable& table_of(const PreparedWorld& world);
/// Whether any obstacle moves or grows.
[[nodiscard]] bool has_movers(const PreparedWorld& world);
[[nodiscard]] bool is_mover(const PreparedWorld& world, BodyId body);
/// The latest time in any obstacle's motion, with its skew, or 0.
[[nodiscard]] double last_keyframe(const PreparedWorld& world);
/// By joint, about how many metres any point of the robot moves for a unit of it.
[[nodiscard]] const std::vector<double>& leverage_of(const PreparedWorld& world);

/// The bodies that no joint of the group moves against a link.
[[nodiscard]] std::vector<BodyId> bodies_fixed_to(const PreparedWorld& world, std::size_t link);

struct Query {
  Query(const PreparedWorld& in, const ContactTable& rules, CollisionWorkspace& workspace,
        const Deadline& until = kNever)
      : world(in), table(rules), scratch(*workspace.scratch_), deadline(until) {}
  Query(const Query& other, const ContactTable& rules)
      : world(other.world),
        table(rules),
        scratch(other.scratch),
        deadline(other.deadline),
        clock(other.clock),
        lead(other.lead) {}

  /// The same with another clock.
  [[nodiscard]] Query at(std::optional<double> seconds) const {
    Query other = *this;
    other.clock = seconds;
    return other;
  }
  /// The same with its clock later, if it has one.
  [[nodiscard]] Query after(double seconds) const { return clock ? at(*clock + seconds) : *this; }
  [[nodiscard]] Query led_by(double seconds) const {
    Query other = *this;
    other.lead = seconds;
    return other;
  }

  static inline const Deadline kNever{};

  const PreparedWorld& world;
  const ContactTable& table;  ///< The world's own, or a copy with other rules.
  Scratch& scratch;
  const Deadline& deadline;  ///< A query about a curve or a depth throws Interrupted once it has passed.
  /// The obstacles' time at time 0 of a curve or a query. With none, those that move or grow are left out.
  std::optional<double> clock = 0.0;
  /// For a query about one instant: how early each obstacle is, as far as its skew allows. A query about a curve covers
  /// all that the skews allow.
  double lead = 0;
};

struct Contact {
  BodyPair pair;
  PairKind kind;
  bool still;           ///< No joint of the group moves one against the other.
  double required;      ///< The `distance` of its rule.
  double distance = 0;  ///< 0 if they touch.
  double time = 0;
  double lead = 0;  ///< As in `Query`.
};

[[nodiscard]] bool is_free(const Query& query, const double* q, double time = 0);
/// The pairs that break their rules. With `room`, also those that are within that of a margin or of an obstacle.
[[nodiscard]] std::vector<Contact> contacts(const Query& query, const double* q, double room = 0, double time = 0);

/// Whether the surface of an obstacle that moves or grows breaks a rule. Quicker than `is_free`.
[[nodiscard]] bool meets_mover(const Query& query, const double* q, double time);

/// How far a link may be from a pose: by a shift, and a turn about a point of it.
struct PoseTolerance {
  double shift;
  double turn;
  Eigen::Vector3d p_L;
};
/// True only if what is fixed to a link breaks a rule with an obstacle at every such pose, wherever the joints are.
[[nodiscard]] bool is_pose_blocked(const Query& query, std::size_t link, const Pose& X_WL,
                                   const PoseTolerance& tolerance);

enum class ContactSearch : std::uint8_t {
  kFirst,  ///< Find where a rule is first broken.
  kAny,    ///< Find any instant at which one is.
  kQuick,  ///< As `kAny`, but give up on a motion that grazes so closely that its proof would be slow.
};
/// Proves that a curve whose start is free keeps every rule at every instant, and then returns nothing. Under a table
/// that never changes, either end will do. The contact's `distance` is not measured.
[[nodiscard]] std::optional<Contact> continuous_check(const Query& query, const Spline& curve, ContactSearch search);
/// The same for the obstacles that move or grow, and no other pair. Their rules must not change with time.
[[nodiscard]] std::optional<Contact> moving_check(const Query& query, const Spline& curve, ContactSearch search);
/// The same for a robot that stands at `q` between two times, and is free at the first.
[[nodiscard]] std::optional<Contact> standing_check(const Query& query, const double* q, double from, double to,
                                                    ContactSearch search);

/// The nearest pair of a kind among those that must not touch, with its signed distance. `kSelf` takes in `kHeld`.
[[nodiscard]] std::optional<Proximity> clearance(const Query& query, PairKind kind, const double* q);
/// The same along a curve, to 1e-4 m.
[[nodiscard]] std::optional<TimedProximity> clearance(const Query& query, PairKind kind, const Spline& curve);

template <class Nearest>
[[nodiscard]] std::optional<Nearest> nearer(const std::optional<Nearest>& a, const std::optional<Nearest>& b) {
  return !a || (b && b->distance < a->distance) ? b : a;
}

// These ask about any two bodies, whatever the table says.

/// Their distance, or `most` if it is more. 0 if they overlap.
[[nodiscard]] double distance(const Query& query, const double* q, BodyPair pair, double most);
/// Their distance or, if they overlap, minus an estimate of how far one must move to come free: 0 if time is up.
[[nodiscard]] Proximity signed_distance(const Query& query, const double* q, BodyPair pair);
/// How that changes with each joint.
[[nodiscard]] Config distance_gradient(const Query& query, const double* q, BodyPair pair);
/// About the least erosion of one of them that parts them, unless that is over `most`.
[[nodiscard]] std::optional<double> overlap_depth(const Query& query, const double* q, BodyPair pair, BodyId eroded,
                                                  double most);
/// A short shift of the first, in the world's axes, that would take it more than `gap` from the second.
[[nodiscard]] Eigen::Vector3d way_out(const Query& query, const double* q, BodyPair pair, double gap);
/// The distance of a link's origin from a body. 0 if it is inside.
[[nodiscard]] double origin_distance(const Query& query, const double* q, std::size_t link, BodyId body);

struct BoundingSphere {
  Eigen::Vector3d centre;  ///< In the frame of the root link.
  double radius;
};
/// About a body of the robot. Nothing if it has no geometry.
[[nodiscard]] std::optional<BoundingSphere> bounding_sphere(const Query& query, const double* q, BodyId body);
}  // namespace clearway::detail
