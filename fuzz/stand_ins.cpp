// What the parsers call that would leave the working folder, or would bring in a planner or another library's parser.
#include <fstream>
#include <iterator>

#include "clearway/core/error.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "clearway/parsing/load_mesh.hpp"
#include "clearway/parsing/load_point_cloud.hpp"
#include "clearway/parsing/load_world.hpp"
#include "clearway/planning/request.hpp"
#include "parsing/src/file_locator.hpp"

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

std::vector<WorldShape> load_world(const std::filesystem::path& /*file*/, const LoadOptions& /*options*/,
                                   std::vector<std::string>* /*warnings*/) {
  return {{.name = "ball", .shape = Sphere{1}}, {.name = "pin", .shape = Sphere{0.1}}};
}

namespace detail {
/// Reads only what lies directly in the working folder, as a xacro file can compute any path.
std::string read_file(const std::filesystem::path& path, std::size_t /*most_bytes*/,
                      std::chrono::milliseconds /*patience*/) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path.filename(), error)) throw InputError(path.string(), "no such file");
  std::ifstream in(path.filename(), std::ios::binary);
  return {std::istreambuf_iterator<char>(in), {}};
}

// Every package is the working folder.
FileLocator::FileLocator(const std::filesystem::path& /*file*/, const LoadOptions& /*options*/) {}

FileLocator::Result FileLocator::find(const std::string& uri) const {
  return {std::filesystem::path(uri).filename(), {}, {}};
}

FileLocator::Result FileLocator::find_package(const std::string& name) const {
  return {name.empty() ? "" : ".", {}, {}};
}

std::string FileLocator::explain_miss(const std::string& uri, const Result& /*result*/) { return uri; }
}  // namespace detail
}  // namespace clearway
