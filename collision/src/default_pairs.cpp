// What stands in for the SRDF of a robot that has none.
#include <algorithm>
#include <map>
#include <numbers>

#include "clearway/core/internal/random.hpp"
#include "clearway/core/internal/text.hpp"
#include "collision/src/broadphase/filter.hpp"
#include "collision/src/narrowphase/pair_test.hpp"
#include "collision/src/prepared_robot.hpp"

namespace clearway::detail {
namespace {
/// Links that one joint joins are checked if they are this far apart over most of its range. Less would also
/// check links that all but rub at their bearing, where makers' meshes are often a little wrong.
constexpr double kWellApart = 0.005;
constexpr int kNeighbourSamples = 41;
/// More samples take longer, and find a rarer configuration in which two links are apart.
constexpr int kAlwaysSamples = 1000;
/// How far two fingers that merely meet may overlap. Makers' pads do so by a fraction of this when they are shut.
constexpr double kFingerOverlap = 1e-3;
/// So much of a finger's padding is room for a linkage to give, and may overlap too. The rest covers where it may be.
constexpr double kGive = 1e-3;

using TestsByPair = std::map<BodyPair, std::vector<PairTest>>;

/// A robot's frames in one configuration.
struct Posed {
  void move_to(const Config& q) { geometry.tree.forward(q.data(), X_RF.data()); }
  [[nodiscard]] bool within(const PairTest& test, double gap) const {
    const Rigid X_BA = test.pose(X_RF[test.a.frame], X_RF[test.b.frame]);
    return !test.apart(X_BA, gap + kContact) || test.nested(X_BA);
  }
  [[nodiscard]] bool within(const std::vector<PairTest>& tests, double gap) const {
    return std::ranges::any_of(tests, [&](const PairTest& test) { return within(test, gap); });
  }

  /// The tests of each listed pair for one of whose tests `wanted` holds.
  template <class Wanted>
  [[nodiscard]] TestsByPair tests_where(const Wanted& wanted) const {
    TestsByPair tests;
    for (const bool choosing : {true, false}) {
      geometry.for_each_pair([&](const Geom& a, const Geom& b, PairKind /*kind*/) {
        const BodyPair pair = std::minmax(a.body, b.body);
        const PairTest test{a, b, kernels().support};
        const auto known = tests.find(pair);
        if (choosing && known == tests.end() && wanted(pair, test)) tests.try_emplace(pair);
        if (!choosing && known != tests.end()) known->second.push_back(test);
      });
    }
    return tests;
  }

