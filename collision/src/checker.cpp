#include "clearway/collision/checker.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "collision/src/narrowphase/clearance.hpp"
#include "collision/src/prepared_robot.hpp"
#include "collision/src/scratch.hpp"

namespace clearway {
namespace {
using detail::PairKind;
using detail::Query;
using detail::Spline;

/// Deepest first.
std::vector<Proximity> contacts_at(const Query& query, const double* q) {
  std::vector<Proximity> found;
  for (const detail::Contact& contact : contacts(query, q)) found.push_back(signed_distance(query, q, contact.pair));
  std::ranges::sort(found, {}, [](const Proximity& one) { return std::tie(one.distance, one.first, one.second); });
  return found;
}

std::optional<TimedProximity> first_contact_on(const Query& query, const Spline& curve) {
  Config q(curve.joints());
  curve.evaluate(curve.begin(), q.data());
  if (const auto found = contacts_at(query.after(curve.begin()), q.data()); !found.empty())
    return TimedProximity{found[0], curve.begin()};
  const auto contact = continuous_check(query, curve, detail::ContactSearch::kFirst);
  if (!contact) return std::nullopt;
  curve.evaluate(contact->time, q.data());
  return TimedProximity{signed_distance(query.after(contact->time), q.data(), contact->pair), contact->time};
}

const Spline& curve_of(const Query& query, const Trajectory& trajectory) {
  const JointGroup& group = query.world.robot->group;
  if (trajectory.joint_names() != group.joint_names()) {
    throw InputError("the trajectory has the joints " + detail::quote_all(trajectory.joint_names()) +
                     ", but the group has " + detail::quote_all(group.joint_names()));
  }
  detail::require_checkable(trajectory.points().front().positions, group, "the trajectory");
  query.scratch.spline.set_trajectory(trajectory);
  return query.scratch.spline;
}

const double* checked(ConfigView q, const JointGroup& group, const char* what = "the configuration") {
  detail::require_checkable(q, group, what);
  return q.data();
}
}  // namespace

void detail::require_checkable(ConfigView q, const JointGroup& group, const char* what) {
  require_config(q, group.size(), what);
  const double largest = q.size() == 0 ? 0 : q.cwiseAbs().maxCoeff();
  if (largest > Spline::kFarthest) {
    throw InputError(std::string(what) + " holds a value beyond " + number(Spline::kFarthest) +
                     ", which is too large to be checked; values are in radians and metres");
  }
  for (const Joint& joint : group.robot().joints()) {
    if (!joint.mimic || largest * std::abs(joint.mimic->multiplier) <= Spline::kFarthest) continue;
    throw InputError(joint.source, "mimic joint " + quote(joint.name) + " has the multiplier " +
                                       number(joint.mimic->multiplier) + ", which is too large to be checked where " +
                                       what + " holds " + number(largest) + "; is the multiplier right?");
  }
}

CollisionWorkspace::CollisionWorkspace() : scratch_(std::make_unique<detail::Scratch>()) {}
CollisionWorkspace::CollisionWorkspace(CollisionWorkspace&&) noexcept = default;
CollisionWorkspace& CollisionWorkspace::operator=(CollisionWorkspace&&) noexcept = default;
CollisionWorkspace::~CollisionWorkspace() = default;

CollisionChecker::CollisionChecker(const CollisionModel& model, const World& world)
    : world_(detail::prepare_world(model, world, {})) {}

const JointGroup& CollisionChecker::group() const { return world_->robot->group; }

Query CollisionChecker::query(CollisionWorkspace& workspace) const { return {*world_, world_->table, workspace}; }

bool CollisionChecker::is_free(ConfigView q, CollisionWorkspace& workspace) const {
  return detail::is_free(query(workspace), checked(q, group()));
}

Config CollisionChecker::distance_gradient(ConfigView q, const Proximity& pair, CollisionWorkspace& workspace) const {
  const detail::BodyPair ids{world_->bodies.find(pair.first, "the pair").front(),
                             world_->bodies.find(pair.second, "the pair").back()};
  return detail::distance_gradient(query(workspace), checked(q, group()), ids);
}

std::vector<Proximity> CollisionChecker::contacts(ConfigView q, CollisionWorkspace& workspace) const {
  return contacts_at(query(workspace), checked(q, group()));
}

std::optional<Proximity> CollisionChecker::obstacle_clearance(ConfigView q, CollisionWorkspace& workspace) const {
  return detail::clearance(query(workspace), PairKind::kObstacle, checked(q, group()));
}

std::optional<Proximity> CollisionChecker::self_clearance(ConfigView q, CollisionWorkspace& workspace) const {
  return detail::clearance(query(workspace), PairKind::kSelf, checked(q, group()));
}

std::optional<Proximity> CollisionChecker::clearance(ConfigView q, CollisionWorkspace& workspace) const {
  return detail::clearance(query(workspace), checked(q, group()));
}

std::optional<TimedProximity> CollisionChecker::first_contact(ConfigView from, ConfigView to,
                                                              CollisionWorkspace& workspace) const {
  const Query asked = query(workspace);
  asked.scratch.spline.set_line(checked(from, group(), "the start of the motion"),
                                checked(to, group(), "the end of the motion"), static_cast<int>(group().size()));
  return first_contact_on(asked, asked.scratch.spline);
}

std::optional<TimedProximity> CollisionChecker::first_contact(const Trajectory& trajectory,
                                                              CollisionWorkspace& workspace) const {
  return first_contact_on(query(workspace), curve_of(query(workspace), trajectory));
}

std::optional<TimedProximity> CollisionChecker::obstacle_clearance(const Trajectory& trajectory,
                                                                   CollisionWorkspace& workspace) const {
  return detail::clearance(query(workspace), PairKind::kObstacle, curve_of(query(workspace), trajectory));
}

std::optional<TimedProximity> CollisionChecker::self_clearance(const Trajectory& trajectory,
                                                               CollisionWorkspace& workspace) const {
  return detail::clearance(query(workspace), PairKind::kSelf, curve_of(query(workspace), trajectory));
}

std::optional<TimedProximity> CollisionChecker::clearance(const Trajectory& trajectory,
                                                          CollisionWorkspace& workspace) const {
  return detail::nearer(obstacle_clearance(trajectory, workspace), self_clearance(trajectory, workspace));
}
}  // namespace clearway
