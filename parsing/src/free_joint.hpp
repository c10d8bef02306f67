#pragma once
#include <string>
#include <vector>

#include "clearway/model/robot.hpp"

namespace clearway::detail {
enum class Freedom { kPlanar, kFloating };

/// The names of the single joints that a planar or floating joint becomes, such as "base/x".
[[nodiscard]] std::vector<std::string> free_joint_parts(const std::string& name, Freedom freedom);

/// Adds a planar or floating joint as a chain of single joints, with a bare link between each two.
/// `joint` gives its name, links, origin, rates, source and, if it is planar, its plane's normal in `axis`.
/// Its slides take its position limits if those are finite. Otherwise they, like pitch and roll, are locked at zero
/// until they get bounds.
void add_free_joint(const Joint& joint, Freedom freedom, RobotDescription& description);
/// The places in `robot.joints()` of the parts of a planar or floating joint. Empty if there is none of this name.
[[nodiscard]] std::vector<std::size_t> find_free_joint(const Robot& robot, const std::string& name);
}  // namespace clearway::detail
