#pragma once
#include <memory>
#include <optional>
#include <string_view>

#include "clearway/model/description.hpp"

namespace clearway {
/// A checked, immutable tree of links and joints. Copies share it, and any number of threads may use it.
class Robot {
 public:
  /// @throws InputError unless the links and joints form one tree with unique names, finite numbers and ordered limits.
  explicit Robot(RobotDescription description);

  /// The description in a normal form. Links are in depth-first order from the root, `links()[0]`, and `joints()[i]`
  /// carries `links()[i + 1]`. Axes have unit length, a continuous joint has infinite position limits, and a mimic
  /// names a movable joint that mimics none.
  [[nodiscard]] const RobotDescription& description() const;
  [[nodiscard]] const std::vector<Link>& links() const { return description().links; }
  [[nodiscard]] const std::vector<Joint>& joints() const { return description().joints; }

  /// Places in `links()` and `joints()`.
  [[nodiscard]] std::optional<std::size_t> find_link(std::string_view name) const;
  [[nodiscard]] std::optional<std::size_t> find_joint(std::string_view name) const;
  /// As above. @throws InputError, which suggests the nearest name, if there is none.
  [[nodiscard]] std::size_t link_index(std::string_view name) const;
  [[nodiscard]] std::size_t joint_index(std::string_view name) const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};
}  // namespace clearway
