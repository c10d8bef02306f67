#pragma once
#include <map>

#include "clearway/collision/internal/queries.hpp"
#include "clearway/control/servo.hpp"
#include "clearway/kinematics/internal/tool_chain.hpp"
#include "clearway/planning/internal/constraint_set.hpp"

namespace clearway::detail {
/// What holds the arm back. The names belong to a cell or to the group.
struct Hindrance {
  ServoCause cause = ServoCause::kNone;
  std::array<std::string_view, 2> names{};

  explicit operator bool() const { return cause != ServoCause::kNone; }
};

/// All that a tick needs of one world, prepared beforehand.
struct Cell {
  /// Metres added to each margin in `padded_table`. More makes a refusal quicker, and more gaps tight.
  static constexpr double kPadding = 1.5e-3;

  struct Tool {
    std::string name;
    ToolChain chain;
  };

  /// By the names of a pair that is inside its margin, the distance that it must keep in place of that.
  using Floors = std::map<std::pair<std::string, std::string>, double>;

  /// @param handed_at  The servo's time at the world's time 0.
  /// @param arm  A recent set-point. Pairs that are inside their margins there, but do not touch, get floors.
  /// @param before  Those of the cell before. They do not sink while their pairs stay in each world.
  /// @throws InputError
  Cell(const CollisionModel& model, const World& world, const ServoOptions& options, double handed_at,
       const TrajectoryPoint& arm, const Floors& before);

  /// The rules that the promise is made for.
  [[nodiscard]] const ContactTable& table() const { return is_eased ? eased_table : table_of(*prepared); }

  /// The place in `tools` of a link or an attached body, or -1.
  [[nodiscard]] int find_tool(std::string_view name) const;
  /// For a curve whose time 0 is the servo's time `now`.
  [[nodiscard]] Query query(const ContactTable& table, double now) {
    return Query(*prepared, table, workspace).at(now - epoch);
  }
  [[nodiscard]] Hindrance collision(BodyPair pair) const {
    return {ServoCause::kCollision, {bodies_of(*prepared).name(pair.first), bodies_of(*prepared).name(pair.second)}};
  }

  std::shared_ptr<const PreparedWorld> prepared;
  ContactTable padded_table;
  ContactTable roomy_table;  ///< The room that a manoeuvre likes to leave.
  ContactTable eased_table;  ///< The world's own, with the floors.
  Floors floors;
  bool is_eased = false;  ///< Until the shield finds the arm clear of all margins.
  Config eased_at;
  ConstraintSet constraints;
  std::vector<Tool> tools;       ///< The links, and then the attached bodies.
  std::vector<int> tilt_tools;   ///< For each of the options' tilts, a place in `tools`.
  std::vector<int> speed_tools;  ///< The same for their speed limits.
  double epoch;
  double proved_until;  ///< The servo's time at the last keyframe. A stop is proved to stand until then.
  bool grows;           ///< Whether an obstacle grows, which it goes on doing after that.
  CollisionWorkspace workspace;
};

}  // namespace clearway::detail