  const RobotGeometry& geometry;
  std::vector<Rigid> X_RF = std::vector<Rigid>(geometry.frames.size());
};

/// The link itself if it has geometry. Otherwise the one link with geometry that is fixed to it, directly or through
/// links that have none, if there is just one: descriptions often put a bare frame on each side of a joint.
std::optional<int> stand_in(const Robot& robot, const std::vector<std::vector<int>>& fixed_to, int link) {
  std::vector<int> reached{link};
  std::vector<int> found;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    if (!robot.links()[reached[i]].collisions.empty()) {
      found.push_back(reached[i]);
      continue;
    }
    for (const int next : fixed_to[reached[i]]) {
      if (std::ranges::count(reached, next) == 0) reached.push_back(next);
    }
  }
  return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

/// The pairs of links that one joint joins.
std::set<BodyPair> find_neighbours(const PreparedRobot& robot) {
  const auto count = static_cast<int>(robot.parent.size());
  std::vector<std::vector<int>> fixed_to(count);
  for (int link = 1; link < count; ++link) {
    if (robot.cluster[link] == link) continue;
    fixed_to[link].push_back(robot.parent[link]);
    fixed_to[robot.parent[link]].push_back(link);
  }
  std::set<BodyPair> neighbours;
  for (int link = 1; link < count; ++link) {
    if (robot.cluster[link] != link) continue;
    const std::optional<int> a = stand_in(robot.group.robot(), fixed_to, robot.parent[link]);
    const std::optional<int> b = stand_in(robot.group.robot(), fixed_to, link);
    if (a && b) neighbours.insert(std::minmax({static_cast<BodyId>(*a), static_cast<BodyId>(*b)}));
  }
  return neighbours;
}
}  // namespace

std::set<BodyPair> find_disabled_pairs(const PreparedRobot& whole, std::vector<std::string>& warnings) {
  Posed posed{*whole.geometry};
  Random random(0);
  static constexpr double kFar = 100;
  const Config lower = whole.group.limits().lower.unaryExpr(
      [](double q) { return std::isfinite(q) ? std::max(q, -kFar) : -std::numbers::pi; });
  const Config range = whole.group.limits().upper.unaryExpr([](double q) {
    return std::isfinite(q) ? std::min(q, kFar) : std::numbers::pi;
  }) - lower;
  const auto move_at_random = [&] {
    posed.move_to(lower + range.unaryExpr([&random](double size) { return random.uniform() * size; }));
  };
  const std::set<BodyPair> neighbours = find_neighbours(whole);
  const TestsByPair joined =
      posed.tests_where([&](BodyPair pair, const PairTest&) { return neighbours.contains(pair); });
  std::map<BodyPair, int> close;
  for (int sample = 0; sample < kNeighbourSamples; ++sample) {
    posed.move_to(lower + (sample + 0.5) / kNeighbourSamples * range);
    for (const auto& [pair, tests] : joined) {
      if (2 * close[pair] < kNeighbourSamples && posed.within(tests, kWellApart)) ++close[pair];
    }
  }
  std::set<BodyPair> disabled;
  for (const auto& [pair, count] : close) {
    if (2 * count >= kNeighbourSamples) disabled.insert(pair);
  }
  move_at_random();
  // The first sample rules out nearly every pair, so only the rest are stored.
  TestsByPair always = posed.tests_where(
      [&](BodyPair pair, const PairTest& test) { return !disabled.contains(pair) && posed.within(test, 0); });
  for (int sample = 1; sample < kAlwaysSamples && !always.empty(); ++sample) {
    move_at_random();
    std::erase_if(always, [&posed](const auto& one) { return !posed.within(one.second, 0); });
  }
  const auto name = [&whole](BodyId link) { return quote(whole.group.robot().links()[static_cast<int>(link)].name); };
  std::string listed;
  for (const auto& [pair, tests] : always) {
    disabled.insert(pair);
    listed += (listed.empty() ? "" : ", ") + name(pair.first) + " and " + name(pair.second);
  }
  if (listed.empty()) return disabled;
  warnings.push_back(
      "with no SRDF, these links are not checked against each other, as they touch in every sampled configuration: " +
      listed);
  return disabled;
}

std::map<BodyPair, PairRule> find_meeting_fingers(const PreparedRobot& robot) {
  Posed posed{*robot.geometry};
  const JointLimits& limits = robot.group.limits();
  std::map<BodyPair, PairRule> meeting;
  const auto are_fingers = [&robot](BodyPair pair, const PairTest&) {
    return robot.kinship(static_cast<int>(pair.first), static_cast<int>(pair.second)) ==
           PreparedRobot::Kinship::kFingers;
  };
  for (const auto& [pair, tests] : posed.tests_where(are_fingers)) {
    std::set<int> variables;
    const MotionBound between(robot.tree, tests[0].a.frame, tests[0].b.frame, {});
    for (const MotionBound::Step& step : between.steps()) variables.insert(robot.tree.frames[step.frame].variable);
    bool meet = false;
    for (unsigned corner = 0; variables.size() <= 2 && corner < 1U << variables.size() && !meet; ++corner) {
      Config q = Config::Zero(robot.group.size());
      unsigned bit = 0;
      for (const int j : variables) q[j] = (corner >> bit++ & 1U) == 0 ? limits.lower[j] : limits.upper[j];
      if (!q.allFinite()) break;
      posed.move_to(q);
      meet = posed.within(tests, 0);
    }
    if (!meet) continue;
    const auto padding = [&robot](BodyId link) {
      return std::min(robot.group.robot().links()[static_cast<int>(link)].padding, kGive);
    };
    const PairRule rule{-(kFingerOverlap + padding(pair.first) + padding(pair.second)), pair.first};
    // Erosion leaves the centre of a bead on a fingertip, though all of it is skin. Held fingers are judged here, once.
    const auto keeps_rule = [&](PairTest test) {
      const auto is_bead = [](const Geom& geom) { return geom.bound.outer <= kFingerOverlap; };
      test.rule = rule;
      return is_bead(test.a) || is_bead(test.b) || !posed.within(test, 0);
    };
    const bool settled = variables.empty() && std::ranges::all_of(tests, keeps_rule);
    meeting[pair] = settled ? PairRule{PairRule::kAllowed} : rule;
  }
  return meeting;
}
}  // namespace clearway::detail
