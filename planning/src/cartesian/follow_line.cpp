#include "planning/src/cartesian/follow_line.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "clearway/core/internal/text.hpp"
#include "clearway/kinematics/internal/turns.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/constraints/line.hpp"
#include "planning/src/proof/motion_proof.hpp"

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
  std::string why;
  bool final = true;  ///< Finer knots would not help.
  Config q{};         ///< How far it got.
};

class Follower {
 public:
  Follower(const Problem& problem, const ToolChain& chain, const Line& line)
      : problem_(problem), limits_(problem.limits), chain_(chain), line_(line) {}

  /// Fills `knots` as far as it gets.
  std::optional<Stop> follow(int steps, Path& knots) {
    knots = {problem_.start};
    for (int i = 1; i <= steps; ++i) {
      const double share = static_cast<double>(i) / steps;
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
    const Rigid X_WT = chain_.pose(q.data(), jacobian_);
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
        return {share - step * (most > 0 ? most / std::abs(q[j] - last[j]) : 1),
                "joint " + quote(problem_.group.joint_names()[j]) + " meets its " + (upper ? "upper" : "lower") +
                    " limit of " + number(upper ? limits_.upper[j] : limits_.lower[j]),
                most > 0};
      }
    }
    const auto moving = (jacobian_.colwise().squaredNorm().array() > 0).count();
    return {share - step,
            moving < 6 ? "the arm is at a singularity, as " + std::to_string(moving) + " joints cannot move it that way"
                       : "the arm meets a singularity or the edge of its reach",
            false};
  }

  const Problem& problem_;
  const JointLimits& limits_;
  const ToolChain& chain_;
  const Line& line_;
  Jacobian jacobian_;
};

/// What else stops a path whose time is `scale` times the share.
std::optional<Stop> first_obstruction(Problem& problem, const Trajectory& path, double scale, const EndRules& rules) {
  std::optional<Stop> stop;
  const auto note = [&](double time, const std::string& what) {
    if (!stop || time / scale < stop->share) stop = Stop{time / scale, "it " + what, true, path.sample(time).positions};
  };
  if (const auto contact = first_contact(problem, path, rules))
    note(contact->time, "meets a collision, which " + describe(*contact, problem.world.margin()));
  for (const TrajectoryPoint& knot : path.points()) {
    if (const auto breach = problem.conditions.breach(knot.positions, Status::kLineNotFollowed))
      note(knot.time, breach->message);
  }
  return stop;
}

std::variant<LinePath, Stop> follow(Problem& problem, const ResolvedGoal& target, const ToolChain& chain,
                                    const Line& line, const EndRules& rules) {
  const std::vector<std::string>& names = problem.group.joint_names();
  Follower follower(problem, chain, line);
  int steps = static_cast<int>(
      std::clamp(std::ceil(std::max(line.length() / kKnotTravel, line.angle() / kKnotTurn)), 4.0, 5000.0));
  Path knots;
  for (int finer = 0;; ++finer, steps *= 4) {
    const bool finest = finer == kFinerSpacings;
    if (std::optional<Stop> stop = follower.follow(steps, knots)) {
      if (!stop->final && !finest) continue;
      stop->q = knots.back();
      EndRules so_far{rules.leaving, rules.arriving};
      so_far.leaving.may_stay = true;
      return first_obstruction(problem, through_corners(names, knots), steps, so_far).value_or(*stop);
    }
    Trajectory path = smooth_path(names, knots);
    if (!finest && !follower.is_close(path)) continue;
    if (const auto miss = miss_of(problem.group, target, knots.back()))
      return Stop{1, "the arm is at a singularity, and ends with " + *miss + " from the goal"};
    if (auto stop = first_obstruction(problem, path, 1, rules)) return *stop;
    return LinePath{std::move(path), kSpeedShare * target.line_speed.value_or(0) / std::max(line.length(), 1e-12)};
  }
}

/// The goal itself; then the least that is asked for, if that is less. A line with no needless turn comes first.
std::vector<ResolvedPose> aims_of(const ResolvedPose& goal, const Rigid& from) {
  const Line loosest(goal, from, to_rigid(goal.pose.X_WL));
  if (!goal.pose.free_axis && loosest.angle() > 0) return {goal};
  ResolvedPose steady = goal;
  steady.pose.free_axis.reset();
  steady.pose.orientation_tolerance = Line::kMaxTurn;
  const Rigid end = loosest.pose(1);
  steady.pose.X_WL.linear() << to_eigen(end.x), to_eigen(end.y), to_eigen(end.z);
  return {steady, goal};
}
}  // namespace

std::variant<LinePath, Failure> follow_line(Problem& problem, const ResolvedGoal& target, const EndRules& rules) {
  const ResolvedPose& goal = target.poses.front();
  const ToolChain chain(problem.group, goal.tool.link, goal.tool.X_LT);
  const Rigid from = chain.pose(problem.start.data());
  Stop farthest{-1, ""};
  for (const ResolvedPose& aim : aims_of(goal, from)) {
    auto outcome = follow(problem, target, chain, Line(aim, from, to_rigid(aim.pose.X_WL)), rules);
    if (auto* path = std::get_if<LinePath>(&outcome)) return std::move(*path);
    if (std::get<Stop>(outcome).share > farthest.share) farthest = std::get<Stop>(outcome);
  }
  const double length = norm(to_vec3(goal.pose.X_WL.translation()) - from.p);
  return Failure{Status::kLineNotFollowed,
                 "the straight move of " + goal.tool.title + " gets " + number(100 * farthest.share, 3) +
                     "% of the way (" + millimetres(farthest.share * length) + " of " + millimetres(length) +
                     "), where " + farthest.why,
                 values_of(problem.group, farthest.q)};
}

Trajectory time_line(const Problem& problem, const LinePath& line, const Passing& passing) {
  return within_limits(problem, time_smooth_path(line.path, line.max_rate, problem.limits, passing));
}
}  // namespace clearway::detail
