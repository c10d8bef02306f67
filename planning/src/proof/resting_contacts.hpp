#pragma once
#include <vector>

#include "clearway/collision/internal/queries.hpp"
#include "planning/src/failure.hpp"

// A resting contact is a pair that is not free, or all but touches, at one end of a motion. The contact table asks
// less of it until it is clear. docs/contacts.md gives the rules.
namespace clearway::detail {
/// How much nearer or deeper a resting contact may get, and how far past its margin it must be to count as clear.
inline constexpr double kRestingPlay = 1e-4;
/// A part that is deeper in its support than this is not resting on it.
inline constexpr double kMaxRestingDepth = 1e-3;

/// A gripper and the part that it is about to take, or has let go.
struct Grasp {
  Grasp(const Robot& robot, const BodyIndex& bodies, const AttachStep& step);

  [[nodiscard]] bool is_finger(BodyId body) const;
  /// Whether a body is a finger, or is fixed to the grasp's link, or hangs from what is.
  [[nodiscard]] bool is_gripper(const BodyIndex& bodies, BodyId body) const;

  BodyId part;
  std::size_t first_link;  ///< The gripper's links are consecutive.
  std::size_t last_link;
  std::vector<BodyId> fingers;  ///< The touch links.
  std::vector<BodyId> opening;  ///< Those that a step is moving away from the others.
  bool any_depth = false;       ///< Whether fingers may be found deep in the part, as a given start may have them.
};

/// Which resting contacts one end of a motion may have.
struct RestingRules {
  bool at_start = false;  ///< Then any pair may be inside its margin, and any attached body may touch an obstacle.
  bool in_task = false;
  bool is_event = false;
  std::vector<BodyId> parts{};  ///< Attached bodies that may rest on obstacles for as long as they like.
  std::vector<Grasp> grasps{};
};

struct Resting {
  Contact contact;
  PairRule rule;    ///< At that end.
  bool must_leave;  ///< Whether the rule grows with the way that the body travels, until it is the usual one.
};

struct RestingContacts {
  std::vector<Resting> permitted;
  std::vector<Contact> refused;
};
/// Sorts the pairs that are not free in a configuration, and those of parts that all but touch.
[[nodiscard]] RestingContacts resting_contacts(const Query& query, const Config& q, const RestingRules& rules);

/// The deepest of some contacts, with the next few as its causes.
[[nodiscard]] Failure contact_failure(const Query& query, const Config& q, const std::vector<Contact>& contacts);

struct CollisionProof {
  std::optional<Failure> failure;
  std::vector<RestingContact> resting;  ///< What it relied on.
  std::vector<BodyPair> resting_pairs;
};
/// Proves that a curve is free, but for the resting contacts that the rules permit at its ends.
/// @param arriving  Null if the curve is only the beginning of a motion.
/// @throws Interrupted
[[nodiscard]] CollisionProof prove_collision_free(const Query& query, const Spline& curve, const RestingRules& leaving,
                                                  const RestingRules* arriving, const Deadline& deadline);
}  // namespace clearway::detail
