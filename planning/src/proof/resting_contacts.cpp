#include "planning/src/proof/resting_contacts.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "clearway/trajectory/internal/splice.hpp"
#include "collision/src/world_access.hpp"

namespace clearway::detail {
namespace {
/// How much nearer or deeper a rest may get than it begins, and how far past the margin it must be to count as clear.
constexpr double kGive = 1e-4;
/// A part that is deeper in its support than this is not resting on it.
constexpr double kDeepest = 1e-3;

struct Rest {
  NamePair names;
  double distance = 0;
  // Until it is clear, it is `unchecked`, or else it keeps `gap` from the obstacle as it would be after `shift`.
  bool unchecked = false;
  double gap = 0;
  Eigen::Vector3d shift = Eigen::Vector3d::Zero();
};

std::optional<Rest> as_rest(Problem& problem, const Config& q, const Touch& touch, const RestRules& rules) {
  if (!touch.obstacle) return std::nullopt;
  const bool grip = std::ranges::count(rules.grip, touch.names) > 0;
  const bool hand = grip || std::ranges::count(rules.hand, touch.names) > 0;
  const bool part = touch.attached && (rules.anything || std::ranges::count(rules.parts, touch.names.first) > 0);
  if (!hand && !part && !(rules.anything && problem.world.margin() > 0)) return std::nullopt;
  Rest rest{touch.names, problem.probe.distance(q.data(), touch)};
  if (rest.distance > (hand || part ? kGive : 0)) {
    rest.gap = hand ? 0 : std::max(rest.distance - kGive, rest.distance / 2);
    return rest;
  }
  rest.unchecked = grip && rules.gripping;
  if (rest.unchecked) return rest;
  const bool any_depth = grip && rules.anything;  // Fingers that were closed too far may still be pulled away.
  if (!any_depth && (!(hand || part) || rest.distance < -kDeepest)) return std::nullopt;
  rest.shift = -problem.probe.way_out(q.data(), touch, kGive);
  return any_depth || rest.shift.norm() <= kDeepest + 2 * kGive ? std::optional(rest) : std::nullopt;
}

/// One for each pair of names. Pairs that the rules do not permit are left out.
std::vector<Rest> rests_at(Problem& problem, const Config& q, const RestRules& rules) {
  std::vector<Rest> rests;
  for (const Touch& touch : problem.probe.touches(q.data(), 0)) {
    const std::optional<Rest> rest = as_rest(problem, q, touch, rules);
    if (!rest) continue;
    const auto known = std::ranges::find(rests, rest->names, &Rest::names);
    if (known == rests.end()) {
      rests.push_back(*rest);
    } else if (rest->distance < known->distance) {
      *known = *rest;
    }
  }
  return rests;
}

/// When a rest is held to its weaker demand.
struct Window {
  Rest rest;
  double from;
  double to;
};

/// Goes from one end of a trajectory towards the other, and ends each rest's window at a time when it is seen clear.
void add_windows(Problem& problem, const Trajectory& trajectory, double begin, double end, const RestRules& rules,
                 std::vector<Window>& windows) {
  std::vector<Rest> open = rests_at(problem, trajectory.sample(begin).positions, rules);
  const double length = std::abs(end - begin);
  for (double passed = 0; !open.empty();) {
    passed += std::min(2e-3, length / 50) + 0.15 * passed;
    const bool over = passed >= length;
    const double time = over ? end : begin + std::copysign(passed, end - begin);
    const std::vector<Touch> near = problem.probe.touches(trajectory.sample(time).positions.data(), kGive);
    std::erase_if(open, [&](const Rest& rest) {
      if (!over && std::ranges::count(near, rest.names, &Touch::names) > 0) return false;
      windows.push_back({rest, std::min(begin, time), std::max(begin, time)});
      return true;
    });
  }
}

/// A pair that rests at both ends, and is not seen clear between them, is held to the weaker of its two demands.
void merge_overlaps(std::vector<Window>& windows, std::size_t first_arriving) {
  for (std::size_t i = 0; i < first_arriving; ++i) {
    for (std::size_t k = first_arriving; k < windows.size(); ++k) {
      Window& leaving = windows[i];
      Window& arriving = windows[k];
      if (leaving.rest.names != arriving.rest.names || leaving.to <= arriving.from) continue;
      if (arriving.rest.distance < leaving.rest.distance) {
        leaving.to = arriving.from;
      } else {
        arriving.from = leaving.to;
      }
    }
  }
}

/// A world in which nothing but the rest is checked against obstacles.
World world_of(const Problem& problem, const Rest& rest) {
  const std::string& obstacle = rest.names.second;
  World world = WorldAccess::with_only(problem.world, obstacle);
  world.move(obstacle, Eigen::Translation3d(rest.shift) * world.obstacles().front().X_WB);
  world.set_margin(rest.gap);
  const auto excuse = [&](const std::string& body) {
    if (body != rest.names.first) WorldAccess::excuse(world, body, obstacle);
  };
  for (const Link& link : problem.group.robot().links()) excuse(link.name);
  for (const AttachedBody& body : world.attached()) excuse(body.name);
  const auto on_robot = [&](const std::string& name) {
    return problem.group.robot().find_link(name) || std::ranges::count(world.attached(), name, &AttachedBody::name) > 0;
  };
  for (const auto& [first, second] : problem.world.allowed_collisions()) {
    if (on_robot(first) && on_robot(second)) world.allow_collision(first, second);
  }
  return world;
}

CollisionChecker checker_without(const Problem& problem, const std::vector<NamePair>& pairs) {
  if (pairs.empty()) return problem.checker;
  World world = problem.world;
  for (const auto& [first, second] : pairs) WorldAccess::excuse(world, first, second);
  return {problem.model, world};
}

/// The change of configuration that shifts each body by a vector, and turns it as little as it can.
Config shift_bodies(const Problem& problem, const Config& q, const std::vector<Touch>& touches,
                    const std::vector<Eigen::Vector3d>& shifts) {
  constexpr double kTurnWeight = 0.04;  // In square metres.
  Eigen::MatrixXd normal = 1e-5 * Eigen::MatrixXd::Identity(q.size(), q.size());
  Eigen::VectorXd pull = Eigen::VectorXd::Zero(q.size());
  Jacobian jacobian;
  for (std::size_t i = 0; i < touches.size(); ++i) {
    const ToolFrame tool(problem.group, problem.world, touches[i].names.first);
    ToolChain(problem.group, tool.link, tool.X_LT).pose(q.data(), jacobian);
    jacobian.bottomRows<3>() *= std::sqrt(kTurnWeight);
    normal += jacobian.transpose().lazyProduct(jacobian);
    pull += jacobian.topRows<3>().transpose().lazyProduct(shifts[i]);
  }
  return normal.llt().solve(pull);
}
}  // namespace

bool may_rest(Problem& problem, const Config& q, const RestRules& rules) {
  return std::ranges::all_of(problem.probe.touches(q.data(), 0),
                             [&](const Touch& touch) { return as_rest(problem, q, touch, rules).has_value(); });
}

std::optional<World> without_still_rests(Problem& problem, const RestRules& rules) {
  std::optional<World> world;
  for (const Touch& touch : problem.probe.touches(problem.start.data(), 0)) {
    if (!touch.still) continue;
    if (!as_rest(problem, problem.start, touch, rules)) return std::nullopt;
    if (!world) world = problem.world;
    WorldAccess::excuse(*world, touch.names.first, touch.names.second);
  }
  return world;
}

std::optional<TimedProximity> first_contact(Problem& problem, const Trajectory& trajectory, const EndRules& rules) {
  const double begin = trajectory.points().front().time;
  const double end = trajectory.duration();
  std::vector<Window> windows;
  add_windows(problem, trajectory, begin, end, rules.leaving, windows);
  const std::size_t first_arriving = windows.size();
  add_windows(problem, trajectory, end, begin, rules.arriving, windows);
  CollisionWorkspace workspace;
  if (windows.empty()) return problem.checker.first_contact(trajectory, workspace);
  merge_overlaps(windows, first_arriving);

  std::optional<TimedProximity> first;
  const auto prove = [&](const CollisionChecker& checker, double from, double to) {
    auto contact = checker.first_contact(slice(trajectory, from, to), workspace);
    if (contact && (!first || contact->time < first->time)) first = std::move(contact);
  };
  std::vector<double> cuts{begin, end};
  for (const Window& window : windows) {
    cuts.insert(cuts.end(), {window.from, window.to});
    if (!window.rest.unchecked && (window.from < window.to || begin == end))
      prove({problem.model, world_of(problem, window.rest)}, window.from, window.to);
  }
  std::ranges::sort(cuts);
  if (begin < end) cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  const auto resting = [&windows](std::size_t since, double from, double to) {
    std::vector<NamePair> pairs;
    for (std::size_t i = since; i < windows.size(); ++i) {
      if (windows[i].from <= from && to <= windows[i].to) pairs.push_back(windows[i].rest.names);
    }
    return pairs;
  };
  for (std::size_t i = 1; i < cuts.size() && !(first && first->time <= cuts[i - 1]); ++i)
    prove(checker_without(problem, resting(0, cuts[i - 1], cuts[i])), cuts[i - 1], cuts[i]);
  if (!first && !rules.leaving.may_stay) prove(checker_without(problem, resting(first_arriving, end, end)), end, end);
  return first;
}

std::optional<TimedProximity> clearance_of_others(Problem& problem, const Trajectory& trajectory) {
  std::vector<NamePair> pairs;
  for (const TrajectoryPoint* end : {&trajectory.points().front(), &trajectory.points().back()}) {
    for (const Touch& touch : problem.probe.touches(end->positions.data(), 0)) pairs.push_back(touch.names);
  }
  CollisionWorkspace workspace;
  return checker_without(problem, pairs).clearance(trajectory, workspace);
}

std::optional<Config> step_clear(Problem& problem, const Config& q, const RestRules& rules) {
  constexpr int kTries = 300;
  constexpr double kFirstRoom = 0.02;
  const std::vector<Touch> touches = problem.probe.touches(q.data(), 0);
  if (touches.empty()) return q;
  std::vector<Eigen::Vector3d> ways;
  ways.reserve(touches.size());
  for (const Touch& touch : touches)
    ways.push_back(problem.probe.way_out(q.data(), touch, problem.world.margin() + kGive));
  const auto noise = [&problem] { return problem.random.uniform(-1, 1); };
  for (int i = 0; i < kTries; ++i) {
    // Straight out first. Then, since the ways out may oppose each other, more and more at random.
    const double room = i == 0 ? kFirstRoom : kFirstRoom * std::pow(10, noise());
    const Eigen::Vector3d drift = std::min(i / 8.0, 2.0) * room * Eigen::Vector3d::NullaryExpr(noise);
    std::vector<Eigen::Vector3d> shifts;
    shifts.reserve(ways.size());
    for (const Eigen::Vector3d& way : ways) shifts.emplace_back(way + room * way.normalized() + drift);
    Config clear = q + (i % 4 == 3 ? Config(4 * room * Config::NullaryExpr(q.size(), noise))
                                   : shift_bodies(problem, q, touches, shifts));
    clear = clear.cwiseMax(problem.limits.lower).cwiseMin(problem.limits.upper);
    if (!problem.probe.touches(clear.data(), kGive).empty() || !problem.conditions.hold(q.data(), clear.data()))
      continue;
    if (!first_contact(problem, through_corners(problem.group.joint_names(), {q, clear}), {rules, {}})) return clear;
  }
  return std::nullopt;
}
}  // namespace clearway::detail
