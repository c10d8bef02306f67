#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "clearway/collision/internal/contact_table.hpp"
#include "clearway/collision/world.hpp"
#include "clearway/model/robot.hpp"

namespace clearway::detail {
/// The names behind the ids of one robot in one world.
class BodyIndex {
 public:
  /// @throws InputError if a body is attached to a link that does not exist.
  BodyIndex(Robot robot, const World& world);

  [[nodiscard]] bool is_obstacle(BodyId body) const { return body >= first_obstacle_; }
  [[nodiscard]] bool is_attached(BodyId body) const { return body >= first_attached_ && !is_obstacle(body); }
  /// Whether it is what lies outside the world's zone.
  [[nodiscard]] bool is_zone(BodyId body) const { return has_zone_ && is_obstacle(body) && name(body) == Zone::kName; }
  [[nodiscard]] BodyId first_obstacle() const { return first_obstacle_; }
  /// The link that a body of the robot is, or rides on.
  [[nodiscard]] std::size_t link(BodyId body) const;
  [[nodiscard]] const std::string& name(BodyId body) const;
  /// Of `world.attached()`, and then of `world.obstacles()`.
  [[nodiscard]] BodyId of_part(std::size_t part) const { return parts_[part]; }

  /// All that has a name: a link first, and an obstacle last.
  /// @throws InputError, which begins with `what`, if nothing has.
  [[nodiscard]] std::vector<BodyId> find(const std::string& name, const std::string& what) const;

 private:
  /// The place of an obstacle's name in `slots_`, or the empty one where it belongs.
  [[nodiscard]] std::size_t slot_of(std::string_view name) const;

  Robot robot_;
  bool has_zone_;
  BodyId first_attached_;
  BodyId first_obstacle_{};
  std::vector<std::string> names_;  ///< From the first attached body on.
  std::vector<std::size_t> links_;  ///< Of the attached bodies.
  std::vector<BodyId> parts_;
  std::vector<int>
      slots_;  ///< A hash table of places in `names_`. Every plan fills it, so it has no nodes to allocate.
};
}  // namespace clearway::detail
