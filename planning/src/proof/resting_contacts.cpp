// Which pairs may rest at an end of a motion, and under what rule.
#include "planning/src/proof/resting_contacts.hpp"

#include <algorithm>

#include "clearway/model/internal/joint_drive.hpp"

namespace clearway::detail {
namespace {
bool has(const std::vector<BodyId>& bodies, BodyId body) { return std::ranges::count(bodies, body) > 0; }

/// No deeper than it is, if that is at most `most`.
std::optional<PairRule> no_deeper(const Query& query, const Config& q, const Contact& contact, BodyId part,
                                  double most) {
  const auto depth = contact.distance > 0 ? 0.0 : overlap_depth(query, q.data(), contact.pair, part, most * (1 + 1e-3));
  return depth ? std::optional(PairRule{-(*depth + kRestingPlay), part}) : std::nullopt;
}

/// Whether an event leaves a finger that is deep in its part where it is, or sets off straight out of it.
bool stays_or_opens(const Query& query, const Config& q, const Config& end, BodyPair finger_and_part, double depth) {
  constexpr double kStep = 1e-3;
  const auto [finger, part] = finger_and_part;
  const auto centre = [&query, body = finger](const Config& at) {
    return bounding_sphere(query, at.data(), body).value_or(BoundingSphere{Eigen::Vector3d::Zero(), 0}).centre;
  };
  const double travel = (centre(end) - centre(q)).norm();
  if (travel < kRestingPlay) return true;
  const Config next = q + std::min(kStep / travel, 1.0) * (end - q);
  const double gain = 0.2 * std::min(kStep, travel);
  return overlap_depth(query, next.data(), finger_and_part, part, depth - gain).has_value();
}

/// The rule between a body of a gripper and its part, which have no margin.
std::optional<PairRule> grasp_rule(const Query& query, const Config& q, const Contact& contact, const Grasp& grasp,
                                   BodyId gripper, const std::optional<Config>& event_end) {
  if (contact.distance > kRestingPlay) return PairRule{};
  if (!grasp.is_finger(gripper) && !grasp.fixed[bodies_of(query.world).link(gripper)])
    return contact.distance > 0 ? std::optional(PairRule{}) : std::nullopt;
  if (const auto rule = no_deeper(query, q, contact, grasp.part, kMaxRestingDepth)) return rule;
  if (!grasp.any_depth || !grasp.is_finger(gripper)) return std::nullopt;
  if (contact.still) return PairRule{PairRule::kAllowed};
  if (!event_end) return std::nullopt;
  const auto rule = no_deeper(query, q, contact, grasp.part, kMaxFingerDepth);
  if (!rule) return PairRule{PairRule::kAllowed};
  return stays_or_opens(query, q, *event_end, {gripper, grasp.part}, -rule->distance - kRestingPlay) ? rule
                                                                                                     : std::nullopt;
}

std::optional<Resting> as_resting(const Query& query, const Config& q, const Contact& contact,
                                  const RestingRules& rules) {
  const BodyIndex& bodies = bodies_of(query.world);
  const auto [a, b] = contact.pair;
  for (const Grasp& grasp : rules.grasps) {
    const BodyId other = grasp.part == a ? b : a;
    if ((grasp.part != a && grasp.part != b) || !grasp.is_gripper(bodies, other)) continue;
    if (const auto rule = grasp_rule(query, q, contact, grasp, other, rules.event_end))
      return Resting{contact, *rule, false};
  }
  if (is_mover(query.world, b)) return std::nullopt;
  // A part may ride on the robot and rest on anything that it moves against, or lie on a link that stands still.
  const auto is_resting_part = [&](BodyId body) {
    return has(rules.parts, body) && (bodies.is_attached(body) ? contact.kind != PairKind::kHeld : contact.still);
  };
  const bool is_part = is_resting_part(a) || is_resting_part(b);
  const BodyId body = is_resting_part(a) || (!is_resting_part(b) && bodies.is_attached(a)) ? a : b;
  if (!is_part && (!rules.at_start || (contact.still && !rules.in_task))) return std::nullopt;
  const bool must_leave = !is_part && !contact.still;
  if (contact.distance <= kRestingPlay &&
      (is_part || (contact.kind == PairKind::kObstacle && bodies.is_attached(body)))) {
    const auto rule = no_deeper(query, q, contact, body, kMaxRestingDepth);
    return rule ? std::optional(Resting{contact, *rule, must_leave}) : std::nullopt;
  }
  if (contact.distance <= 0) return std::nullopt;
  return Resting{contact, {std::max(contact.distance - kRestingPlay, contact.distance / 2)}, must_leave};
}
}  // namespace

Grasp::Grasp(const JointGroup& group, const BodyIndex& bodies, const AttachStep& step)
    : part(bodies.find(step.object, "an attach").back()), fixed(group.robot().links().size()), gripper(fixed) {
  const Robot& robot = group.robot();
  const auto parent = [&robot](std::size_t link) { return robot.link_index(robot.joints()[link - 1].parent); };
  std::size_t first = robot.link_index(step.link);
  while (first > 0 && robot.joints()[first - 1].type == JointType::kFixed) first = parent(first);
  gripper[first] = fixed[first] = true;
  for (std::size_t link = first + 1; link < gripper.size(); ++link) {
    const Joint& joint = robot.joints()[link - 1];
    fixed[link] = fixed[parent(link)] && joint.type == JointType::kFixed;
    gripper[link] = gripper[parent(link)] && std::ranges::count(group.joint_names(), driver_of(joint)) == 0;
  }
  for (const std::string& name : step.touch_links) fingers.push_back(bodies.find(name, "touch_links").front());
}

bool Grasp::is_finger(BodyId body) const { return has(fingers, body); }

bool Grasp::is_gripper(const BodyIndex& bodies, BodyId body) const {
  if (body == part || bodies.is_obstacle(body)) return false;
  return is_finger(body) || gripper[bodies.link(body)];
}

RestingContacts resting_contacts(const Query& query, const Config& q, const RestingRules& rules) {
  RestingContacts found;
  for (const Contact& contact : contacts(query, q.data(), kRestingPlay)) {
    const bool is_free = Resting{contact, {}, false}.is_free();
    const std::optional<Resting> resting = as_resting(query, q, contact, rules);
    // A free pair counts only if it may touch: a part that is flush with its neighbours is as often a hair from them.
    if (resting && (!is_free || resting->rule.distance < 0)) found.permitted.push_back(*resting);
    if (!resting && !is_free) found.refused.push_back(contact);
  }
  return found;
}

Failure contact_failure(const Query& query, const Config& q, const std::vector<Contact>& contacts) {
  constexpr std::size_t kShown = 4;
  constexpr std::size_t kMeasured = 32;  // Finding a depth takes up to a millisecond.
  std::vector<Failure> failures;
  for (std::size_t i = 0; i < std::min(contacts.size(), kMeasured); ++i) {
    const auto [first, second, distance] = signed_distance(query.led_by(contacts[i].lead), q.data(), contacts[i].pair);
    const auto [a, b] = contacts[i].pair;
    // That of a mover includes its growth.
    const double margin =
        is_mover(query.world, b) ? contacts[i].required : query.table.rule(a, b, contacts[i].kind, 0).gap();
    failures.push_back({FailureKind::kContact, {first, second}, {{"distance", distance}, {"margin", margin}}});
    if (std::abs(contacts[i].lead) > 1e-6) failures.back().amounts["early_by"] = contacts[i].lead;
    if (bodies_of(query.world).is_zone(b)) failures.back().amounts["outside"] = -distance;
  }
  std::ranges::stable_sort(failures, {}, [](const Failure& failure) { return failure.amounts.at("distance"); });
  failures.resize(std::min(failures.size(), kShown));
  Failure deepest = failures.at(0);
  deepest.causes.assign(failures.begin() + 1, failures.end());
  if (contacts.size() > kShown) deepest.amounts["more"] = static_cast<double>(contacts.size() - kShown);
  return deepest;
}
}  // namespace clearway::detail
