#pragma once
#include <atomic>
#include <mutex>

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

  /// @param handed_at  The servo's time at the world's time 0. @throws InputError
  Cell(const CollisionModel& model, const World& world, const ServoOptions& options, double handed_at);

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
  ConstraintSet constraints;
  std::vector<Tool> tools;       ///< The links, and then the attached bodies.
  std::vector<int> tilt_tools;   ///< For each of the options' tilts, a place in `tools`.
  std::vector<int> speed_tools;  ///< The same for their speed limits.
  double epoch;
  double proved_until;  ///< The servo's time at the last keyframe. A stop is proved to stand until then.
  bool grows;           ///< Whether an obstacle grows, which it goes on doing after that.
  CollisionWorkspace workspace;
};

/// Hands cells to the thread that ticks, which never waits and frees nothing: a triple buffer.
class CellExchange {
 public:
  /// From any thread.
  void offer(std::unique_ptr<Cell> cell, const World& world);
  /// The world of the latest offer. From any thread.
  [[nodiscard]] std::shared_ptr<const World> latest_world() const;

  /// Makes the latest offer current, and returns whether there was a new one. These two are for the thread that ticks.
  bool take();
  [[nodiscard]] Cell& current() { return *slots_[front_]; }

 private:
  static constexpr unsigned kFresh = 4;

  std::array<std::unique_ptr<Cell>, 3> slots_;
  unsigned front_ = 0;
  std::atomic<unsigned> middle_ = 1;
  mutable std::mutex mutex_;  ///< For the two below.
  unsigned back_ = 2;
  std::shared_ptr<const World> world_;
};
}  // namespace clearway::detail
