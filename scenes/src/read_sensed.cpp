#include "scenes/src/read_sensed.hpp"

#include "clearway/parsing/load_depth_image.hpp"
#include "scenes/src/read_bodies.hpp"

namespace clearway::detail {
namespace {
UnseenSpace read_unseen(const JsonNode& node) {
  node.allow_keys({"box", "pose", "cell"});
  UnseenSpace space{read_box(node.at("box")), read_pose_of(node)};
  if (const auto cell = node.find("cell")) space.cell = cell->positive();
  return space;
}
}  // namespace

std::optional<double> read_robot_padding(const JsonNode& node) {
  if (node.is_number()) return node.not_negative();
  if (!node.is_boolean()) node.fail_expecting("true, false or a padding in metres");
  return node.boolean() ? DepthOptions().remove_robot : std::nullopt;
}

BodyPaddings read_body_paddings(const JsonNode& node) {
  BodyPaddings paddings;
  for (const JsonNode& body : node.members()) paddings[body.key()] = body.not_negative();
  return paddings;
}

void add_depth_obstacle(const JsonNode& node, const std::filesystem::path& file, const std::string& name,
                        const Pose& X_WC, Scene& scene) {
  node.allow_keys({"file", "fx", "fy", "cx", "cy", "scale", "min_depth", "max_depth", "radius", "remove_robot",
                   "remove_bodies", "unseen"});
  DepthCamera camera{node.at("fx").positive(), node.at("fy").positive(), node.at("cx").number(), node.at("cy").number(),
                     X_WC};
  if (const auto depth = node.find("min_depth")) camera.min_depth = depth->not_negative();
  if (const auto depth = node.find("max_depth")) camera.max_depth = depth->positive();
  DepthOptions options;
  if (const auto radius = node.find("radius")) options.radius = radius->positive();
  if (const auto remove = node.find("remove_robot")) options.remove_robot = read_robot_padding(*remove);
  if (const auto remove = node.find("remove_bodies")) options.remove_bodies = read_body_paddings(*remove);
  if (const auto unseen = node.find("unseen")) options.unseen = read_unseen(*unseen);
  std::optional<double> scale;
  if (const auto given = node.find("scale")) scale = given->positive();

  const DepthImage image = blaming(node.place(), [&] { return load_depth_image(file, scale); });
  const PointCloud cloud =
      blaming(node.place(), [&] { return PointCloud(depth_points(image, camera), options.radius); });
  if (cloud.points().empty() && !options.unseen)
    node.fail("no pixel has a reading in range; check 'scale', or leave the image out if nothing was seen");
  scene.obstacles.push_back({.name = name, .shape = cloud, .X_WB = X_WC});
  scene.depth_images.emplace(name, SceneDepthImage{image, camera, std::move(options)});
}
}  // namespace clearway::detail
