#include "kinematics/src/ik_problem.hpp"

#include <algorithm>
#include <cmath>

#include "clearway/core/error.hpp"
#include "clearway/kinematics/inverse.hpp"
#include "core/src/text.hpp"
#include "core/src/validate.hpp"

namespace clearway::detail {
namespace {
constexpr double kLoosest = 1e9;      // Stands in for an infinite tolerance.
constexpr double kLongestSlide = 10;  // Metres. Some models give a slide huge limits to mean none.

double checked_tolerance(double tolerance, const char* kind, const PoseGoal& goal) {
  if (!(tolerance > 0)) {
    throw InputError("the goal for link " + quote(goal.link) + " has the " + kind + " tolerance " + number(tolerance) +
                     "; it must be positive");
  }
  return std::min(tolerance, kLoosest);
}

/// The path from the root to frame `last`, without the root.
std::vector<MovingFrame> chain_to(const FrameTree& tree, int last) {
  std::vector<MovingFrame> chain;
  chain.reserve(last);
  for (int i = last; i > 0; i = tree.frames[i].parent) chain.push_back(tree.frames[i]);
  std::ranges::reverse(chain);
  return chain;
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

IkProblem::IkProblem(const JointGroup& group, const PoseGoal& goal)
    : position_tolerance(checked_tolerance(goal.position_tolerance, "position", goal)),
      orientation_tolerance(checked_tolerance(goal.orientation_tolerance, "orientation", goal)) {
  if (const char* fault = fault_of(goal.X_WL)) throw InputError("the goal for link " + quote(goal.link) + " " + fault);
  const FrameTree tree(group);
  const FrameTree::Placement& link = tree.links[group.robot().link_index(goal.link)];
  const Rigid X_RL = relative(to_rigid(group.robot().description().X_WR), to_rigid(goal.X_WL));
  target = X_RL * relative(link.X_FL, Rigid::identity());
  target.p = X_RL.p;
  p_FL = link.X_FL.p;

  frames = chain_to(tree, link.frame);
  variables.reserve(frames.size());
  const JointLimits& limits = group.limits();
  for (MovingFrame& frame : frames) {
    const int index = frame.variable;
    frame.variable = static_cast<int>(std::ranges::find(variables, index, &IkVariable::index) - variables.begin());
    if (frame.variable == std::ssize(variables)) variables.push_back({index, limits.lower[index], limits.upper[index]});
    if (frame.slides || frame.multiplier != std::trunc(frame.multiplier)) variables[frame.variable].periodic = false;
  }
  length = lever_of(*this);
  for (const MovingFrame& frame : frames) {
    if (frame.slides) variables[frame.variable].unit = 2 * length / std::abs(frame.multiplier);
  }
}
}  // namespace clearway::detail
