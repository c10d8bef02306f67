#include "planning/src/proof/premises.hpp"

#include <algorithm>
#include <set>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/joint_travel.hpp"

namespace clearway::detail {
namespace {
// Metres. More spares the user the values of larger grippers, and lets a guess hide a larger collision.
constexpr double kMaxGuessedTravel = 0.1;
constexpr double kRounding = 1e-9;

void require_holonomic(const JointGroup& group) {
  for (const Joint& joint : group.robot().joints()) {
    if (!joint.nonholonomic || joint.lower == joint.upper || std::ranges::count(group.joint_names(), joint.name) == 0)
      continue;
    throw InputError("joint " + quote(joint.name) +
                     " belongs to a base that cannot slide sideways (its motion_model is not holonomic, as with a "
                     "differential drive, diff_drive), and no motion can be proved for that; leave the base's slides "
                     "out of the group, and give their values in the start");
  }
}

void require_no_guess(const JointGroup& group, const World& world, const JointValues& now) {
  if (group.guessed().empty()) return;
  const Robot& robot = group.robot();
  std::vector<MountedShape> bodies;
  for (const AttachedBody& body : world.attached()) {
    if (const auto link = robot.find_link(body.link)) bodies.push_back({*link, &body.shape, body.X_LB});
  }
  std::vector<std::string> names;
  double farthest = 0;
  for (const auto& [name, of_links] : group.guessed()) {
    const auto current = now.find(name);
    if (current != now.end() && current->second != group.held().at(name)) continue;
    const double of_bodies =
        bodies.empty() ? 0 : joint_travel(robot, robot.joint_index(name), bodies, group.options().held);
    const double travel = std::max(of_links, of_bodies);
    if (travel <= kMaxGuessedTravel + kRounding) continue;
    names.push_back(name);
    farthest = std::max(farthest, travel);
  }
  if (names.empty()) return;
  throw InputError("no value is given for " + quote_all(names) + ", outside the group, which can move geometry by " +
                   number(farthest, 3) + " m; give each its value in the start, or in the group's 'held'");
}
}  // namespace

void require_sound_premises(const JointGroup& group, const World& world, const JointValues& now) {
  require_holonomic(group);
  require_no_guess(group, world, now);
}

std::vector<std::string> loaded_links(const World& world, const std::vector<TaskStep>& task) {
  std::vector<std::string> links;
  for (const AttachedBody& body : world.attached()) {
    if (body.mass > 0) links.push_back(body.link);
  }
  std::set<std::string> loads;
  const auto note = [&loads](const auto& body) {
    if (body.mass > 0) loads.insert(body.name);
  };
  std::ranges::for_each(world.obstacles(), note);
  std::ranges::for_each(world.attached(), note);
  for (const TaskStep& step : task) {
    if (const auto* add = std::get_if<AddStep>(&step)) note(add->body);
    const auto* attach = std::get_if<AttachStep>(&step);
    if (attach != nullptr && loads.contains(attach->object)) links.push_back(attach->link);
  }
  return links;
}
}  // namespace clearway::detail
