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
/// Fingers that are deeper than this in their part have no depth to keep to.
inline constexpr double kMaxFingerDepth = 0.05;

/// A gripper and the part that it is about to take, or has let go.
struct Grasp {
  /// @param group  The task's.
  Grasp(const JointGroup& group, const BodyIndex& bodies, const AttachStep& step);

  [[nodiscard]] bool is_finger(BodyId body) const;
  [[nodiscard]] bool is_gripper(const BodyIndex& bodies, BodyId body) const;

  BodyId part;
  std::vector<bool> fixed;      ///< By link: whether it is fixed to the grasp's link.
  std::vector<bool> gripper;    ///< The same, or whether it hangs from what is by joints that are not planned.
  std::vector<BodyId> fingers;  ///< The touch links, which are of the gripper too.
  bool any_depth = false;       ///< Whether fingers may be found deep in the part, as a given start may have them.
};

/// Which resting contacts one end of a motion may have.
struct RestingRules {
  bool at_start = false;  ///< Then any pair may be inside its margin, and any attached body may touch an obstacle.
  bool in_task = false;
  std::optional<Config> event_end{};  ///< For a step that is not a move: where its joints end.
  std::vector<BodyId> parts{};        ///< Bodies that may rest on their supports for as long as they like.
  std::vector<Grasp> grasps{};

  /// Whether any part or gripper may rest there.
  [[nodiscard]] bool has_parts() const { return !parts.empty() || !grasps.empty(); }
};

struct Resting {
  Contact contact;
  PairRule rule;    ///< At that end.
  bool must_leave;  ///< Whether the rule grows with the way that the body travels, until it is the usual one.

  /// Whether it keeps the usual rule, if only by a hair.
  [[nodiscard]] bool is_free() const { return contact.distance > std::max(contact.required, 0.0) + 2e-8; }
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
  /// A resting contact that it relied on.
  struct Premise {
    BodyPair pair;
    RestingContact contact;
    bool at_end;   ///< Whether it is there for the sake of the curve's end.
    bool is_free;  ///< At that end, by the usual rule.
  };
  std::optional<Failure> failure;
  std::vector<Premise> resting;
};
/// Proves that a curve is free, but for the resting contacts that the rules permit at its ends.
/// @param arriving  Null if the curve is only the beginning of a motion.
[[nodiscard]] CollisionProof prove_collision_free(const Query& query, const Spline& curve, const RestingRules& leaving,
                                                  const RestingRules* arriving);
}  // namespace clearway::detail
