// Takes the robot and known bodies out of what a sensor saw.
#include "clearway/collision/sensing.hpp"

#include <algorithm>

#include "clearway/collision/checker.hpp"
#include "clearway/collision/internal/queries.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "collision/src/cloud_sieve.hpp"
#include "collision/src/unseen_space.hpp"

namespace clearway {
PointCloud CollisionChecker::without_robot(const PointCloud& cloud, const Pose& X_WC, ConfigView q,
                                           double padding) const {
  detail::CloudSieve sieve(X_WC);
  sieve.add_robot(*world_, q, padding);
  return sieve.sift(cloud);
}

PointCloud without_bodies(const PointCloud& cloud, const Pose& X_WC, const World& world, const BodyPaddings& bodies) {
  detail::CloudSieve sieve(X_WC);
  for (const auto& [name, padding] : bodies) sieve.add_obstacle(world, name, padding);
  return sieve.sift(cloud);
}

DepthCounts add_depth_image(World& world, const std::string& name, const DepthImage& image, const DepthCamera& camera,
                            const CollisionModel& model, ConfigView q, const DepthOptions& options) {
  // A second image would become a part of the first, and what has since moved away would stay.
  if (std::ranges::count(world.obstacles(), name, &Obstacle::name) > 0 ||
      std::ranges::count(world.attached(), name, &AttachedBody::name) > 0)
    throw InputError("the world already has a body " + detail::quote(name) + "; remove it, or use another name");
  World loads;
  for (const AttachedBody& body : world.attached()) loads.attach(body);
  const std::shared_ptr<const detail::PreparedWorld> robot = detail::prepare_world(model, loads, detail::Deadline());
  const auto sieve_in = [&](const Pose& X_WB) {
    detail::CloudSieve sieve(X_WB);
    if (options.remove_robot) sieve.add_robot(*robot, q, *options.remove_robot);
    for (const auto& body : options.remove_bodies) sieve.add_obstacle(world, body.first, body.second);
    return sieve;
  };
  static_cast<void>(PointCloud({}, options.radius));  // Refuses a bad radius before it is used.

  std::vector<Eigen::Vector3d> points = depth_points(image, camera);
  const std::size_t valid = points.size();
  const PointCloud balls = sieve_in(camera.X_WC).sift_balls(std::move(points), options.radius);
  std::vector<Obstacle> parts{{.name = name, .shape = balls, .X_WB = camera.X_WC}};
  if (const auto& unseen = options.unseen) {
    const PointCloud cubes = detail::unseen_cubes(image, camera, *unseen);
    parts.push_back(
        {.name = name, .shape = sieve_in(unseen->X_WU).sift_cubes(cubes, unseen->cell), .X_WB = unseen->X_WU});
  }
  for (Obstacle& part : parts) world.add(std::move(part));
  return {image.metres().size() - valid, valid - balls.points().size(), balls.points().size()};
}
}  // namespace clearway
