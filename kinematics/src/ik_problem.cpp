#include "kinematics/src/ik_problem.hpp"

#include <algorithm>
#include <cmath>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "clearway/kinematics/internal/ik_stream.hpp"
#include "clearway/kinematics/internal/turns.hpp"

namespace clearway::detail {
namespace {
constexpr double kLoosest = 1e9;      // Stands in for an infinite tolerance.
constexpr double kLongestSlide = 10;  // Metres. Some models give a slide huge limits to mean none.

void require_positive(double tolerance, const char* kind, const PoseGoal& goal) {
  if (!(tolerance > 0)) {
    throw InputError("the goal for link " + quote(goal.link) + " has the " + kind + " tolerance " + number(tolerance) +
                     "; it must be positive");
  }
}

/// A typical distance from a turning joint to the link.
double lever_of(const IkProblem& problem) {
  double reach = 0;
  bool turned = false;
  for (const MovingFrame& frame : problem.frames) {
    const IkVariable& variable = problem.variables[frame.variable];
    if (turned) reach += norm(frame.X_PJ.p);
    if (turned && frame.slides) {
      reach += std::min(std::abs(frame.multiplier) * std::max(-variable.lower, variable.upper), kLongestSlide);
    }
    turned = turned || !frame.slides;
  }
  reach += norm(problem.p_FL);
  return turned && reach > 1e-3 ? reach / 4 : 1;
}
}  // namespace

void require_valid(const PoseGoal& goal) {
  require_positive(goal.position_tolerance, "position", goal);
  require_positive(goal.orientation_tolerance, "orientation", goal);
  if (const char* fault = fault_of(goal.X_WL)) throw InputError("the goal for link " + quote(goal.link) + " " + fault);
  if (goal.free_axis) (void)unit_direction(*goal.free_axis, "the free axis of the goal for link " + quote(goal.link));
  if (goal.relative == Relative::kWorld && !goal.frame.empty()) {
    throw InputError("the goal for link " + quote(goal.link) +
                     " has a frame, but is relative in the world's axes; remove the frame, or use the tool's axes");
  }
}

PoseGoal absolute(PoseGoal goal, const Rigid& X_WL) {
  const Pose now = to_pose(X_WL);
  if (goal.relative == Relative::kTool) goal.X_WL = now * goal.X_WL;
  if (goal.relative == Relative::kWorld) {
    goal.X_WL.translation() += now.translation();
    goal.X_WL.linear() *= now.linear();
  }
  goal.relative = Relative::kNo;
  return goal;
}

std::pair<Config, Config> bounds_of(const JointGroup& group, const PoseGoal& goal) {
  const std::vector<std::string>& names = group.joint_names();
  std::pair bounds(group.limits().lower, group.limits().upper);
  for (const auto& [name, range] : goal.bounds) {
    const std::string what = "the goal for link " + quote(goal.link) + " bounds joint " + quote(name);
    const auto j = std::ranges::find(names, name) - names.begin();
    if (j == std::ssize(names)) throw InputError(what + ", which is not planned" + did_you_mean(name, names));
    double& lower = bounds.first[j];
    double& upper = bounds.second[j];
    if (!std::isfinite(range.first + range.second) || std::max(range.first, lower) > std::min(range.second, upper)) {
      throw InputError(what + " from " + number(range.first) + " to " + number(range.second) +
                       "; give two finite values, the lower first, that overlap its limits of " + number(lower) +
                       " and " + number(upper));
    }
    lower = std::max(range.first, lower);
    upper = std::min(range.second, upper);
  }
  return bounds;
}

double IkVariable::confine(double value) const {
  if (value >= lower && value <= upper) return value;
  if (periodic) value -= kTurn * std::round((value - (lower + upper) / 2) / kTurn);
  return std::clamp(value, lower, upper);
}

double IkVariable::nearest_equivalent(double value, double near) const {
  if (!turns_freely() || std::abs(value - near) <= kTurn / 2) return value;
  constexpr double kRounding = 1e-9;  // No reason to go a whole turn further.
  value += kTurn * std::round((near - value) / kTurn);
  if (value > upper + kRounding) value -= kTurn;
  if (value < lower - kRounding) value += kTurn;
  return std::clamp(value, lower, upper);
}

IkProblem::IkProblem(const JointGroup& group, const PoseGoal& goal, const Rigid& X_LT)
    : position_tolerance(std::min(goal.position_tolerance, kLoosest)),
      orientation_tolerance(std::min(goal.orientation_tolerance, kLoosest)) {
  require_valid(goal);
  const Robot& robot = group.robot();
  FrameTree::Chain chain = FrameTree(group).chain_between(goal.frame.empty() ? 0 : robot.link_index(goal.frame),
                                                          robot.link_index(goal.link));
  const Rigid X_WR = goal.frame.empty() ? to_rigid(robot.description().X_WR) : Rigid::identity();
  const Rigid X_RL = relative(X_WR, to_rigid(goal.X_WL));
  const Rigid X_FL = chain.X_FL * X_LT;
  target = X_RL * relative(X_FL, Rigid::identity());
  target.p = X_RL.p;
  p_FL = X_FL.p;
  if (goal.free_axis) free_axis = X_FL.rotate(to_vec3(goal.free_axis->normalized()));

  frames = std::move(chain.frames);
  variables.reserve(frames.size());
  std::tie(lower, upper) = bounds_of(group, goal);
  for (MovingFrame& frame : frames) {
    const int index = frame.variable;
    frame.variable = static_cast<int>(std::ranges::find(variables, index, &IkVariable::index) - variables.begin());
    if (frame.variable == std::ssize(variables)) variables.push_back({index, lower[index], upper[index]});
    if (frame.slides || frame.multiplier != std::trunc(frame.multiplier)) variables[frame.variable].periodic = false;
  }
  length = lever_of(*this);
  for (const MovingFrame& frame : frames) {
    if (frame.slides) variables[frame.variable].unit = 2 * length / std::abs(frame.multiplier);
  }
}
}  // namespace clearway::detail
