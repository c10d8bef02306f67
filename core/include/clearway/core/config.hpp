#pragma once
#include <Eigen/Core>
#include <functional>
#include <map>
#include <string>

namespace clearway {
/// One value for each joint of a group, in the group's order: radians, or metres for a prismatic joint.
using Config = Eigen::Matrix<double, Eigen::Dynamic, 1, Eigen::DontAlign>;
/// A read-only view of a `Config`, or of any Eigen vector of doubles.
using ConfigView = const Eigen::Ref<const Config>&;
/// Values by joint name.
using JointValues = std::map<std::string, double, std::less<>>;
}  // namespace clearway
