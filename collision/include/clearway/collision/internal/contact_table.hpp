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

  /// For planning: pairs of the kind `kObstacle` that must not touch also need this much, but for their caps.
  void set_clearance(double clearance) { clearance_ = clearance; }
  /// The second of the pair may be `kEveryObstacle`.
  void cap_clearance(BodyPair pair, double most);
  static constexpr BodyId kEveryObstacle{-1};

  /// Whether a pair is ever checked. Queries list such pairs once, and then ask only for their rules.
  [[nodiscard]] bool is_checked(BodyPair pair) const;
  [[nodiscard]] PairRule rule(BodyId a, BodyId b, PairKind kind, double time) const {
    PairRule rule = margins_.empty() && !may_have_entry(a, b) ? PairRule{defaults_[static_cast<int>(kind)]}
                                                              : look_up({a, b}, kind, time);
    if (kind == PairKind::kObstacle && rule.distance >= 0 && rule.distance < clearance_)
      rule.distance = ((cap_bits_ >> bit_of(a) | cap_bits_ >> bit_of(b)) & 1U) == 0
                          ? clearance_
                          : std::max(rule.distance, capped({a, b}));
    return rule;
  }
  /// At least the reach of every rule of a kind. Negative if none asks for anything.
  [[nodiscard]] double widest(PairKind kind) const {
    return kind == PairKind::kObstacle ? std::max(widest_[0], clearance_) : widest_[1];
  }
  /// The times at which a rule changes, each with whether bodies may have overlapped until then.
  [[nodiscard]] const std::map<double, bool>& changes() const { return changes_; }
  /// Whether an obstacle's growth adds to the distances that it needs.
  [[nodiscard]] bool grows() const { return grows_; }

  /// For measuring clearance: pairs of one kind need `distance`, if they need any now, and the rest need nothing.
  /// `kSelf` takes in `kHeld`. Nothing grows.
  [[nodiscard]] ContactTable requiring(PairKind kind, double distance) const;

 private:
  struct Entry {
    PairRule rule;
    bool timed;
    double from;
    double to;
  };

  [[nodiscard]] static unsigned bit_of(BodyId body) { return static_cast<unsigned>(body) % 64; }
  [[nodiscard]] bool may_have_entry(BodyId a, BodyId b) const {
    return (entry_bits_[bit_of(a)] >> bit_of(b) & 1U) != 0;
  }
  [[nodiscard]] double capped(BodyPair pair) const;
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
  bool grows_ = true;
  double clearance_ = PairRule::kAllowed;
  std::vector<std::pair<BodyPair, double>> caps_;
  std::uint64_t cap_bits_ = 0;  ///< Of the first of each.
};
}  // namespace clearway::detail
