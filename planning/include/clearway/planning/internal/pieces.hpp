#pragma once
#include <optional>
#include <vector>

#include "clearway/planning/task.hpp"

namespace clearway::detail {
/// A segment or, where a motion goes on through events or past its last goal, a stretch of that motion.
struct TaskPiece {
  std::size_t segment;              ///< The place of its event, or else of its motion.
  const Event* event = nullptr;     ///< Null for moves, and for the way to rest after them.
  std::optional<Motion> stretch{};  ///< From time 0. That of an event has no arrivals, and may be a single point.
  const Motion* motion = nullptr;   ///< The whole one that it is or is part of, if any.
  bool is_first = true;             ///< These two are of that motion.
  bool is_last = true;

  /// What the planned joints do meanwhile. Null if they stand.
  [[nodiscard]] const Motion* moves() const { return stretch ? &*stretch : motion; }
  /// Whether it only brings the robot to rest.
  [[nodiscard]] bool is_tail() const { return event == nullptr && stretch && stretch->arrivals.empty(); }
};

/// The segments in order of time, one thing after another. They must outlive the pieces.
/// @throws InputError if an event's time does not fit the motion before it.
[[nodiscard]] std::vector<TaskPiece> in_pieces(const std::vector<Segment>& segments);

/// A curve with the joints of a set added, which go from rest to rest during it.
[[nodiscard]] Trajectory with_set(const Trajectory& curve, const std::vector<std::string>& joints, const Config& from,
                                  const Config& to);
}  // namespace clearway::detail
