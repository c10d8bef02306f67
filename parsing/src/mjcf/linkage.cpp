#include "parsing/src/mjcf/linkage.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"

namespace clearway::detail::mjcf {
namespace {
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Steps through the driver's range. More take longer, and leave less to add for what lies between two.
constexpr int kSteps = 64;
/// Metres added for MuJoCo's constraints, which are soft. More keeps fingers further from what they grasp.
constexpr double kGive = 0.001;
/// A cover that needs more than this is no longer the shape of the mechanism.
constexpr double kMaxPadding = 0.02;
/// The weight of a gap in the loop against the stiffest spring. More closes it better, and loses digits.
constexpr double kClosureWeight = 1e9;
/// The most that a joint moves in one iteration. More is quicker, and may jump to another branch.
constexpr double kMaxStep = 0.05;
constexpr int kMaxIterations = 100;

/// Minimizes x'Hx / 2 + g'x within bounds, by an active set. `pinned` says which bounds hold.
VectorXd minimize_in_box(const MatrixXd& H, const VectorXd& g, const VectorXd& lower, const VectorXd& upper,
                         std::vector<int>& pinned) {
  pinned.assign(g.size(), 0);
  VectorXd x = VectorXd::Zero(g.size());
  for (Index round = 0; round < 8 * g.size(); ++round) {
    MatrixXd reduced = H;
    VectorXd slope = H * x + g;
    for (Index i = 0; i < g.size(); ++i) {
      if (pinned[i] == 0) continue;
      reduced.row(i).setZero();
      reduced.col(i).setZero();
      reduced(i, i) = 1;
      slope[i] = 0;
    }
    const VectorXd step = -reduced.ldlt().solve(slope);
    double share = 1;
    Index blocked = -1;
    for (Index i = 0; i < g.size(); ++i) {
      const double room = (step[i] > 0 ? upper[i] : lower[i]) - x[i];
      if (step[i] == 0 || room / step[i] >= share) continue;
      share = room / step[i];
      blocked = i;
    }
    x += share * step;
    if (blocked >= 0) {
      pinned[blocked] = step[blocked] > 0 ? 1 : -1;
      continue;
    }
    slope = H * x + g;
    for (Index i = 0; i < g.size(); ++i) slope[i] *= pinned[i];
    Index loosest = 0;
    if (slope.maxCoeff(&loosest) <= 0) break;
    pinned[loosest] = 0;
  }
  return x;
}

class LinkageFitter {
 public:
  LinkageFitter(const CompiledModel& model, const Linkage& linkage, Couplings& couplings)
      : model_(model), linkage_(linkage), couplings_(couplings), driver_(*linkage.joints.begin()) {
    std::vector<std::string> motors;
    for (const int joint : linkage.joints) {
      if (!model.joints[joint].actuated) continue;
      motors.push_back(model.joints[joint].name);
      driver_ = joint;
    }
    if (motors.size() > 1) refuse("joints " + quote_all(motors) + " all drive it, and only one may");
    for (const int joint : linkage.joints) {
      if (joint != driver_) passive_.push_back(joint);
    }
    if (passive_.empty()) refuse("it leaves joint " + quote(model.joints[driver_].name) + " nothing to move");
    const auto [lower, upper] = couplings.ranges[driver_];
    if (!std::isfinite(lower)) refuse("joint " + quote(model.joints[driver_].name) + ", which drives it, has no range");
    inputs_ = VectorXd::LinSpaced(kSteps + 1, lower, upper);
  }

  void fit(std::vector<std::string>& warnings) {
    const MatrixXd solved = sweep();
    // The line of least squares through each joint's values.
    const VectorXd centred = inputs_.array() - inputs_.mean();
    const VectorXd slopes = solved * centred / std::max(centred.squaredNorm(), 1e-30);
    const VectorXd offsets = solved.rowwise().mean() - slopes * inputs_.mean();
    const double padding = pad(solved, slopes, offsets);
    if (padding > kMaxPadding) {
      refuse("its joints are so far from moving in proportion that a link would be " + millimetres(padding) + " off");
    }
    for (Coupling& coupling : couplings_.joints) {
      const auto k = std::ranges::find(passive_, coupling.driver) - passive_.begin();
      if (k == std::ssize(passive_)) continue;
      coupling = {driver_, coupling.multiplier * slopes[k], coupling.multiplier * offsets[k] + coupling.offset};
    }
    // The solution keeps their limits, which the line may pass by a little.
    for (const int joint : passive_) {
      const Coupling& line = couplings_.joints[joint];
      couplings_.ranges[joint] =
          std::minmax({line.multiplier * inputs_[0] + line.offset, line.multiplier * inputs_[kSteps] + line.offset});
    }
    warnings.push_back(model_.source + ": the linkage that joint " + quote(model_.joints[driver_].name) +
                       " drives is taken to move in proportion to it, and its links are grown by up to " +
                       millimetres(padding) + " to cover the difference" +
                       (adaptive_ ? ". That does not cover fingers that wrap around a part" : ""));
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError(model_.source, "the linkage of equality " + quote(linkage_.equalities[0]->name) +
                                        " cannot be covered safely: " + reason +
                                        ". To give each of its joints a value yourself, make the equality inactive, or "
                                        "in Python pass couplings=False");
  }

