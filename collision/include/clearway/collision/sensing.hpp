#pragma once
#include <map>
#include <optional>
#include <string>

#include "clearway/collision/collision_model.hpp"
#include "clearway/collision/world.hpp"
#include "clearway/core/depth_image.hpp"

// Makes obstacles of what a sensor saw: see docs/point-clouds.md.
namespace clearway {
/// By the name of an obstacle, a padding in metres. What a sensor saw inside that obstacle, or within the padding of
/// it, is taken out, so that the obstacle's own shape stands for it and it can be picked up.
using BodyPaddings = std::map<std::string, double>;

/// A box (U) in which whatever a camera did not see to be free is occupied.
struct UnseenSpace {
  Box box{};
  Pose X_WU = Pose::Identity();
  double cell = 0.02;  ///< The side in metres of the smallest cubes that fill it.
};

struct DepthOptions {
  double radius = 0.005;  ///< Metres, of the ball around each point.
  /// What is within this many metres of the robot and its attached bodies is taken out. With none, they stay in.
  std::optional<double> remove_robot = 0.02;
  BodyPaddings remove_bodies{};
  std::optional<UnseenSpace> unseen{};
};

/// What became of an image's pixels. The three add up to its size.
struct DepthCounts {
  std::size_t invalid = 0;  ///< With no reading, or one out of range.
  std::size_t removed = 0;  ///< On the robot, or on one of `remove_bodies`.
  std::size_t kept = 0;
};

/// Adds an obstacle for a depth image that was taken with the robot at `q`. Its first part is a ball for each pixel, in
/// the camera's frame. With `unseen`, cubes in that box's frame are a second part.
/// @throws InputError, and then changes nothing, if an argument is not valid or the world already has that name.
DepthCounts add_depth_image(World& world, const std::string& name, const DepthImage& image, const DepthCamera& camera,
                            const CollisionModel& model, ConfigView q, const DepthOptions& options = {});

/// A cloud (C) without the balls or cubes that are on some of the world's obstacles. A large cube is first divided, as
/// by `CollisionChecker::without_robot`.
/// @throws InputError if a name is of no obstacle or of a cloud, or the pose or a padding is not valid.
[[nodiscard]] PointCloud without_bodies(const PointCloud& cloud, const Pose& X_WC, const World& world,
                                        const BodyPaddings& bodies);
}  // namespace clearway
