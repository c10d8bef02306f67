#include "clearway/parsing/internal/units.hpp"

#include <algorithm>
#include <limits>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"

namespace clearway::detail {
namespace {
// Lower bounds catch smaller parts in millimetres, and ask for the scale of more things that truly are that large.
constexpr double kMaxLength = 40;        ///< Of a fixed body.
constexpr double kMaxThickness = 15;     ///< The least of its three sides.
constexpr double kMaxFloorLength = 200;  ///< Of one that is as thin as a floor or a wall,
constexpr double kFloorThickness = 0.5;  ///< which few parts in millimetres are.
// A small part that was exported where it stands in its assembly is this thick, and this far from the file's origin.
// What is farther still is in survey coordinates.
constexpr double kPartThickness = 4;
constexpr double kMinPartOffset = 100;
constexpr double kMaxPartOffset = 10'000;
// What rides on a link may reach this far from it, or this many times the robot's size.
constexpr double kMaxReach = 10;
constexpr double kMaxReachOfRobot = 5;
// A scale this small that leaves a mesh this short has converted it from millimetres twice.
constexpr double kUnitScale = 0.01;
constexpr double kMinScaledLength = 0.003;
constexpr double kMaxStoredRounding = 1e-3;

constexpr const char* kSeems = ", so it seems to be in millimetres";

std::string metres(double length) { return number(length, 4) + " m"; }
}  // namespace

Eigen::AlignedBox3d bounds_of(const Mesh& mesh) {
  Eigen::AlignedBox3d bounds;
  for (const Eigen::Vector3d& vertex : mesh.vertices()) bounds.extend(vertex);
  return bounds;
}

Eigen::AlignedBox3d bulk_of(const std::vector<Eigen::Vector3d>& points) {
  constexpr std::size_t kSamples = 1000;  // More take longer, and place the quartiles better.
  Eigen::AlignedBox3d bulk;
  for (int axis = 0; axis < 3 && !points.empty(); ++axis) {
    std::vector<double> values;
    for (std::size_t i = 0; i < points.size(); i += 1 + points.size() / kSamples) values.push_back(points[i][axis]);
    std::ranges::sort(values);
    bulk.min()[axis] = values[values.size() / 4];
    bulk.max()[axis] = values[values.size() - 1 - values.size() / 4];
  }
  return bulk;
}

std::string doubt_of_units(const Eigen::AlignedBox3d& bounds) {
  if (bounds.isEmpty()) return {};
  const double length = bounds.sizes().maxCoeff();
  const double thickness = bounds.sizes().minCoeff();
  if (length > (thickness <= kFloorThickness ? kMaxFloorLength : kMaxLength) || thickness > kMaxThickness) {
    return "is " + metres(length) + " long" + kSeems;
  }
  const double offset = bounds.exteriorDistance(Eigen::Vector3d::Zero());
  if (thickness <= kPartThickness || offset <= kMinPartOffset || offset >= kMaxPartOffset) return {};
  return "is " + metres(length) + " long and " + metres(offset) + " from its origin" + kSeems;
}

std::string doubt_of_units(const Mesh& mesh, const Pose& X_LM, double robot_size) {
  double reach = 0;
  for (const Eigen::Vector3d& vertex : mesh.vertices()) reach = std::max(reach, (X_LM * vertex).norm());
  if (reach <= std::max(kMaxReach, kMaxReachOfRobot * robot_size)) return {};
  return "reaches " + metres(reach) + " from its link" + kSeems;
}

std::string doubt_of_scale(const Mesh& mesh, const Eigen::Vector3d& scale) {
  if (scale.cwiseAbs().maxCoeff() > kUnitScale) return {};
  const double length = bounds_of(mesh).sizes().maxCoeff();
  if (length >= kMinScaledLength) return {};
  return "is only " + millimetres(length) + " long at its scale, so its file seems to be in metres";
}

void require_unrounded(const Eigen::AlignedBox3d& bounds, const std::string& file) {
  const double offset = bounds.isEmpty() ? 0 : bounds.exteriorDistance(Eigen::Vector3d::Zero());
  const double step = offset * std::numeric_limits<float>::epsilon();
  if (step <= kMaxStoredRounding) return;
  throw InputError(file, "its coordinates are " + metres(offset) +
                             " from their origin and saved in single precision, which moves them by up to " +
                             millimetres(step) +
                             "; export it about a nearby origin and give it a pose, or as text. If it is in "
                             "millimetres, give it a scale of 0.001");
}
}  // namespace clearway::detail
