#pragma once
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "clearway/collision/collision_model.hpp"
#include "clearway/collision/world.hpp"
#include "clearway/export/view.hpp"
#include "clearway/scenes/internal/json_writer.hpp"

// All that a page shows.
namespace clearway::detail {
/// A stretch of time in which no event happens. Shots follow each other with no gap.
struct Shot {
  CollisionModel model;  ///< Its group holds the joints that do not move.
  World world;
  Trajectory motion;  ///< With the group's joints in the group's order. One point, if the robot stands still.
  std::vector<std::string> events{};  ///< Those just before it, in words.
};

/// A faint second robot.
struct Ghost {
  std::string label;
  JointValues values;  ///< Other joints are as in the last shot.
};

struct Story {
  std::string name{};
  Status status = Status::kSuccess;
  std::string message{};
  std::vector<std::string> warnings{};
  std::vector<Shot> shots{};        ///< At least one.
  std::optional<double> fault{};    ///< When it happens.
  std::vector<Proximity> blamed{};  ///< The contacts that the failure names.
  bool blames_more = false;         ///< Whether it had too many to name.
  std::vector<RestingContact> resting_contacts{};
  std::optional<TimedProximity> obstacle_clearance{};
  std::optional<TimedProximity> self_clearance{};
  std::optional<double> planning_time{};
  std::set<std::size_t> tools{};  ///< The links that goals name.
  std::vector<Pose> targets{};
  std::optional<Ghost> ghost{};
};

[[nodiscard]] ViewResult write_page(const Story& story);

[[nodiscard]] JsonWriter json_pair(const Proximity& pair);
/// The clearance and the contacts all through the story, as a JSON list.
[[nodiscard]] std::string json_gaps(const Story& story);
}  // namespace clearway::detail
