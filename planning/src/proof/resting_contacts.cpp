// Which pairs may rest at an end of a motion, and under what rule.
#include "planning/src/proof/resting_contacts.hpp"

#include <algorithm>

namespace clearway::detail {
namespace {
/// Fingers that are deeper than this in their part have no depth to keep to.
constexpr double kMaxFingerDepth = 0.05;

bool has(const std::vector<BodyId>& bodies, BodyId body) { return std::ranges::count(bodies, body) > 0; }

/// No deeper than it is, if that is at most `most`.
std::optional<PairRule> no_deeper(const Query& query, const Config& q, const Contact& contact, BodyId part,
                                  double most) {
  const auto depth = contact.distance > 0 ? 0.0 : overlap_depth(query, q.data(), contact.pair, part, most * (1 + 1e-3));
  return depth ? std::optional(PairRule{-(*depth + kRestingPlay), part}) : std::nullopt;
}

/// The rule between a body of a gripper and its part, which have no margin.
std::optional<PairRule> grasp_rule(const Query& query, const Config& q, const Contact& contact, const Grasp& grasp,
                                   BodyId gripper, bool is_event) {
  if (contact.distance > kRestingPlay) return PairRule{};
  if (const auto rule = no_deeper(query, q, contact, grasp.part, kMaxRestingDepth)) return rule;
  if (!grasp.any_depth || !grasp.is_finger(gripper)) return std::nullopt;
  if (contact.still) return PairRule{PairRule::kAllowed};
  const bool opens = has(grasp.opening, gripper);
  if (is_event && !opens) return std::nullopt;
  const auto rule = no_deeper(query, q, contact, grasp.part, kMaxFingerDepth);
  return rule || !opens ? rule : PairRule{PairRule::kAllowed};
}

std::optional<Resting> as_resting(const Query& query, const Config& q, const Contact& contact,
                                  const RestingRules& rules) {
  const BodyIndex& bodies = bodies_of(query.world);
  const auto [a, b] = contact.pair;
  for (const Grasp& grasp : rules.grasps) {
    const BodyId other = grasp.part == a ? b : a;
    if ((grasp.part != a && grasp.part != b) || !grasp.is_gripper(bodies, other)) continue;
    if (const auto rule = grasp_rule(query, q, contact, grasp, other, rules.is_event))
      return Resting{contact, *rule, false};
  }
  const BodyId carried = has(rules.parts, b) || !bodies.is_attached(a) ? b : a;
  const bool on_obstacle = contact.kind == PairKind::kObstacle && bodies.is_attached(carried);
  const bool is_part = on_obstacle && has(rules.parts, carried);
  if (!is_part && (!rules.at_start || (contact.still && !rules.in_task))) return std::nullopt;
  if (on_obstacle && contact.distance <= kRestingPlay) {
    const auto rule = no_deeper(query, q, contact, carried, kMaxRestingDepth);
    return rule ? std::optional(Resting{contact, *rule, !is_part && !rules.in_task}) : std::nullopt;
  }
  if (contact.distance <= 0) return std::nullopt;
  return Resting{
      contact, {std::max(contact.distance - kRestingPlay, contact.distance / 2)}, !is_part && !contact.still};
}
}  // namespace

Grasp::Grasp(const Robot& robot, const BodyIndex& bodies, const AttachStep& step)
    : part(bodies.find(step.object, "an attach").back()), first_link(robot.link_index(step.link)) {
  const auto parent = [&robot](std::size_t link) { return robot.link_index(robot.joints()[link - 1].parent); };
  while (first_link > 0 && robot.joints()[first_link - 1].type == JointType::kFixed) first_link = parent(first_link);
  // Links are in depth-first order, so those that hang from one follow it.
  for (last_link = first_link; last_link + 1 < robot.links().size() && parent(last_link + 1) >= first_link;)
    ++last_link;
  for (const std::string& name : step.touch_links) fingers.push_back(bodies.find(name, "touch_links").front());
}

bool Grasp::is_finger(BodyId body) const { return has(fingers, body); }

bool Grasp::is_gripper(const BodyIndex& bodies, BodyId body) const {
  if (body == part || bodies.is_obstacle(body)) return false;
  return is_finger(body) || (bodies.link(body) >= first_link && bodies.link(body) <= last_link);
}

RestingContacts resting_contacts(const Query& query, const Config& q, const RestingRules& rules) {
  RestingContacts found;
  for (const Contact& contact : contacts(query, q.data(), kRestingPlay)) {
    const bool is_free = contact.distance > std::max(contact.required, 0.0) + 2e-8;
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
    const auto [first, second, distance] = signed_distance(query, q.data(), contacts[i].pair);
    const double margin = query.table.rule(contacts[i].pair.first, contacts[i].pair.second, contacts[i].kind, 0).gap();
    failures.push_back({FailureKind::kContact, {first, second}, {{"distance", distance}, {"margin", margin}}});
  }
  std::ranges::stable_sort(failures, {}, [](const Failure& failure) { return failure.amounts.at("distance"); });
  failures.resize(std::min(failures.size(), kShown));
  Failure deepest = failures.at(0);
  deepest.causes.assign(failures.begin() + 1, failures.end());
  if (contacts.size() > kShown) deepest.amounts["more"] = static_cast<double>(contacts.size() - kShown);
  return deepest;
}
}  // namespace clearway::detail