  [[nodiscard]] std::vector<double> positions(double input, const VectorXd& passive) const {
    std::vector<double> q = model_.qpos0;
    q[model_.joints[driver_].address] = input;
    for (Index k = 0; k < passive.size(); ++k) q[model_.joints[passive_[k]].address] = passive[k];
    for (std::size_t j = 0; j < model_.joints.size(); ++j) {
      const Coupling& coupling = couplings_.joints[j];
      const double source = coupling.driver < 0 ? 0 : q[model_.joints[coupling.driver].address];
      q[model_.joints[j].address] = coupling.multiplier * source + coupling.offset;
    }
    return q;
  }

  /// By how much each equality is broken.
  [[nodiscard]] VectorXd gaps(double input, const VectorXd& passive) const {
    const std::vector<double> q = positions(input, passive);
    const auto pose_of = [&](int body) {
      Pose X_WB = Pose::Identity();
      for (; body > 0; body = model_.bodies[body].parent) X_WB = model_.pose_in_parent(body, q) * X_WB;
      return X_WB;
    };
    VectorXd all = VectorXd::Zero(6 * std::ssize(linkage_.equalities));
    for (Index i = 0; i < std::ssize(linkage_.equalities); ++i) {
      const Equality& equality = *linkage_.equalities[i];
      if (equality.kind >= EqualityKind::kJoint) {
        const auto stretch = [&](int side) {
          double sum = 0;
          for (const auto& [joint, coefficient] : terms_of(model_, equality, side)) {
            sum += coefficient * (q[model_.joints[joint].address] - model_.joints[joint].ref);
          }
          return sum;
        };
        const double x = stretch(equality.second);
        const std::array<double, 5>& a = equality.polynomial;
        all[6 * i] = stretch(equality.first) - (a[0] + x * (a[1] + x * (a[2] + x * (a[3] + x * a[4]))));
        continue;
      }
      const Pose X_12 = (pose_of(equality.first) * equality.X_B1).inverse() * pose_of(equality.second) * equality.X_B2;
      all.segment<3>(6 * i) = X_12.translation();
      if (equality.kind != EqualityKind::kWeld) continue;
      const Eigen::AngleAxisd turn(Eigen::Matrix3d(X_12.linear()));
      all.segment<3>(6 * i + 3) = turn.angle() * turn.axis();
    }
    return all;
  }

  [[nodiscard]] MatrixXd jacobian(double input, const VectorXd& passive) const {
    constexpr double kNudge = 1e-6;
    MatrixXd J(6 * std::ssize(linkage_.equalities), passive.size());
    for (Index k = 0; k < passive.size(); ++k) {
      const VectorXd nudge = kNudge * VectorXd::Unit(passive.size(), k);
      J.col(k) = (gaps(input, passive + nudge) - gaps(input, passive - nudge)) / (2 * kNudge);
    }
    return J;
  }

  /// Moves the passive joints to where they close the linkage, within their limits, with the least in their springs.
  void settle(double input, VectorXd& q) {
    const Index n = q.size();
    VectorXd stiffness(n);
    VectorXd rest(n);
    VectorXd lower(n);
    VectorXd upper(n);
    for (Index k = 0; k < n; ++k) {
      stiffness[k] = model_.joints[passive_[k]].stiffness;
      rest[k] = model_.joints[passive_[k]].spring_ref;
      std::tie(lower[k], upper[k]) = couplings_.ranges[passive_[k]];
    }
    if (stiffness.maxCoeff() > 0) stiffness /= stiffness.maxCoeff();
    q = q.cwiseMax(lower).cwiseMin(upper);
    std::vector<int> pinned;
    MatrixXd closure;
    VectorXd force;
    for (int iteration = 0;; ++iteration) {
      if (iteration == kMaxIterations) refuse("it does not settle with its driver at " + number(input));
      const MatrixXd J = jacobian(input, q);
      closure = J.transpose() * J;
      const MatrixXd H = kClosureWeight * closure + MatrixXd((stiffness.array() + 1).matrix().asDiagonal());
      force = kClosureWeight * J.transpose() * gaps(input, q) + stiffness.cwiseProduct(q - rest);
      const VectorXd step =
          minimize_in_box(H, force, (lower - q).cwiseMax(-kMaxStep), (upper - q).cwiseMin(kMaxStep), pinned);
      q += step;
      if (step.cwiseAbs().maxCoeff() < 1e-7) break;
    }
    widest_gap_ = std::max(widest_gap_, gaps(input, q).cwiseAbs().maxCoeff());
    if (widest_gap_ > kMaxPadding / 4) refuse("it cannot close with its driver at " + number(input));
    if (is_determined(closure)) return;
    adaptive_ = true;
    const double scale = closure.diagonal().maxCoeff();
    for (Index k = 0; k < n; ++k) {
      if (pinned[k] != 0 && stiffness.maxCoeff() > 0 && std::abs(force[k]) > 1e-2) closure(k, k) += scale;
    }
    if (!is_determined(closure)) {
      refuse("with its driver at " + number(input) + " it can still move, and no spring holds it against a stop");
    }
  }

