#include "planning/src/cartesian/follow_line.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "clearway/kinematics/internal/turns.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/constraints/line.hpp"

namespace clearway::detail {
namespace {
/// The first spacing of the knots, in metres and radians. Each of the finer ones is a quarter of the last.
constexpr double kKnotTravel = 0.02;
constexpr double kKnotTurn = 0.08;
constexpr int kFinerSpacings = 2;
/// A joint that needs to move more than this between the finest knots has met a singularity.
constexpr double kLongestJointStep = 0.15;
constexpr double kNearLimit = 0.2;
constexpr double kLever = 0.25;  // Metres that count for as much as a radian.
constexpr double kSpeedShare = 0.995;

/// Where a line stops being followed.
struct Stop {
  double share;
  Failure why;
  bool final = true;  ///< Finer knots would not help.
  Config q{};         ///< How far it got.
};

class Follower {
 public:
  Follower(const MotionValidator& validator, const std::string& tool, const Line& line)
      : problem_(validator.problem),
        deadline_(validator.deadline),
        tool_(tool),
        limits_(problem_.limits),
        line_(line) {}

  /// Fills `knots` as far as it gets.
  std::optional<Stop> follow(int steps, Path& knots) {
    knots = {problem_.start};
    for (int i = 1; i <= steps; ++i) {
      const double share = static_cast<double>(i) / steps;
      deadline_.check();
      Config q = knots.back();
      if (!settle(share, true, q)) return explain(share, 1.0 / steps, knots.back());
      knots.push_back(std::move(q));
    }
    return std::nullopt;
  }

  /// Whether the path is all but on the line between its knots too.
  bool is_close(const Trajectory& path) {
    const auto steps = static_cast<double>(path.points().size() - 1);
    for (int i = 0; i < steps; ++i) {
      if (error_at((i + 0.5) / steps, path.sample((i + 0.5) / steps).positions).norm() > 1e-5) return false;
    }
    return true;
  }

 private:
  using Twist = Eigen::Matrix<double, 6, 1>;

  /// In metres. Leaves its Jacobian in `jacobian_`.
  Twist error_at(double share, const Config& q) {
    const Rigid X_WT = line_.chain().pose(q.data(), jacobian_);
    for (auto column : jacobian_.colwise()) column.tail<3>() = kLever * line_.bound_part(column.tail<3>(), X_WT);
    Twist error;
    error << to_eigen(line_.pose(share).p - X_WT.p), kLever * line_.turn_to(share, X_WT);
    return error;
  }

  [[nodiscard]] Config least_step(const Twist& error, const Config& weights) const {
    Eigen::Matrix<double, 6, 6> normal = 1e-10 * Eigen::Matrix<double, 6, 6>::Identity();
    for (Eigen::Index j = 0; j < weights.size(); ++j)
      normal.noalias() += weights[j] * jacobian_.col(j) * jacobian_.col(j).transpose();
    return weights.cwiseProduct(jacobian_.transpose().lazyProduct(normal.ldlt().solve(error).eval()));
  }

  /// Newton's method. With `limited`, a joint that nears a limit leaves more and more to the others.
  bool settle(double share, bool limited, Config& q) {
    constexpr int kMaxSteps = 8;
    const Config from = q;
    Config weights = Config::Ones(q.size());
    Twist error = error_at(share, q);
    if (limited) {
      const Config heading = least_step(error, weights);
      for (Eigen::Index j = 0; j < q.size(); ++j) {
        const double room = heading[j] > 0 ? limits_.upper[j] - q[j] : q[j] - limits_.lower[j];
        const double near = std::min(kNearLimit, std::max(limits_.upper[j] - limits_.lower[j], 1e-9) / 8);
        weights[j] = std::pow(std::min(room / near, 1.0), 2);
      }
    }
    for (int i = 0; i < kMaxSteps && error.norm() > 1e-11; ++i) {
      q += least_step(error, weights);
      if (limited) q = q.cwiseMax(limits_.lower).cwiseMin(limits_.upper);
      if (!((q - from).cwiseAbs().maxCoeff() <= kLongestJointStep)) return false;
      error = error_at(share, q);
    }
    // An arm with few joints cannot make up for the rounding in a goal.
    return error.norm() < Line::kMaxOffset / 10;
  }

