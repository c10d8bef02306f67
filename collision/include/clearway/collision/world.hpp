#pragma once
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clearway/core/pose.hpp"
#include "clearway/core/shape.hpp"
#include "clearway/model/description.hpp"

namespace clearway {
namespace detail {
struct Passage;
struct WorldEditor;
}  // namespace detail

/// Where a moving body is at one time.
struct Keyframe {
  double time = 0;  ///< Seconds from the start of the trajectory.
  Pose X_WB = Pose::Identity();
};

/// A body (B) in the world (W). Obstacles that share a name are parts of one body.
struct Obstacle {
  std::string name{};
  Shape shape{};
  Pose X_WB = Pose::Identity();
  double mass = 0;  ///< Kilograms. It counts once the body is attached.
  /// In place of `X_WB`, in order of time. From each pose to the next its origin moves in a straight line and it turns
  /// evenly, the shorter way. It stands still before the first and after the last.
  std::vector<Keyframe> motion{};
  double growth = 0;      ///< Metres a second by which it swells all round, for a place that is uncertain.
  double grows_from = 0;  ///< The time at which that begins.
  double skew = 0;        ///< Seconds, up to 20, by which its motion may be early or late on the robot's clock.
  std::shared_ptr<const detail::Passage> passage{};  ///< Set by the library, for a body that belongs to another arm.

  [[nodiscard]] bool changes() const { return !motion.empty() || growth > 0 || passage; }
  [[nodiscard]] Pose pose_at(double time) const;
};

/// A body (B) that rides on a link (L).
struct AttachedBody {
  std::string name{};
  Shape shape{};
  std::string link{};
  Pose X_LB = Pose::Identity();
  std::vector<std::string> touch_links{};  ///< Links and attached bodies that it may touch, besides those fixed to it.
  double mass = 0;                         ///< Kilograms.
};

/// A margin of its own for a link or body, from obstacles. With a `second` name, it is for that pair alone.
struct Margin {
  std::string first{};
  std::string second{};
  double distance = 0;  ///< Metres.
};

/// A box (Z) that all that moves must stay inside. What is outside it is an obstacle by this name.
struct Zone {
  static constexpr const char* kName = "zone";
  Box box{};
  Pose X_WZ = Pose::Identity();
};

/// What surrounds a robot. A value: a checker or a plan takes a snapshot, which later edits do not reach.
/// A mesh or a cloud is prepared once, when it is first used, for all its copies in every world.
/// Edits throw InputError for an empty or unknown name, or a size, pose, motion, mass or margin that is not valid, and
/// then change nothing. Names of links are looked up when the world meets a robot.
class World {
 public:
  World() = default;
  explicit World(std::vector<Obstacle> obstacles);

  /// The `X_WB` of an obstacle with a `motion` becomes its pose at time 0.
  void add(Obstacle obstacle);
  void attach(AttachedBody body);
  /// Puts an obstacle at a new pose. If it has several parts, the first goes there and the rest keep their places on
  /// it. It then stands still.
  void move(std::string_view name, const Pose& X_WB);
  /// Takes away an obstacle or an attached body, and the allowed collisions and margins that name it.
  void remove(std::string_view name);
  /// Lets two links or bodies touch.
  void allow_collision(std::string first, std::string second);
  /// The clearance in metres that the robot and its attached bodies keep from obstacles. Default 0.
  void set_margin(double margin);
  /// Replaces that for one link or body. If both of a pair have their own, the greater holds.
  void set_margin(std::string name, double margin);
  /// Replaces every other margin for one pair, which may be within the robot.
  void set_margin(std::string first, std::string second, double margin);
  /// The clearance between parts of the robot that a planned joint moves against each other. Default 0.
  void set_self_margin(double margin);
  void set_zone(std::optional<Zone> zone);

  /// This world for a trajectory that starts so many seconds later: its time 0 is that time of this one.
  [[nodiscard]] World after(double seconds) const;
  /// This world standing still as it is at a time. What an obstacle has grown by then is added to its own margin.
  [[nodiscard]] World at(double time) const;

  [[nodiscard]] const std::vector<Obstacle>& obstacles() const { return obstacles_; }
  [[nodiscard]] const std::vector<AttachedBody>& attached() const { return attached_; }
  [[nodiscard]] const std::vector<NamePair>& allowed_collisions() const { return allowed_; }
  [[nodiscard]] double margin() const { return margin_; }
  [[nodiscard]] const std::vector<Margin>& margins() const { return margins_; }
  [[nodiscard]] double self_margin() const { return self_margin_; }
  [[nodiscard]] const std::optional<Zone>& zone() const { return zone_; }

 private:
  friend struct detail::WorldEditor;

  std::vector<Obstacle> obstacles_;
  std::vector<AttachedBody> attached_;
  std::vector<NamePair> allowed_;
  double margin_ = 0;
  std::vector<Margin> margins_;
  double self_margin_ = 0;
  std::optional<Zone> zone_;
};
}  // namespace clearway
