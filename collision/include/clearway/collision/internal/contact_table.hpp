#pragma once
#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <vector>

// What each pair of bodies needs. The SRDF, margins, grasps and resting contacts write it; queries read nothing else.
namespace clearway::detail {
/// Numbers the links, then the attached bodies, then the obstacles. Parts that share a name share an id.
enum class BodyId : int {};
/// The first is on the robot. The table takes either order.
using BodyPair = std::pair<BodyId, BodyId>;

enum class PairKind : std::uint8_t {
  kObstacle,  ///< With an obstacle, or with another mechanism of the same model, such as a door or a second arm.
  kSelf,      ///< Within one mechanism.
  kHeld,      ///< On the robot, with no planned joint between them.
};

/// A required distance, a permitted depth, or nothing. A lower `distance` asks for less.
struct PairRule {
  static constexpr double kAllowed = -std::numeric_limits<double>::infinity();
  /// No point of a surface moves by more than this many times the depth by which it is eroded.
  static constexpr double kErosionReach = 2;

  /// The bodies must be farther apart than this. If it is negative, they must not touch once `eroded` has lost that
  /// much all round.
  double distance = 0;
  BodyId eroded{};

  [[nodiscard]] bool allowed() const { return distance == kAllowed; }
  [[nodiscard]] double gap() const { return distance > 0 ? distance : 0; }
  [[nodiscard]] double erosion(BodyId body) const { return distance < 0 && body == eroded ? -distance : 0; }
  /// Bodies whose own surfaces are farther apart than this keep the rule.
  [[nodiscard]] double reach() const { return distance >= 0 || allowed() ? distance : -kErosionReach * distance; }
};

class ContactTable {
 public:
  /// Pairs of links, the lower id first.
  using LinkPairs = std::shared_ptr<const std::set<BodyPair>>;

  ContactTable() = default;
  /// @param disabled  Pairs that are not checked unless they are given a rule of their own.
  ContactTable(LinkPairs disabled, BodyId first_obstacle, double margin, double self_margin);

  /// Replaces the margin for a body's pairs of the kind `kObstacle`. If both bodies have one, the greater holds.
  void set_margin(BodyId body, double margin);
  /// Gives a pair its own rule.
  void set(BodyPair pair, PairRule rule);
  /// Gives it another between two times. Of several that cover one time, the weakest holds.
  void set(BodyPair pair, PairRule rule, double from, double to);

  /// Whether a pair is ever checked. Queries list such pairs once, and then ask only for their rules.
  [[nodiscard]] bool is_checked(BodyPair pair) const;
  [[nodiscard]] PairRule rule(BodyId a, BodyId b, PairKind kind, double time) const {
    return margins_.empty() && !may_have_entry(a, b) ? PairRule{defaults_[static_cast<int>(kind)]}
                                                     : look_up({a, b}, kind, time);
  }
  /// At least the reach of every rule of a kind. Negative if none asks for anything.
  [[nodiscard]] double widest(PairKind kind) const { return widest_[kind == PairKind::kObstacle ? 0 : 1]; }
  /// The times at which a rule changes, each with whether bodies may have overlapped until then.
  [[nodiscard]] const std::map<double, bool>& changes() const { return changes_; }

  /// For measuring clearance: pairs of one kind need `distance`, if they need any now, and the rest need nothing.
  /// `kSelf` takes in `kHeld`.
  [[nodiscard]] ContactTable requiring(PairKind kind, double distance) const;

 private:
  struct Entry {
    PairRule rule;
    bool timed;
    double from;
    double to;
  };

  [[nodiscard]] bool may_have_entry(BodyId a, BodyId b) const {
    return (entry_bits_[static_cast<unsigned>(a) % 64] >> (static_cast<unsigned>(b) % 64) & 1U) != 0;
  }
  [[nodiscard]] PairRule look_up(BodyPair pair, PairKind kind, double time) const;
  void add(BodyPair pair, const Entry& entry);

  LinkPairs disabled_;
  BodyId first_obstacle_{};
  std::array<double, 3> defaults_{};  ///< By kind.
  std::vector<double> margins_;       ///< By body, as far as any has one. Negative for none.
  std::multimap<BodyPair, Entry> entries_;
  std::array<std::uint64_t, 64> entry_bits_{};
  std::array<double, 2> widest_{};
  std::map<double, bool> changes_;
};
}  // namespace clearway::detail
