#include "clearway/parsing/load_point_cloud.hpp"

#include <Eigen/Geometry>
#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "clearway/parsing/internal/units.hpp"
#include "parsing/src/cloud/cloud_file.hpp"
#include "parsing/src/ply/ply.hpp"

namespace clearway {
namespace {
using detail::CloudFile;

/// The first word that is not in a comment.
std::string_view first_word(std::string_view text) {
  while (!text.empty() && std::string_view("#\r\n").find(text.front()) != std::string_view::npos) {
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  }
  return text.substr(0, text.find_first_of(" \t\r\n"));
}

void take_ply(detail::PlyData ply, CloudFile& cloud) {
  if (ply.has_faces) {
    cloud.warn("only the vertices are read, and its faces are no obstacle; to keep them, give the file as a 'mesh'");
  }
  cloud.points = std::move(ply.vertices);
  cloud.dropped = std::erase_if(cloud.points, [](const Eigen::Vector3d& point) { return !point.allFinite(); });
  cloud.single_precision = ply.single_precision;
}

/// The content tells the format. Only XYZ, which has no mark of its own, goes by the name.
void read_any(std::string bytes, const std::string& extension, CloudFile& cloud) {
  constexpr std::array kPlain{"", ".xyz", ".xyzn", ".xyzrgb", ".txt", ".csv", ".tsv", ".asc", ".pts"};
  const std::string_view head = std::string_view(bytes).substr(0, std::size_t{1} << 20U);
  if (head.starts_with("# Octomap OcTree")) return detail::read_octomap(bytes, cloud);
  if (extension == ".bt" || extension == ".ot") cloud.refuse("the file does not begin with '# Octomap OcTree'");
  const bool plain = std::ranges::count(kPlain, extension) > 0;
  const auto is_pcd = [](std::string_view word) { return word == "VERSION" || word == "FIELDS"; };
  if (!plain && extension != ".ply" && extension != ".pcd" && first_word(head) != "ply" && !is_pcd(first_word(head))) {
    cloud.refuse("this is no kind of point cloud that clearway reads; convert it to PLY, PCD, XYZ or OctoMap");
  }
  const bool binary =
      head.find("\nformat binary_") != std::string_view::npos || head.find("\nDATA binary") != std::string_view::npos;
  if (!binary) bytes = detail::normalize_lines(std::move(bytes), cloud.name);
  if (first_word(bytes) == "ply") return take_ply(detail::read_ply(bytes, cloud.name, detail::PlyUse::kCloud), cloud);
  if (is_pcd(first_word(bytes))) return detail::read_pcd(bytes, cloud);
  if (extension == ".ply") cloud.refuse("the file does not begin with 'ply'");
  if (extension == ".pcd") cloud.refuse("the file does not begin with 'VERSION' or 'FIELDS', as a PCD file does");
  detail::read_xyz(bytes, cloud);
}

void apply_scale(double scale, CloudFile& cloud) {
  Eigen::AlignedBox3d bounds;
  for (Eigen::Vector3d& point : cloud.points) bounds.extend(point *= scale);
  for (double& side : cloud.sides) side *= scale;
  if (cloud.single_precision) detail::require_unrounded(bounds, cloud.name);
}
}  // namespace

PointCloud load_point_cloud(const std::filesystem::path& file, const PointCloudOptions& options,
                            std::vector<std::string>* warnings) {
  CloudFile cloud{.name = file.string()};
  if (!(options.scale > 0 && std::isfinite(options.scale))) cloud.refuse("the scale must be finite and above 0");
  read_any(detail::read_file(file), detail::lower_case(file.extension().string()), cloud);
  if (cloud.points.empty()) {
    cloud.refuse(cloud.dropped == 0 ? "the file holds no points; leave it out if nothing was seen"
                                    : "none of the file's " + std::to_string(cloud.dropped) + " points is finite");
  }
  if (cloud.dropped > 0) {
    cloud.warn(std::to_string(cloud.dropped) + " of " + std::to_string(cloud.dropped + cloud.points.size()) +
               " points are not finite, and were left out; what the sensor did not see counts as free");
  }
  if (cloud.sides.empty() && !options.radius) {
    cloud.refuse("points need a 'radius'; give about the distance between neighbours, so that a surface has no holes");
  }
  apply_scale(options.scale, cloud);
  if (options.scale == 1 && cloud.sides.empty()) {
    if (const std::string doubt = detail::doubt_of_units(detail::bulk_of(cloud.points)); !doubt.empty())
      cloud.warn("the cloud " + doubt + "; if so, set 'scale' to 0.001");
  }
  if (warnings != nullptr) warnings->insert(warnings->end(), cloud.warnings.begin(), cloud.warnings.end());
  try {
    if (cloud.sides.empty()) return {std::move(cloud.points), options.radius.value_or(0)};
    return {std::move(cloud.points), std::move(cloud.sides), options.radius.value_or(0)};
  } catch (const InputError& error) {
    cloud.refuse(error.what());
  }
}
}  // namespace clearway
