#pragma once
#include <string>

#include "clearway/core/config.hpp"
#include "clearway/core/pose.hpp"
#include "clearway/core/shape.hpp"

// Checks of what callers pass in. Each returns what is wrong as the end of a sentence, or null if nothing is.
namespace clearway::detail {
[[nodiscard]] const char* fault_of(const Pose& pose);
[[nodiscard]] const char* fault_of(const Shape& shape);

/// A direction at unit length. @throws InputError, which calls it `what`, if it is zero or not finite.
[[nodiscard]] Eigen::Vector3d unit_direction(const Eigen::Vector3d& direction, const std::string& what);

/// @throws InputError, which calls the configuration `what`, unless it holds `size` finite values.
void require_config(ConfigView q, Eigen::Index size, const char* what);
}  // namespace clearway::detail