  static bool is_determined(const MatrixXd& normal) {
    const VectorXd pivots = normal.ldlt().vectorD();
    return pivots.minCoeff() > 1e-8 * pivots.maxCoeff();
  }

  /// A column of passive values for each input. It works outwards from `qpos0`, where the linkage is assembled.
  MatrixXd sweep() {
    MatrixXd solved(passive_.size(), kSteps + 1);
    Index first = 0;
    (inputs_.array() - model_.joints[driver_].ref).abs().minCoeff(&first);
    VectorXd q(passive_.size());
    for (Index k = 0; k < q.size(); ++k) q[k] = model_.joints[passive_[k]].ref;
    for (const Index way : {1, -1}) {
      for (Index i = first; i >= 0 && i <= kSteps; i += way) {
        settle(inputs_[i], q);
        solved.col(i) = q;
      }
      q = solved.col(first);
    }
    return solved;
  }

  /// Pads each body that the linkage moves, and returns the most.
  double pad(const MatrixXd& solved, const VectorXd& slopes, const VectorXd& offsets) {
    std::vector<VectorXd> errors(model_.bodies.size(), VectorXd::Zero(kSteps + 1));
    for (Index i = 0; i <= kSteps; ++i) {
      const std::vector<Pose> exact = model_.body_poses(positions(inputs_[i], solved.col(i)));
      const std::vector<Pose> fitted = model_.body_poses(positions(inputs_[i], slopes * inputs_[i] + offsets));
      for (int id = 0; id < std::ssize(model_.geoms); ++id) {
        const Geom& geom = model_.geoms[id];
        if (!geom.collides()) continue;
        const Pose X_EF = (exact[geom.body] * geom.X_BG).inverse() * fitted[geom.body] * geom.X_BG;
        const double angle = Eigen::AngleAxisd(Eigen::Matrix3d(X_EF.linear())).angle();
        errors[geom.body][i] =
            std::max(errors[geom.body][i], X_EF.translation().norm() + angle * model_.at("geom_rbound", id));
      }
    }
    double most = 0;
    for (int body = 1; body < std::ssize(model_.bodies); ++body) {
      const std::vector<int> above = model_.joints_between(body, 0);
      const auto is_passive = [this](int j) { return std::ranges::count(passive_, couplings_.joints[j].driver) > 0; };
      if (std::ranges::none_of(above, is_passive)) continue;
      if (std::ranges::any_of(above, [&](int j) { return is_beyond(j, is_passive); })) {
        refuse("it carries further joints, such as those of body " + quote(model_.bodies[body].name));
      }
      const VectorXd& error = errors[body];
      const double between = (error.tail(kSteps) - error.head(kSteps)).cwiseAbs().maxCoeff();
      most = std::max(most, couplings_.paddings[body] += error.maxCoeff() + between + widest_gap_ + kGive);
    }
    return most;
  }

  /// Whether a joint that is no part of the linkage rides on one of its passive joints.
  template <class IsPassive>
  [[nodiscard]] bool is_beyond(int joint, const IsPassive& is_passive) const {
    const int source = couplings_.joints[joint].driver;
    return source >= 0 && !linkage_.joints.contains(source) &&
           std::ranges::any_of(model_.joints_between(model_.joints[joint].body, 0), is_passive);
  }

  const CompiledModel& model_;
  const Linkage& linkage_;
  Couplings& couplings_;
  int driver_;
  std::vector<int> passive_;
  VectorXd inputs_;
  double widest_gap_ = 0;
  bool adaptive_ = false;
};
}  // namespace

std::map<int, double> terms_of(const CompiledModel& model, const Equality& equality, int side) {
  if (side < 0) return {};
  if (equality.kind == EqualityKind::kTendon) return model.tendons.at(side).terms;
  return {{side, 1.0}};
}

void fit_linkage(const CompiledModel& model, const Linkage& linkage, Couplings& couplings,
                 std::vector<std::string>& warnings) {
  LinkageFitter(model, linkage, couplings).fit(warnings);
}
}  // namespace clearway::detail::mjcf
