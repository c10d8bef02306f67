#include "python/src/poses.hpp"

#include <cmath>

#include "clearway/core/error.hpp"

namespace clearway::python {
namespace {
Pose from_matrix(const double* values, const std::string& what) {
  if (values[12] != 0 || values[13] != 0 || values[14] != 0 || !(std::abs(values[15] - 1) < 1e-9))
    throw InputError(what + " must have 0, 0, 0, 1 as its last row; is it transposed?");
  Pose pose = Pose::Identity();
  for (int i = 0; i < 12; ++i) pose(i / 4, i % 4) = values[i];
  // A rotation in single precision, or typed to three decimals, is made exact. Any other matrix is refused later.
  constexpr double kRounding = 2e-3;
  const Eigen::Matrix3d given = pose.linear();
  const Eigen::Matrix3d exact = Eigen::Quaterniond(given).normalized().toRotationMatrix();
  if (const double error = (given - exact).norm(); error > 1e-12 && error <= kRounding) pose.linear() = exact;
  return pose;
}

Pose from_row(const double* values, const std::string& what) {
  constexpr double kRounding = 0.02;  // As in files: it lets 0.7 stand for the square root of a half.
  const Eigen::Quaterniond turn(values[6], values[3], values[4], values[5]);
  if (!(std::abs(turn.norm() - 1) <= kRounding))
    throw InputError(what + " must be x, y, z and then a unit quaternion qx, qy, qz, qw");
  Pose pose = make_pose({values[0], values[1], values[2]});
  pose.linear() = turn.normalized().toRotationMatrix();
  return pose;
}
}  // namespace

Pose read_pose(py::handle value, const std::string& what) {
  return from_matrix(read_array(value, what, {4, 4}).values.data(), what);
}

std::vector<Pose> read_poses(py::handle value, const std::string& what) {
  const Array array = read_array(value, what);
  if (array.fits({4, 4})) return {from_matrix(array.values.data(), what)};
  const bool has_rows = array.fits({kAnySize, 7});
  if (!has_rows && !array.fits({kAnySize, 4, 4}) && !array.fits({0}))
    throw InputError(what + " must have the shape (n, 4, 4) or (n, 7), not " + shape_text(array.shape));
  std::vector<Pose> poses;
  poses.reserve(array.shape[0]);
  for (py::ssize_t i = 0; i < array.shape[0]; ++i) {
    const std::string item = what + "[" + std::to_string(i) + "]";
    poses.push_back(has_rows ? from_row(&array.values[7 * i], item) : from_matrix(&array.values[16 * i], item));
  }
  return poses;
}

py::object write_poses(const std::vector<Pose>& poses) {
  Array array{{std::ssize(poses), 4, 4}, {}};
  array.values.reserve(16 * poses.size());
  for (const Pose& pose : poses) {
    for (int i = 0; i < 16; ++i) array.values.push_back(pose.matrix()(i / 4, i % 4));
  }
  return write_array(array);
}
}  // namespace clearway::python
