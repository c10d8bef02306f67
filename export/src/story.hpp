#pragma once
#include <algorithm>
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
/// A stretch of time in which the world stays as it is. Shots follow each other with no gap.
struct Shot {
  enum class Kind { kMove, kSet, kStill };

  CollisionModel model;  ///< Its group holds the joints that do not move. That of a set has the planned joints too.
  World world;
  Trajectory motion;  ///< With the group's joints in the group's order. One point, if it takes no time.
  Kind kind = Kind::kMove;
  double start = 0;
  std::vector<std::string> events{};  ///< Those just before it, and its own set or wait, in words.
  std::set<std::string> added{};      ///< The bodies that those events bring in.

  [[nodiscard]] double end() const { return start + motion.duration(); }
  /// Whether a link or a body has that name.
  [[nodiscard]] bool has(const std::string& name) const {
    return model.group().robot().find_link(name) || std::ranges::count(world.obstacles(), name, &Obstacle::name) > 0 ||
           std::ranges::count(world.attached(), name, &AttachedBody::name) > 0;
  }
};

// In these four, a tool (T) or a frame (F) is a link or a body that is in that shot. An empty frame is the world.
struct Target {
  std::size_t shot;
  std::string frame;
  Pose X_FT;
};

struct PathGuide {
  std::size_t shot;
  std::string frame;
  std::vector<Eigen::Vector3d> points{};
  std::optional<std::size_t> stop{};  ///< The point that a plan got to.
};

/// A tool's motion in a frame during one move.
struct Stretch {
  std::size_t shot = 0;
  double begin = 0;
  double end = 0;
  std::string tool{};
  std::string frame{};

  [[nodiscard]] Stretch of(const std::string& other_tool, const std::string& other_frame) const {
    return {shot, begin, end, other_tool, other_frame};
  }
};

struct SpeedGuide {
  Stretch stretch;
  double speed;  ///< The most, which may be infinite.
  double min_speed = 0;
  bool is_path = false;
  std::optional<FollowTimes> follow_times{};  ///< On the story's clock.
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
  std::vector<Target> targets{};
  std::vector<PathGuide> paths{};
  std::vector<Stretch> traces{};  ///< They take the place of the tools' traces in the world.
  std::vector<SpeedGuide> speeds{};
  std::optional<Ghost> ghost{};

  [[nodiscard]] const Robot& robot() const { return shots.front().model.group().robot(); }
};

[[nodiscard]] ViewResult write_page(const Story& story);

[[nodiscard]] JsonWriter json_pair(const Proximity& pair);
/// The clearance and the contacts all through the story, as a JSON list.
[[nodiscard]] std::string json_gaps(const Story& story);
}  // namespace clearway::detail