  Stop explain(double share, double step, const Config& last) {
    Config q = last;
    if (settle(share, false, q)) {
      const Config above = q - limits_.upper;
      const Config past = above.cwiseMax(limits_.lower - q);
      Eigen::Index j = 0;
      if (const double most = past.maxCoeff(&j); most > -kNearLimit / 4) {
        const bool upper = above[j] == most;
        const double limit = upper ? limits_.upper[j] : limits_.lower[j];
        const double value = limit + (upper ? 1 : -1) * std::max(most, 1e-9);
        return {
            share - step * (most > 0 ? most / std::abs(q[j] - last[j]) : 1),
            {FailureKind::kPositionLimit, {problem_.group().joint_names()[j]}, {{"value", value}, {"limit", limit}}},
            most > 0};
      }
    }
    Failure singular{FailureKind::kSingularity, {tool_}};
    if (const auto moving = (jacobian_.colwise().squaredNorm().array() > 0).count(); moving < 6)
      singular.amounts["joints"] = static_cast<double>(moving);
    return {share - step, singular, false};
  }

  const MoveProblem& problem_;
  const Deadline& deadline_;
  const std::string& tool_;
  const JointLimits& limits_;
  const Line& line_;
  Jacobian jacobian_;
};

/// What else stops a path whose time is `scale` times the share.
std::optional<Stop> first_obstruction(MotionValidator& validator, const Trajectory& path, double scale, MotionEnd end) {
  std::optional<Failure> failure = validator.try_proof(path, MotionKind::kPath, end);
  if (!failure) return std::nullopt;
  const double time = std::exchange(failure->time, std::nullopt).value_or(0);
  return Stop{time / scale, *failure, true, path.sample(time).positions};
}

std::variant<LinePath, Stop> follow(MotionValidator& validator, const ResolvedGoal& goal, const Line& line) {
  const JointGroup& group = validator.problem.group();
  const std::string& tool = goal.poses.front().tool.name;
  Follower follower(validator, tool, line);
  int steps = static_cast<int>(
      std::clamp(std::ceil(std::max(line.length() / kKnotTravel, line.angle() / kKnotTurn)), 4.0, 5000.0));
  Path knots;
  for (int finer = 0;; ++finer, steps *= 4) {
    const bool finest = finer == kFinerSpacings;
    if (std::optional<Stop> stop = follower.follow(steps, knots)) {
      if (!stop->final && !finest) continue;
      stop->q = knots.back();
      return first_obstruction(validator, through_corners(group.joint_names(), knots), steps, MotionEnd::kOpen)
          .value_or(*stop);
    }
    Trajectory path = smooth_path(group.joint_names(), knots);
    if (!finest && !follower.is_close(path)) continue;
    if (const auto miss = goal_missed(group, goal, knots.back())) return Stop{1, *miss, true, knots.back()};
    if (auto stop = first_obstruction(validator, path, 1, MotionEnd::kFinal)) return *stop;
    return LinePath{std::move(path), kSpeedShare * goal.line_speed.value_or(0) / std::max(line.length(), 1e-12)};
  }
}

/// The goal itself; then the least that is asked for, if that is less. A line with no needless turn comes first.
std::vector<ResolvedPose> aims_of(const ResolvedPose& goal, const ToolChain& chain, const Rigid& from) {
  const Line loosest(goal, chain, from, to_rigid(goal.pose.X_WL));
  if (!goal.pose.free_axis && loosest.angle() > 0) return {goal};
  ResolvedPose steady = goal;
  steady.pose.free_axis.reset();
  steady.pose.orientation_tolerance = Line::kMaxTurn;
  const Rigid end = loosest.pose(1);
  steady.pose.X_WL.linear() << to_eigen(end.x), to_eigen(end.y), to_eigen(end.z);
  return {steady, goal};
}
}  // namespace

Outcome<LinePath> follow_line(MotionValidator& validator, const ResolvedGoal& goal) {
  const MoveProblem& problem = validator.problem;
  const ResolvedPose& pose = goal.poses.front();
  const ToolChain chain = pose.tool.chain(problem.group());
  const Rigid from = chain.pose(problem.start.data());
  Stop farthest{-1, {}};
  for (const ResolvedPose& aim : aims_of(pose, chain, from)) {
    auto outcome = follow(validator, goal, Line(aim, chain, from, to_rigid(aim.pose.X_WL)));
    if (auto* path = std::get_if<LinePath>(&outcome)) return std::move(*path);
    if (std::get<Stop>(outcome).share > farthest.share) farthest = std::get<Stop>(outcome);
  }
  Failure failure = placed(FailurePlace::kLine, farthest.why);
  failure.amounts.insert(
      {{"progress", farthest.share}, {"length", norm(to_vec3(pose.pose.X_WL.translation()) - from.p)}});
  failure.configuration = values_of(problem.group(), farthest.q);
  return failure;
}
}  // namespace clearway::detail
