#include "planning/src/cartesian/path_smoother.hpp"

#include <algorithm>

#include "clearway/kinematics/internal/turns.hpp"
#include "clearway/trajectory/internal/smooth_path.hpp"
#include "planning/src/cartesian/knot_places.hpp"
#include "planning/src/cartesian/natural_time.hpp"

namespace clearway::detail {
namespace {
/// The share of what is allowed that a knot may use. More makes corners quicker, and the proof slower.
constexpr double kBudget = 0.7;
/// The tool's path is smoothed over the distance that it covers in so many seconds, within these lengths. The null
/// space is smoothed over a much longer one, which takes the kinks out of a route but keeps its way round obstacles.
constexpr double kSmoothingTime = 0.05;
constexpr double kShortestSmoothing = 0.002;
constexpr double kLongestSmoothing = 0.008;
constexpr double kNullSmoothing = 0.05;
/// What a share of the limit on jerk counts for, against one of that on acceleration. More spreads a corner out.
constexpr double kJerkWeight = 2;
constexpr double kEndGain = 300;
constexpr double kMaxGain = 1e10;
constexpr double kShortestSpan = 1e-5;

/// A knot is settled once no joint of it moves more in a step. Those so many knots away are solved for with it.
constexpr double kSettled = 2e-3;
constexpr std::size_t kNeighbours = 6;
constexpr double kLongestStep = 0.25;
constexpr int kMaxSteps = 40;
constexpr int kRespacingSteps = 8;
constexpr int kRefinements = 8;

double fourth_power(double value) { return value * value * value * value; }
}  // namespace

PathSmoother::PathSmoother(Tracker& tracker, const Route& route, double speed, bool pinned, const PoseError& at_end)
    : tracker_(tracker), limits_(tracker.validator.problem.limits), speed_(speed), pinned_(pinned) {
  Route places = at_knots(tracker.path, route);
  knots_.reserve(places.size());
  for (Waypoint& one : places) {
    if (knots_.size() % 1024 == 1023) tracker.validator.deadline.check();
    knots_.push_back(make_knot(one.place, std::move(one.q)));
  }
  if (pinned) knots_.front().q = knots_.front().anchor = route.front().q;
  knots_.back().allowed = at_end;
  knots_.back().budget = kBudget;
  // Smoothing would straighten each end of the path, which has neighbours on one side only.
  for (std::size_t k = 0; k < 3; ++k) knots_[k].gain = knots_[knots_.size() - 1 - k].gain = {kEndGain, kEndGain};
  measure(false);
  for (std::size_t k = 0; k + 1 < knots_.size(); ++k) {
    knots_[k].span = natural_span(knots_[k], knots_[k + 1]);
    knots_[k].least_span = kLeastPace * knots_[k].span;
  }
  for (std::size_t k = 0; k < knots_.size(); ++k) {
    const Knot& before = knots_[k > 0 ? k - 1 : 0];
    const Knot& after = knots_[std::min(k + 1, knots_.size() - 1)];
    knots_[k].pace = ((k > 0 ? before.span : 0) + knots_[k].span) / (after.place - before.place);
  }
}

PathSmoother::Knot PathSmoother::make_knot(double place, Config q) {
  const ToolPath& path = tracker_.path;
  const Rigid target = path.pose(place);
  Config settled = q;
  double share = tracker_.settle(settled, target, 0.05, tracker_.ease);
  if (share <= Tracker::kMaxShare && (settled - q).cwiseAbs().maxCoeff() < kLongestStep) {
    q = std::move(settled);
  } else {
    share = Tracker::kMaxShare;
  }
  return {place, q, q, target, path.allowed(place), std::clamp(share + 0.04, kBudget, Tracker::kMaxShare + 0.02)};
}

double PathSmoother::natural_span(const Knot& from, const Knot& to) const {
  const Eigen::Vector3d chord = to_eigen(to.target.p - from.target.p) - to.error.head<3>() + from.error.head<3>();
  return std::max({natural_time(chord.norm() / speed_, to.q - from.q, limits_), from.least_span, kShortestSpan});
}

void PathSmoother::measure(bool reweigh) {
  for (Knot& knot : knots_) {
    if (!std::exchange(knot.moved, false)) continue;
    knot.error = tracker_.error(knot.q, knot.target, knot.jacobian);
    if (!reweigh) continue;
    if (std::max(knot.gain.position, knot.gain.orientation) > kMaxGain) {
      // Near a singularity, the last of the way to the goal's own tolerance takes many steps.
      knot.unsettled =
          knot.unsettled || (&knot == &knots_.back() && Tracker::share_of(knot.error, knot.allowed) > kBudget);
      continue;
    }
    const auto weigh = [&knot](double error, double PoseError::*kind) {
      const double excess = error / (knot.budget * knot.allowed.*kind);
      if (excess <= 1) return;
      knot.gain.*kind *= std::min(std::pow(1.15 * excess, 3), 60.0);
      knot.unsettled = true;
    };
    weigh(knot.error.head<3>().norm(), &PoseError::position);
    weigh(knot.error.tail<3>().norm(), &PoseError::orientation);
  }
}

/// Lets the parameter follow the way that the tool really goes, so that its speed is steady round a blend.
void PathSmoother::respace() {
  for (std::size_t k = 0; k + 1 < knots_.size(); ++k) {
    const double span = natural_span(knots_[k], knots_[k + 1]);
    if (std::abs(span - knots_[k].span) < 0.01 * span) continue;
    knots_[k].span = span;
    knots_[k].unsettled = true;
  }
}

/// The unknowns are the changes of the joints over their acceleration limits.
void PathSmoother::add_tracking(std::size_t row, const Knot& knot, double span) {
  const ToolPath& path = tracker_.path;
  const std::vector<Eigen::Index>& joints = tracker_.joints;
  const Config& scale = limits_.acceleration;
  const double from_end = std::min(knot.place, knots_.back().place - knot.place);
  // A line has no corner to round, and may lead into a slot that leaves no room.
  const double usual = tracker_.is_line ? kShortestSmoothing
                                        : std::clamp(kSmoothingTime * speed_, kShortestSmoothing, kLongestSmoothing);
  const double length = std::min(usual, from_end / 5 + std::min(2e-4, knots_.back().place / 100));
  PoseError agility{1e-6, 1e-6};
  for (const Eigen::Index j : joints) {
    agility.position += scale[j] * scale[j] * knot.jacobian.col(j).head<3>().squaredNorm() / 3;
    agility.orientation += scale[j] * scale[j] * knot.jacobian.col(j).tail<3>().squaredNorm() / 3;
  }
  const auto weight_of = [&](double PoseError::*kind) {
    const double tolerance = path.tolerance().*kind;
    return span * knot.gain.*kind / (fourth_power(length * knot.pace) * agility.*kind) *
           std::pow(std::min(tolerance / knot.allowed.*kind, 1.0), 2) *
           std::min(ToolPath::kLineTolerance.*kind / tolerance, 1.0);
  };
  Tracker::Twist weights;
  weights << Eigen::Vector3d::Constant(weight_of(&PoseError::position)),
      Eigen::Vector3d::Constant(weight_of(&PoseError::orientation));
  const Tracker::Twist pull = weights.cwiseProduct(knot.error);
  const double hold = span * knot.hold / fourth_power(std::min(kNullSmoothing, knots_.back().place) * knot.pace);
  for (std::size_t a = 0; a < joints.size(); ++a) {
    const Eigen::Index j = joints[a];
    const Tracker::Twist column = scale[j] * knot.jacobian.col(j);
    const Tracker::Twist weighted = weights.cwiseProduct(column);
    for (std::size_t b = a; b < joints.size(); ++b)
      system_.entry(row + a, row + b) += scale[joints[b]] * weighted.dot(knot.jacobian.col(joints[b]));
    // What the Jacobian leaves out grows with the error, and at a singularity is all that there is.
    const double curvature = 0.3 * pull.head<3>().norm() + 0.3 * pull.tail<3>().norm();
    system_.entry(row + a, row + a) += hold + curvature * scale[j] * scale[j];
    system_.value(row + a) += column.dot(pull) + hold * (knot.anchor[j] - knot.q[j]) / scale[j];
  }
}

/// The square of the acceleration or the jerk, as a divided difference of some knots in a row from `from`, for the
/// unknowns from `first` to `last`.
template <std::size_t Order>
void PathSmoother::add_roughness(std::size_t from, std::size_t first, std::size_t last) {
  const std::vector<Eigen::Index>& joints = tracker_.joints;
  std::array<double, Order + 1> s{};
  for (std::size_t i = 1; i <= Order; ++i) s.at(i) = s.at(i - 1) + knots_[from + i - 1].span;
  std::array<double, Order + 1> slopes{};
  for (std::size_t i = 0; i <= Order; ++i) {
    double product = 1;
    for (std::size_t other = 0; other <= Order; ++other) product *= other == i ? 1 : s.at(i) - s.at(other);
    slopes.at(i) = (Order == 2 ? 2 : 6) / product;
  }
  for (std::size_t a = 0; a < joints.size(); ++a) {
    const Eigen::Index j = joints[a];
    // Each counts by its share of its limit, but jerk by no more than the knots can resolve.
    const double time = Order == 2 ? 1 : std::min(kJerkWeight * limits_.acceleration[j] / limits_.jerk[j], s.back());
    const double weight = time * time * s.back() / Order;
    double rate = 0;
    for (std::size_t i = 1; i <= Order; ++i) rate += slopes.at(i) * (knots_[from + i].q[j] - knots_[from].q[j]);
    for (std::size_t k = std::max(from, first); k <= std::min(from + Order, last); ++k) {
      const std::size_t row = (k - first) * joints.size() + a;
      const double slope = weight * slopes.at(k - from);
      system_.value(row) -= slope * rate / limits_.acceleration[j];
      for (std::size_t other = k; other <= std::min(from + Order, last); ++other)
        system_.entry(row, row + (other - k) * joints.size()) += slope * slopes.at(other - from);
    }
  }
}

void PathSmoother::step(std::size_t first, std::size_t last) {
  const std::vector<Eigen::Index>& joints = tracker_.joints;
  const std::size_t size = joints.size();
  tracker_.validator.deadline.check();
  system_.reset((last + 1 - first) * size, 3 * size);
  for (std::size_t k = first; k <= last; ++k)
    add_tracking((k - first) * size, knots_[k], ((k > 0 ? knots_[k - 1].span : 0) + knots_[k].span) / 2);
  for (std::size_t k = std::max<std::size_t>(first, 3) - 3; k <= last; ++k) {
    if (k + 2 < knots_.size()) add_roughness<2>(k, first, last);
    if (k + 3 < knots_.size()) add_roughness<3>(k, first, last);
  }
  system_.solve();
  const auto change = [&](std::size_t k, std::size_t a) {
    return limits_.acceleration[joints[a]] * system_.value((k - first) * size + a);
  };
  double longest = 0;
  for (std::size_t i = 0; i < (last + 1 - first) * size; ++i) {
    const double one = std::abs(change(first + i / size, i % size));
    longest = one <= longest ? longest : one;
    if (!std::isfinite(one)) return;
  }
  const double share = std::min(kLongestStep / longest, 1.0);
  for (std::size_t k = first; k <= last; ++k) {
    Knot& knot = knots_[k];
    bool is_past = false;
    for (std::size_t a = 0; a < size; ++a) {
      const Eigen::Index j = joints[a];
      const double wanted = knot.q[j] + share * change(k, a);
      knot.q[j] = std::clamp(wanted, limits_.lower[j], limits_.upper[j]);
      is_past = is_past || std::abs(wanted - knot.q[j]) > 1e-7;
      knot.unsettled = knot.unsettled || std::abs(change(k, a)) > kSettled;
    }
    knot.moved = true;
    if (!is_past || knot.hold > kMaxGain) continue;
    knot.hold *= 10;
    knot.unsettled = true;
  }
}

/// One step for each run of knots that are unsettled or near one. Returns whether there was any.
bool PathSmoother::step() {
  std::vector<std::pair<std::size_t, std::size_t>> runs;
  for (std::size_t k = 0; k < knots_.size(); ++k) {
    if (!std::exchange(knots_[k].unsettled, false)) continue;
    const std::size_t first = std::max<std::size_t>(k > kNeighbours ? k - kNeighbours : 0, pinned_ ? 1 : 0);
    if (runs.empty() || first > runs.back().second + 3) runs.emplace_back(first, 0);
    runs.back().second = std::min(k + kNeighbours, knots_.size() - 1);
  }
  for (const auto& [first, last] : runs) step(first, last);
  return !runs.empty();
}

Trajectory PathSmoother::spline() {
  Path configs;
  s_.assign(1, 0);
  for (const Knot& knot : knots_) {
    configs.push_back(knot.q);
    s_.push_back(s_.back() + knot.span);
  }
  s_.pop_back();
  return smooth_path(tracker_.validator.problem.group().joint_names(), s_, configs, limits_);
}

/// Adds a knot wherever the tool strays between two. Returns whether it did.
bool PathSmoother::add_knots(const Trajectory& path) {
  const ToolPath& tool_path = tracker_.path;
  std::vector<std::pair<std::size_t, Knot>> added;
  TrajectoryPoint middle;
  for (std::size_t k = 0; k + 1 < knots_.size(); ++k) {
    if (k % 1024 == 1023) tracker_.validator.deadline.check();
    Knot& from = knots_[k];
    const Knot& to = knots_[k + 1];
    if (from.span < 4 * kShortestSpan) continue;
    path.sample(s_[k] + from.span / 2, middle);
    const Rigid X_BT = tracker_.chain.pose(middle.positions.data());
    const auto miss = [&](const Rigid& now, const Rigid& target) {
      Tracker::Twist shares;
      shares << to_eigen(target.p - now.p) / tool_path.tolerance().position,
          tool_path.turn_to(now, target) / tool_path.tolerance().orientation;
      return shares;
    };
    const Tracker::Twist along = miss(from.target, to.target);
    const double share =
        std::clamp(miss(from.target, X_BT).dot(along) / std::max(along.squaredNorm(), 1e-100), 0.1, 0.9);
    const double place = std::lerp(from.place, to.place, share);
    const Rigid target = tool_path.pose(place);
    const PoseError allowed = tool_path.allowed(place);
    if (std::max(norm(target.p - X_BT.p) / allowed.position,
                 tool_path.turn_to(X_BT, target).norm() / allowed.orientation) <=
        std::min(std::max(from.budget, to.budget) + 0.1, 0.98))
      continue;
    Knot& knot = added.emplace_back(k + 1, make_knot(place, (from.anchor + to.anchor) / 2)).second;
    knot.q = middle.positions.cwiseMax(limits_.lower).cwiseMin(limits_.upper);
    knot.span = from.span /= 2;
    knot.least_span = from.least_span /= 2;
    knot.pace = (from.pace + to.pace) / 2;
    knot.gain = {std::min(from.gain.position, to.gain.position), std::min(from.gain.orientation, to.gain.orientation)};
    knot.hold = std::min(from.hold, to.hold);
  }
  if (added.empty()) return false;
  std::vector<Knot> all;
  all.reserve(knots_.size() + added.size());
  auto next = added.begin();
  for (std::size_t k = 0; k < knots_.size(); ++k) {
    if (next != added.end() && next->first == k) all.push_back(std::move((next++)->second));
    all.push_back(std::move(knots_[k]));
  }
  knots_ = std::move(all);
  return true;
}

Trajectory PathSmoother::solve() {
  for (int refinement = 0;; ++refinement) {
    measure(false);
    for (int i = 0; i < kMaxSteps && !tracker_.joints.empty() && step(); ++i) {
      measure(true);
      if (++steps_ <= (std::isfinite(speed_) ? kRespacingSteps : 1)) respace();
    }
    Trajectory path = spline();
    if (refinement < kRefinements && add_knots(path)) continue;
    if (std::isfinite(speed_)) path = at_even_pace(path, tracker_.chain, speed_, limits_);
    std::ranges::transform(path.points(), s_.begin(), &TrajectoryPoint::time);
    return path;
  }
}

double PathSmoother::place_at(double s) const {
  const auto k = static_cast<std::size_t>(std::upper_bound(s_.begin() + 1, s_.end() - 1, s) - s_.begin());
  const double share = std::clamp((s - s_[k - 1]) / (s_[k] - s_[k - 1]), 0.0, 1.0);
  return std::min(std::lerp(knots_[k - 1].place, knots_[k].place, share), tracker_.path.end());
}

void PathSmoother::hold_near(double s) {
  const double place = place_at(s);
  for (Knot& knot : knots_) {
    if (std::abs(knot.place - place) > kNullSmoothing / 2) continue;
    knot.hold *= 100;
    knot.budget *= 0.85;
    knot.unsettled = true;
  }
}

bool PathSmoother::hold_where_cramped() {
  constexpr std::size_t kBatch = 8;
  bool any = false;
  std::vector<double> configs;
  for (std::size_t first = 0; first < knots_.size(); first += kBatch) {
    tracker_.validator.deadline.check();
    const std::span batch = std::span(knots_).subspan(first, std::min(kBatch, knots_.size() - first));
    const auto room_at = [&](Config Knot::*which) {
      configs.clear();
      for (const Knot& knot : batch) configs.insert(configs.end(), (knot.*which).begin(), (knot.*which).end());
      return tracker_.room_at(configs);
    };
    const Tracker::Room room = room_at(&Knot::q);
    if (room == Tracker::Room::kClear || room <= room_at(&Knot::anchor)) continue;
    for (Knot& knot : batch) {
      knot.hold *= room == Tracker::Room::kBlocked ? 100 : 8;
      knot.unsettled = any = true;
    }
  }
  return any;
}
}  // namespace clearway::detail
