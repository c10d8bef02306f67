#include "clearway/collision/checker.hpp"

#include <algorithm>
#include <limits>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "collision/src/continuous/continuous_check.hpp"
#include "collision/src/narrowphase/discrete_check.hpp"
#include "collision/src/prepared_robot.hpp"
#include "collision/src/probe.hpp"

namespace clearway {
namespace {
/// Of neighbours that have the same key.
template <class Item, class Key>
void keep_first_of_each(std::vector<Item>& items, const Key& key) {
  const auto same = [&key](const Item& a, const Item& b) { return key(a) == key(b); };
  items.erase(std::unique(items.begin(), items.end(), same), items.end());
}

using detail::BodyPair;
using detail::PreparedWorld;
using detail::Scratch;

Proximity named(const PreparedWorld& arena, const BodyPair& pair) {
  return {arena.name_of(pair.a->owner), arena.name_of(pair.b->owner), pair.distance};
}

/// Each pair of names that does not keep the demand, once, deepest first.
std::vector<Proximity> contacts_at(const PreparedWorld& arena, const double* q, const detail::Demand& demand,
                                   Scratch& scratch) {
  std::vector<BodyPair> found;
  detail::find_contacts(arena, q, demand, std::numeric_limits<std::size_t>::max(), scratch, found);
  const auto key = [](const BodyPair& pair) {
    return std::tuple(pair.a, pair.b->owner, pair.b->obstacle ? nullptr : pair.b);
  };
  std::ranges::sort(found, {}, key);
  keep_first_of_each(found, key);
  std::vector<Proximity> contacts;
  for (BodyPair& pair : found) {
    pair.distance = detail::signed_distance(arena, q, pair, scratch);
    contacts.push_back(named(arena, pair));
  }
  const auto names = [](const Proximity& contact) { return std::tie(contact.first, contact.second); };
  std::ranges::sort(contacts, {}, [](const Proximity& c) { return std::tie(c.first, c.second, c.distance); });
  keep_first_of_each(contacts, names);
  std::ranges::stable_sort(contacts, {}, &Proximity::distance);
  return contacts;
}

std::optional<Proximity> clearance_at(const PreparedWorld& arena, const double* q, Scratch& scratch) {
  if (const auto touching = contacts_at(arena, q, {}, scratch); !touching.empty()) return touching.front();
  const auto nearest = detail::nearest_pair(arena, q, scratch);
  return nearest ? std::optional(named(arena, *nearest)) : std::nullopt;
}

std::optional<TimedProximity> contact_at_start(const PreparedWorld& arena, const double* q, double time,
                                               Scratch& scratch) {
  const auto contacts = contacts_at(arena, q, {arena.margin, 0}, scratch);
  return contacts.empty() ? std::nullopt : std::optional(TimedProximity{contacts.front(), time});
}

/// The first contact along the curve in the scratch memory, whose start is free.
std::optional<TimedProximity> contact_along(const PreparedWorld& arena, Scratch& scratch) {
  const auto doubt = detail::prove(arena, scratch.spline, {arena.margin, 0}, detail::Seek::kFirst, scratch);
  if (!doubt) return std::nullopt;
  Config q(arena.layout->tree.variables);
  scratch.spline.evaluate(doubt->time, q.data());
  BodyPair pair{doubt->a, doubt->b};
  pair.distance = detail::signed_distance(arena, q.data(), pair, scratch);
  return TimedProximity{named(arena, pair), doubt->time};
}

void require_joints(const JointGroup& group, const Trajectory& trajectory) {
  if (trajectory.joint_names() != group.joint_names()) {
    throw InputError("the trajectory has the joints " + detail::quote_all(trajectory.joint_names()) +
                     ", but the group has " + detail::quote_all(group.joint_names()));
  }
  detail::require_checkable(trajectory.points().front().positions, group, "the trajectory");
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

CollisionWorkspace::CollisionWorkspace() : scratch_(std::make_unique<Scratch>()) {}
CollisionWorkspace::CollisionWorkspace(CollisionWorkspace&&) noexcept = default;
CollisionWorkspace& CollisionWorkspace::operator=(CollisionWorkspace&&) noexcept = default;
CollisionWorkspace::~CollisionWorkspace() = default;

CollisionChecker::CollisionChecker(const CollisionModel& model, const World& world)
    : prepared_(std::make_shared<const PreparedWorld>(model.prepared_, world)) {}

const JointGroup& CollisionChecker::group() const { return prepared_->robot->group; }

bool CollisionChecker::is_free(ConfigView q, CollisionWorkspace& workspace) const {
  detail::require_checkable(q, group(), "the configuration");
  std::vector<BodyPair> found;
  detail::find_contacts(*prepared_, q.data(), {prepared_->margin, 0}, 1, *workspace.scratch_, found);
  return found.empty();
}

std::vector<Proximity> CollisionChecker::contacts(ConfigView q, CollisionWorkspace& workspace) const {
  detail::require_checkable(q, group(), "the configuration");
  return contacts_at(*prepared_, q.data(), {prepared_->margin, 0}, *workspace.scratch_);
}

std::optional<Proximity> CollisionChecker::clearance(ConfigView q, CollisionWorkspace& workspace) const {
  detail::require_checkable(q, group(), "the configuration");
  return clearance_at(*prepared_, q.data(), *workspace.scratch_);
}

std::optional<TimedProximity> CollisionChecker::first_contact(ConfigView from, ConfigView to,
                                                              CollisionWorkspace& workspace) const {
  detail::require_checkable(from, group(), "the start of the motion");
  detail::require_checkable(to, group(), "the end of the motion");
  Scratch& scratch = *workspace.scratch_;
  if (auto contact = contact_at_start(*prepared_, from.data(), 0, scratch)) return contact;
  scratch.spline.set_line(from.data(), to.data(), static_cast<int>(from.size()));
  return contact_along(*prepared_, scratch);
}

std::optional<TimedProximity> CollisionChecker::first_contact(const Trajectory& trajectory,
                                                              CollisionWorkspace& workspace) const {
  require_joints(group(), trajectory);
  Scratch& scratch = *workspace.scratch_;
  const TrajectoryPoint& start = trajectory.points().front();
  auto contact = contact_at_start(*prepared_, start.positions.data(), start.time, scratch);
  if (contact || trajectory.points().size() == 1) return contact;
  scratch.spline.set_trajectory(trajectory);
  return contact_along(*prepared_, scratch);
}

std::optional<TimedProximity> CollisionChecker::clearance(const Trajectory& trajectory,
                                                          CollisionWorkspace& workspace) const {
  require_joints(group(), trajectory);
  Scratch& scratch = *workspace.scratch_;
  std::optional<TimedProximity> least;
  const auto measure = [&](double time) {
    const auto here = clearance_at(*prepared_, trajectory.sample(time).positions.data(), scratch);
    if (here && (!least || here->distance < least->distance)) least = TimedProximity{*here, time};
  };
  measure(trajectory.points().front().time);
  if (!least || trajectory.points().size() == 1) return least;
  measure(trajectory.duration());
  // Bisects between a gap that is proved to be kept and one that some instant is known to break.
  constexpr double kPrecision = 9e-5;
  scratch.spline.set_trajectory(trajectory);
  double kept = -kPrecision;
  for (double broken = least->distance; broken > 0 && (kept < 0 || broken - kept > kPrecision);) {
    const double gap = kept < 0 ? 0 : (kept + broken) / 2;
    if (const auto doubt = detail::prove(*prepared_, scratch.spline, {gap, gap}, detail::Seek::kAny, scratch)) {
      measure(doubt->time);
      broken = std::min(gap, least->distance);
    } else {
      kept = gap;
    }
  }
  return least;
}
}  // namespace clearway
