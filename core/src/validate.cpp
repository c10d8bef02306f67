#include "clearway/core/internal/validate.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"

namespace clearway::detail {
namespace {
constexpr double kLargest = 1e7;  // Metres. Its square is far from overflow in single precision.

bool is_length(double value) { return value >= 0 && value <= kLargest; }
bool has_valid_size(const Box& box) {
  return is_length(box.size.x()) && is_length(box.size.y()) && is_length(box.size.z());
}
bool has_valid_size(const Sphere& sphere) { return is_length(sphere.radius); }
bool has_valid_size(const Cylinder& cylinder) { return is_length(cylinder.radius) && is_length(cylinder.length); }
bool has_valid_size(const Capsule& capsule) { return is_length(capsule.radius) && is_length(capsule.length); }
bool has_valid_size(const Mesh& /*checked when it was made*/) { return true; }
bool has_valid_size(const PointCloud& /*checked when it was made*/) { return true; }
}  // namespace

const char* fault_of(const Pose& pose) {
  if (!(pose.affine().array().abs() <= kLargest).all()) return "has a pose that is not finite, or over 1e7 m away";
  const Eigen::Vector3d x = pose.linear().col(0);
  const Eigen::Vector3d y = pose.linear().col(1);
  const double error = std::max({std::abs(x.squaredNorm() - 1), std::abs(y.squaredNorm() - 1), std::abs(x.dot(y)),
                                 (x.cross(y) - pose.linear().col(2)).cwiseAbs().maxCoeff()});
  if (error > 1e-9) {
    return "has a pose whose matrix is not a rotation; make it orthonormal, or normalize its quaternion";
  }
  return nullptr;
}

const char* fault_of(const Shape& shape) {
  const bool valid = std::visit([](const auto& one) { return has_valid_size(one); }, shape);
  return valid ? nullptr : "has a size that is negative, not finite or over 1e7 m";
}

Eigen::Vector3d unit_direction(const Eigen::Vector3d& direction, const std::string& what) {
  if (!std::isnormal(direction.squaredNorm())) throw InputError(what + " must be a finite direction that is not zero");
  return direction.normalized();
}

void require_config(ConfigView q, Eigen::Index size, const char* what) {
  if (q.size() != size) {
    throw InputError(std::string(what) + " has " + std::to_string(q.size()) + " values, but the group has " +
                     std::to_string(size) + " joints");
  }
  if (!q.allFinite()) throw InputError(std::string(what) + " holds a value that is not finite");
}
}  // namespace clearway::detail
