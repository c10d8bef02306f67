#include "planning/src/cartesian/path_follower.hpp"

#include <algorithm>
#include <numbers>

#include "clearway/kinematics/internal/turns.hpp"
#include "planning/src/cartesian/path_smoother.hpp"
#include "planning/src/cartesian/without_noise.hpp"
#include "planning/src/proof/path_proof.hpp"
#include "planning/src/timing/time_move.hpp"

namespace clearway::detail {
namespace {
/// A route is smoothed at most so many times, each time closer to it where the last went wrong.
constexpr int kSmoothings = 6;
/// A pose on the path is taken to have no free solution after so many rounds of IK. More delays a failure.
constexpr int kPatience = 4000;
constexpr double kPastDeadEnd = 0.02;  // In places.
/// A moving start is taken over in the first of these times, in seconds, that keeps to the path and the limits.
constexpr std::array kTakeovers{0.1, 0.05, 0.2, 0.4, 0.025};

/// The turns that a straight move may make: the least, and for a half turn those that go another way round.
std::vector<Eigen::Vector3d> turns_of(const PoseGoal& goal, const Rigid& from) {
  const Eigen::Vector3d least = line_turn(goal, from, to_rigid(goal.X_WL));
  if (!is_half_turn(least)) return {least};
  if (!goal.free_axis) return {least, least * (1 - 2 * std::numbers::pi / least.norm())};
  const Eigen::Vector3d axis = to_eigen(from.rotate(to_vec3(*goal.free_axis)));
  const Eigen::Vector3d whole = turn_between(from, to_rigid(goal.X_WL));
  const Eigen::Vector3d first = std::numbers::pi * (whole - whole.dot(axis) * axis).normalized();
  return {first, -first, axis.cross(first), -axis.cross(first)};
}

/// Says, of a curve that is too slow, where it is slowest and which joint holds it back, and which speed would do.
double explain_slowness(const Trajectory& timed, const ToolChain& chain, const JointLimits& limits, Failure& failure) {
  const auto speed_at = [&chain](const TrajectoryPoint& state) {
    return norm(chain.velocity(state.positions.data(), state.velocities.data()));
  };
  const std::vector<TrajectoryPoint>& points = timed.points();
  std::pair slowest(std::numeric_limits<double>::infinity(), 0.0);
  for (const double time : {kLongestRamp, timed.duration() - kLongestRamp}) {
    if (timed.duration() > 2 * kLongestRamp) slowest = std::min(slowest, {speed_at(timed.sample(time)), time});
  }
  for (std::size_t i = 1; i + 1 < points.size(); ++i) {
    const double speed = speed_at(points[i]);
    if (speed < slowest.first && speed <= speed_at(points[i - 1]) && speed <= speed_at(points[i + 1]))
      slowest = {speed, points[i].time};
  }
  if (!std::isfinite(slowest.first)) slowest = {failure.amounts.at("value"), failure.time.value_or(0)};
  const auto after =
      std::ranges::upper_bound(points.begin() + 1, points.end() - 1, slowest.second, {}, &TrajectoryPoint::time);
  const TrajectoryPoint& before = *std::prev(after);
  const Config jerks = (after->accelerations - before.accelerations) / (after->time - before.time);
  Eigen::Index joint = 0;
  before.velocities.cwiseAbs()
      .cwiseQuotient(limits.velocity)
      .cwiseMax(before.accelerations.cwiseAbs().cwiseQuotient(limits.acceleration))
      .cwiseMax(jerks.cwiseAbs().cwiseQuotient(limits.jerk))
      .maxCoeff(&joint);
  failure.names.push_back(timed.joint_names()[joint]);
  failure.amounts["value"] = slowest.first;
  // Two digits, rounded down, with room for the other curve that another speed gives.
  const double unit = std::pow(10, std::floor(std::log10(std::max(0.9 * slowest.first, 1e-9))) - 1);
  failure.amounts["feasible_speed"] = std::floor(0.9 * slowest.first / unit) * unit;
  return slowest.second;
}
}  // namespace

bool is_farther(const Failure& failure, const Failure& other) {
  const auto is_on_path = [](const Failure& one) {
    return one.place == FailurePlace::kLine || one.place == FailurePlace::kToolPath;
  };
  // One that is only too slow has come all the way.
  const auto merit = [](const Failure& one) {
    return one.kind == FailureKind::kTooSlow ? 2 + one.amounts.at("value") : one.amounts.at("progress");
  };
  return is_on_path(failure) && is_on_path(other) && merit(failure) > merit(other);
}

PathFollower::PathFollower(MotionValidator& validator, std::size_t goal, const JointValues& posture,
                           std::optional<TrajectoryPoint> entry, int round)
    : validator_(validator),
      problem_(validator.problem),
      index_(goal),
      goal_(problem_.goals[goal]),
      following_(*goal_.following),
      posture_(posture),
      entry_(std::move(entry)),
      round_(std::min(round, kLastRound)) {
  if (!following_.path) {
    add_lines();
    return;
  }
  const std::shared_ptr<const ToolPath> planned = path_without_noise(goal_);
  const ToolPath& path = *planned;
  const Rigid X_BT = goal_.poses.front().tool.chain(problem_.group()).pose(problem_.start.data());
  if (norm(X_BT.p - path.pose(0).p) <= Tracker::kMaxShare * path.tolerance().position &&
      path.turn_to(X_BT, path.pose(0)).norm() <= Tracker::kMaxShare * path.tolerance().orientation)
    attempts_.push_back({planned, true});
  attempts_.push_back({planned, false});
}

/// A line with no needless turn comes first, and then one that is left free to turn.
void PathFollower::add_lines() {
  const auto& [tool, pose] = goal_.poses.front();
  const Rigid from = tool.chain(problem_.group()).pose(problem_.start.data());
  for (const bool steady : {true, false}) {
    if (!steady && !pose.free_axis && pose.orientation_tolerance < std::numbers::pi) break;
    for (const Eigen::Vector3d& turn : turns_of(pose, from)) {
      attempts_.push_back(
          {std::make_shared<ToolPath>(steady ? PoseGoal() : pose, from, to_vec3(pose.X_WL.translation()), turn), true});
    }
  }
}

void PathFollower::search() {
  const auto [path, from_start, place] = attempts_.front();
  const ToolFrame& tool = goal_.poses.front().tool;
  tracker_.emplace(validator_, tool, *path, goal_.is_line());
  std::vector<GoalSampler::End> roots{{problem_.start, 0, 0}};
  if (!from_start) {
    ResolvedPose pose = goal_.poses.front();
    pose.pose.X_WL = to_pose(path->pose(place));
    pose.pose.position_tolerance /= 2;
    pose.pose.orientation_tolerance /= path->bound_freedoms() > 3 ? 2 : 1;
    const std::vector<ResolvedGoal> goals{{.poses = {pose}}};
    GoalSampler sampler(validator_, goals, {0}, posture_, round_);
    had_choice_ = true;
    if (auto failure = sampler.find_first(4 << round_, kPatience)) {
      if (failure->place == FailurePlace::kRequest) throw Interrupted();
      // No route can pass a pose that has no solution.
      had_choice_ = false;
      if (place == 0) note({0, *failure});
      return;
    }
    roots = sampler.ends();
  }
  const bool may_touch = from_start || problem_.arriving.has_parts() || round_ == kLastRound;
  Routes routes = find_routes(*tracker_, tool.name, place, roots,
                              {round_, !following_.path && round_ == 0, from_start, may_touch, following_.speed});
  had_choice_ = had_choice_ || routes.had_choice;
  std::ranges::move(routes.found, std::back_inserter(routes_));
  if (routes.farthest.place < 0) return;
  note(routes.farthest);
  // Few branches pass a bottleneck, so they are more easily found from there.
  if (!from_start && place == 0)
    attempts_.push_back({path, false, std::min(routes.farthest.place + kPastDeadEnd, path->end())});
}

std::optional<FollowedPath> PathFollower::next() {
  while (!attempts_.empty()) {
    if (!tracker_) search();
    while (!routes_.empty()) {
      std::optional<FollowedPath> followed = refine(routes_.front());
      routes_.pop_front();
      if (followed) return followed;
    }
    tracker_.reset();
    attempts_.pop_front();
  }
  return std::nullopt;
}

std::optional<FollowedPath> PathFollower::refine(const Route& route) {
  const ToolPath& tool_path = *attempts_.front().path;
  const bool from_start = attempts_.front().from_start;
  const PoseGoal& last = goal_.poses.front().pose;
  const bool is_greedy = !following_.path && round_ == 0;
  PathSmoother smoother(*tracker_, route, following_.speed, from_start,
                        {std::min(last.position_tolerance, tool_path.tolerance().position),
                         std::min(last.orientation_tolerance, tool_path.tolerance().orientation)});
  DeadEnd end;
  for (int i = 0; i < kSmoothings; ++i) {
    const Trajectory path = smoother.solve();
    if (!is_greedy && i < kSmoothings / 2 && smoother.hold_where_cramped()) continue;
    const Config& first = path.points().front().positions;
    std::optional<Failure> failure = goal_missed(problem_.group(), goal_, path.points().back().positions);
    if (failure) failure->time = path.duration();
    if (!failure) failure = validator_.try_proof(path, MotionKind::kPath, MotionEnd::kFinal);
    if (failure || (!from_start && !validator_.is_free(first))) {
      const double s = failure ? failure->time.value_or(0) : 0;
      const double place = smoother.place_at(s);
      // Holding on to the route cannot help where it does not move the fault.
      const bool is_stuck = is_greedy || std::abs(place - end.place) < 1e-4;
      if (failure) end = {place, *failure, path.sample(s).positions};
      if (is_stuck) break;
      smoother.hold_near(s);
      continue;
    }
    FollowedPath followed{index_, path, from_start ? entry_ : std::nullopt, 0, path};
    const std::optional<double> s = time(followed, end);
    if (!s) return followed;
    end.place = smoother.place_at(*s);
    if (followed.entry || (end.why.kind != FailureKind::kOffPath && end.why.kind != FailureKind::kOffLine)) break;
    smoother.hold_near(*s);
  }
  if (end.place >= 0) note(end);
  return std::nullopt;
}

std::optional<double> PathFollower::time(FollowedPath& followed, DeadEnd& end) {
  std::optional<double> fault;
  Spline curve;
  for (const double takeover : kTakeovers) {
    followed.takeover = takeover;
    const TimedPath timed = time_followed(validator_, followed, false, false);
    const Trajectory& trajectory = followed.timed = timed.trajectory;
    const FollowTimes whole{0, trajectory.duration()};
    curve.set_trajectory(trajectory);
    std::optional<Failure> failure =
        followed.entry ? validator_.try_proof(trajectory, MotionKind::kTimed, MotionEnd::kFinal, &goal_, whole)
                       : prove_following(problem_.group(), goal_, curve, 0, whole.end, whole, validator_.deadline);
    if (!failure) return std::nullopt;
    if (!fault) {
      const double time = failure->kind == FailureKind::kTooSlow
                              ? explain_slowness(trajectory, tracker_->chain, problem_.limits, *failure)
                              : failure->time.value_or(0);
      const auto after = std::ranges::lower_bound(trajectory.points(), time, {}, &TrajectoryPoint::time);
      fault = timed.s[std::min<std::size_t>(after - trajectory.points().begin(), timed.s.size() - 1)];
      end = {0, *failure, trajectory.sample(time).positions};
    }
    if (!followed.entry) break;
  }
  return fault;
}

void PathFollower::note(const DeadEnd& end) {
  const ToolPath& path = *attempts_.front().path;
  Failure failure = placed(following_.path ? FailurePlace::kToolPath : FailurePlace::kLine, end.why);
  failure.time.reset();
  failure.amounts["progress"] = path.progress(end.place);
  failure.amounts["length"] = path.length();
  if (end.q.size() > 0) failure.configuration = values_of(problem_.group(), end.q);
  if (!failure_ || is_farther(failure, *failure_)) failure_ = std::move(failure);
}
}  // namespace clearway::detail
