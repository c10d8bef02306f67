#pragma once
#include <memory>
#include <string>
#include <vector>

#include "clearway/core/pose.hpp"
#include "clearway/core/shape.hpp"
#include "clearway/model/description.hpp"

namespace clearway {
namespace detail {
struct Solid;
struct WorldAccess;
}  // namespace detail

/// A body (B) that is fixed in the world (W). Obstacles that share a name are parts of one body.
struct Obstacle {
  std::string name{};
  Shape shape{};
  Pose X_WB = Pose::Identity();
};

/// A body (B) that rides on a link (L).
struct AttachedBody {
  std::string name{};
  Shape shape{};
  std::string link{};
  Pose X_LB = Pose::Identity();
  std::vector<std::string> touch_links{};  ///< Links that it may touch, besides those joined rigidly to `link`.
  double mass = 0;                         ///< Kilograms.
};

/// What surrounds a robot. A value: a checker or a plan takes a snapshot, which later edits do not reach.
/// A mesh is prepared once, when it is added, and copies of the world share that work.
/// Edits throw InputError for an empty name, or a size, pose or margin that is not valid. Names of links are looked
/// up when the world meets a robot.
class World {
 public:
  World() = default;
  explicit World(std::vector<Obstacle> obstacles);

  void add(Obstacle obstacle);
  void attach(AttachedBody body);
  /// Lets two links or bodies touch.
  void allow_collision(std::string first, std::string second);
  /// The clearance in metres that the robot and its attached bodies keep from obstacles. Default 0.
  void set_margin(double margin);

  [[nodiscard]] const std::vector<Obstacle>& obstacles() const { return obstacles_; }
  [[nodiscard]] const std::vector<AttachedBody>& attached() const { return attached_; }
  [[nodiscard]] const std::vector<NamePair>& allowed_collisions() const { return allowed_; }
  [[nodiscard]] double margin() const { return margin_; }

 private:
  friend struct detail::WorldAccess;
  using Solids = std::vector<std::shared_ptr<const detail::Solid>>;
  std::vector<Obstacle> obstacles_;
  std::vector<AttachedBody> attached_;
  Solids obstacle_solids_;
  Solids attached_solids_;
  std::vector<NamePair> allowed_;
  double margin_ = 0;
};
}  // namespace clearway
