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
/// A stretch of time in which an arm's world stays as it is. Its shots follow each other with no gap.
struct Shot {
  enum class Kind { kMove, kSet, kStill };

  CollisionModel model;  ///< Its group holds the joints that do not move. That of a set has the planned joints too.
  World world;
  Trajectory motion;  ///< With the group's joints in the group's order. One point, if it takes no time.
  Kind kind = Kind::kMove;
  double start = 0;
  std::set<std::string> added{};  ///< The bodies that the events just before it bring in.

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
  std::string tracked{};                      ///< A moving body that the speed is relative to, in place of the frame.
  Eigen::Vector3d drift = Eigen::Vector3d::Zero();  ///< Its velocity, which is steady meanwhile.
};

/// A faint second robot.
struct Ghost {
  std::string label;
  JointValues values;  ///< Other joints are as in the last shot.
};

/// One move or event of a step.
struct Act {
  std::size_t step;
  double begin;
  double end;
  std::string words;
};

struct RuledPair : Proximity {
  double margin = 0;    ///< The distance that it must keep.
  double early_by = 0;  ///< Seconds by which the second is ahead of its time, if it belongs to another arm.
};

/// One robot's part. It calls its own links and bodies by their plain names, and those of another arm by their full
/// ones.
struct ArmStory {
  std::string name{};  ///< Empty for a scene's one robot.
  Robot robot;
  double begins = 0;
  std::set<std::string> loads{};     ///< The bodies that only it has, from the start.
  std::set<std::string> handled{};   ///< The bodies of the cell that its steps take, add, move or remove.
  World rules{};                     ///< The allowed collisions and margins of the whole cell.
  std::vector<Shot> shots{};         ///< At least one. They span the story, and the first and last may have no length.
  std::vector<std::string> steps{};  ///< In words.
  std::vector<Act> acts{};
  std::optional<double> fault{};  ///< When its first happens.
  std::optional<std::size_t> failed_step{};
  std::vector<std::string> fault_names{};  ///< The links, bodies or joint that the failure names.
  std::vector<RuledPair> blamed{};         ///< The contacts that it names.
  bool blames_more = false;                ///< Whether it had too many to name.
  std::vector<RestingContact> resting_contacts{};
  std::set<std::size_t> tools{};  ///< The links that goals name.
  std::vector<Target> targets{};
  std::vector<PathGuide> paths{};
  std::vector<Stretch> traces{};  ///< They take the place of the tools' traces in the world.
  std::vector<SpeedGuide> speeds{};
  std::optional<Ghost> ghost{};

  [[nodiscard]] bool owns(const std::string& body) const { return loads.contains(body) || handled.contains(body); }
  /// As the page and the other arms have it: "ARM/LINK" for a link or a load.
  [[nodiscard]] std::string full_name(const std::string& plain) const {
    return !name.empty() && (robot.find_link(plain) || loads.contains(plain)) ? name + "/" + plain : plain;
  }
};

struct Story {
  std::string name{};
  Status status = Status::kSuccess;
  std::string message{};
  std::vector<std::string> warnings{};
  std::vector<ArmStory> arms{};  ///< At least one.
  double begin = 0;              ///< Below 0 if an arm is under way at time 0.
  double done = 0;               ///< When the last arm is.
  double end = 0;                ///< When the obstacles are too.
  std::optional<double> skew{};  ///< Of a scene of arms.
  bool has_steps = false;        ///< Whether messages number them.
  std::optional<std::size_t> arm_at_fault{};
  std::set<double> instants{};  ///< When a check found a clearance to be least.
  std::optional<double> planning_time{};
  const SceneReachMap* reach = nullptr;
};

[[nodiscard]] ViewResult write_page(const Story& story);

/// An arm's clearances and contacts all through the story, as a JSON list.
[[nodiscard]] std::string json_gaps(const Story& story, const ArmStory& arm);
}  // namespace clearway::detail
