#pragma once
#include "clearway/core/pose.hpp"
#include "python/src/values.hpp"

// Poses as arrays. A list of them crosses as one array, since a tool path may have many thousands.
namespace clearway::python {
/// From a 4 x 4 array.
[[nodiscard]] Pose read_pose(py::handle value, const std::string& what);
/// From one 4 x 4 array or n of them, or from n rows of x, y, z, qx, qy, qz and qw.
[[nodiscard]] std::vector<Pose> read_poses(py::handle value, const std::string& what);
/// As an n x 4 x 4 array.
[[nodiscard]] py::object write_poses(const std::vector<Pose>& poses);
}  // namespace clearway::python
