// What the reader of scenes calls that would bring in a planner, or a parser that has a target of its own.
#include "clearway/parsing/load_depth_image.hpp"
#include "clearway/parsing/load_mesh.hpp"
#include "clearway/parsing/load_point_cloud.hpp"
#include "clearway/parsing/load_tool_path.hpp"
#include "clearway/parsing/load_world.hpp"
#include "clearway/planning/request.hpp"

namespace clearway {
std::vector<std::string> planner_names() { return {"rrt-connect", "ompl:RRTConnect"}; }

Mesh load_mesh(const std::filesystem::path& /*file*/, const Eigen::Vector3d& scale,
               std::vector<std::string>* /*warnings*/) {
  return {{{scale.x(), 0, 0}, {0, scale.y(), 0}, {0, 0, scale.z()}}, {{0, 1, 2}}};
}

PointCloud load_point_cloud(const std::filesystem::path& /*file*/, const PointCloudOptions& options,
                            std::vector<std::string>* /*warnings*/) {
  return {{{options.scale, 0, 0}}, options.radius.value_or(1)};
}

DepthImage load_depth_image(const std::filesystem::path& /*file*/, std::optional<double> scale) {
  return {2, 2, std::array<std::uint16_t, 4>{0, 500, 1000, 65535}, scale};
}

std::vector<Pose> load_tool_path(const std::filesystem::path& /*file*/) { return {2, Pose::Identity()}; }

std::vector<WorldShape> load_world(const std::filesystem::path& /*file*/, const LoadOptions& /*options*/,
                                   std::vector<std::string>* /*warnings*/) {
  return {{.name = "ball", .shape = Sphere{1}}, {.name = "pin", .shape = Sphere{0.1}}};
}
}  // namespace clearway
