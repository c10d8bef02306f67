// Shortens a path by pulling in, dropping and cutting its corners, and straightening its joints.
#include <algorithm>
#include <utility>

#include "planning/src/search/path_search.hpp"
#include "planning/src/search/step_projector.hpp"

namespace clearway::detail {
namespace {
constexpr int kMaxRounds = 6;
/// The least gains, as shares of the path's length, that are worth checking a change for, and another round.
constexpr double kWorthAChange = 0.015;
constexpr double kWorthARound = 0.08;
/// The same for one joint's detour, as a share of its whole change.
constexpr double kWorthStraightening = 0.2;

class Shortener {
 public:
  Shortener(MotionValidator& validator, Path& path)
      : validator_(validator),
        weights_(slowness_of(validator.problem.limits.velocity)),
        projector_(validator, weights_),
        path_(path),
        usual_speed_(
            validator.problem.limits.velocity.cwiseProduct(Eigen::Map<const Config>(weights_.data(), path[0].size()))
                .minCoeff()) {}

  void run() {
    if (!validator_.constraints.empty()) take_projected_shortcuts();
    // With many joints, each change gains a smaller share.
    const double share = std::pow(7.0 / std::max<double>(7, static_cast<double>(path_[0].size())), 2.5);
    double length = total_length();
    for (int round = 0; round < kMaxRounds && path_.size() > 2; ++round) {
      worth_ = kWorthAChange * share * length;
      for (std::size_t i = 1; i + 1 < path_.size(); ++i) pull_corner(i);
      drop_corners();
      for (std::size_t i = 1; i + 1 < path_.size(); ++i) i += cut_corner(i) ? 1 : 0;
      const double before = std::exchange(length, total_length());
      if (before - length < kWorthARound * share * before) break;
    }
    straighten_joints();
  }

 private:
  /// The time that the slowest joint needs and the travel of all count alike.
  [[nodiscard]] double distance(const Config& a, const Config& b) const {
    return (validator_.problem.cruising_time(a, b) * usual_speed_ + weighted_distance(weights_, a.data(), b.data())) /
           2;
  }
  [[nodiscard]] double detour(const Config& a, const Config& b, const Config& c) const {
    return distance(a, b) + distance(b, c) - distance(a, c);
  }
  [[nodiscard]] double length_of(const Path& path, std::size_t first, std::size_t last) const {
    double length = 0;
    for (std::size_t i = first; i < last; ++i) length += distance(path[i], path[i + 1]);
    return length;
  }
  [[nodiscard]] double total_length() const { return length_of(path_, 0, path_.size() - 1); }
  bool sampled_check(const Config& from, const Config& to) { return validator_.sampled_check(from.data(), to.data()); }
  bool continuous_check(const Config& from, const Config& to) {
    return validator_.continuous_check(from.data(), to.data());
  }

  /// Appends corners that lead to `to` and keep the constraints, by projecting the middle of each motion that does not.
  bool bridge(const Config& to, int depth, Path& corners) {
    constexpr int kDeepest = 7;
    const Config from = corners.back();
    if (validator_.keeps_constraints(from.data(), to.data())) {
      corners.push_back(to);
      return detail::sampled_check(validator_.clear_query(), from.data(), to.data(), validator_.hints);
    }
    Config middle = (from + to) / 2;
    return depth < kDeepest && validator_.project(middle) &&
           std::max(distance(from, middle), distance(middle, to)) < 0.8 * distance(from, to) &&
           sampled_check(middle, middle) && bridge(middle, depth + 1, corners) && bridge(to, depth + 1, corners);
  }

  /// A long straight motion seldom keeps a constraint, so these shortcuts bend. The first one tried is the whole way.
  void take_projected_shortcuts() {
    constexpr int kTries = 40;
    for (int i = 0; i < kTries && path_.size() > 3; ++i) {
      const auto count = static_cast<int>(path_.size());
      const int first = i == 0 ? 0 : validator_.random.below(count - 2);
      const int last = i == 0 ? count - 1 : first + 2 + validator_.random.below(count - 2 - first);
      const double old = length_of(path_, first, last);
      Path corners{path_[first]};
      if (distance(path_[first], path_[last]) > 0.98 * old || !bridge(path_[last], 0, corners)) continue;
      const auto fails = [this](const Config& from, const Config& to) { return !continuous_check(from, to); };
      if (length_of(corners, 0, corners.size() - 1) > 0.99 * old ||
          std::ranges::adjacent_find(corners, fails) != corners.end())
        continue;
      path_.insert(path_.erase(path_.begin() + first, path_.begin() + last + 1), corners.begin(), corners.end());
    }
  }

  /// Moves each joint evenly from one end to the other, where it goes out of its way and need not.
  void straighten_joints() {
    if (path_.size() < 3) return;
    std::vector<double> gone{0};
    for (std::size_t i = 1; i < path_.size(); ++i) gone.push_back(gone.back() + distance(path_[i - 1], path_[i]));
    Path trial = path_;
    for (Eigen::Index j = path_[0].size() - 1; j >= 0; --j) {
      const double change = path_.back()[j] - path_.front()[j];
      double detour = -std::abs(change);
      for (std::size_t i = 1; i < path_.size(); ++i) detour += std::abs(path_[i][j] - path_[i - 1][j]);
      if (detour <= kWorthStraightening * std::abs(change) + 1e-9) continue;
      for (std::size_t i = 1; i + 1 < path_.size(); ++i)
        trial[i][j] = path_.front()[j] + change * gone[i] / gone.back();
      const auto holds = [&](bool continuous) {
        for (std::size_t i = trial.size() - 1; i > 0; --i) {
          if (!(continuous ? continuous_check(trial[i], trial[i - 1]) : sampled_check(trial[i], trial[i - 1])))
            return false;
        }
        return true;
      };
      const bool is_valid = holds(false) && holds(true);
      for (std::size_t i = 1; i + 1 < path_.size(); ++i) trial[i][j] = path_[i][j] = (is_valid ? trial : path_)[i][j];
    }
  }

  void drop_corners() {
    for (std::size_t i = 1; i + 1 < path_.size();) {
      if (sampled_check(path_[i - 1], path_[i + 1]) && continuous_check(path_[i - 1], path_[i + 1])) {
        path_.erase(path_.begin() + static_cast<std::ptrdiff_t>(i));
      } else {
        ++i;
      }
    }
  }

  /// Replaces a corner with two, one on each of its sides.
  bool cut_corner(std::size_t i) {
    for (const double share : {0.7, 0.4, 0.2}) {
      best_ = path_[i] + share * (path_[i - 1] - path_[i]);
      trial_ = path_[i] + share * (path_[i + 1] - path_[i]);
      if (detour(best_, path_[i], trial_) < worth_) break;
      if (!sampled_check(best_, trial_) || !continuous_check(best_, trial_)) continue;
      path_[i] = trial_;
      path_.insert(path_.begin() + static_cast<std::ptrdiff_t>(i), best_);
      return true;
    }
    return false;
  }

  /// Moves a corner towards the line between its neighbours: along whatever is in the way, then one joint at a time.
  void pull_corner(std::size_t i) {
    const Config& before = path_[i - 1];
    const Config& after = path_[i + 1];
    best_ = path_[i];
    double excess = detour(before, best_, after);
    if (excess < worth_) return;
    const double first = distance(before, best_);
    aim_ = before + first / (first + distance(best_, after)) * (after - before);
    const auto take_trial = [&] {
      if (!validator_.project(trial_)) return false;
      const double less = detour(before, trial_, after);
      if (excess - less < worth_ || !sampled_check(after, trial_) || !sampled_check(before, trial_)) return false;
      best_ = trial_;
      excess = less;
      return true;
    };
    step_ = aim_ - best_;
    projector_.project(projector_.planes_at(best_.data()), best_.data(), step_.data(), validator_.low, validator_.high);
    for (const double share : {0.8, 0.4, 0.2}) {
      trial_ = best_ + share * step_;
      if (take_trial()) break;
    }
    for (Eigen::Index j = best_.size() - 1; j >= 0; --j) {
      // The joint moves in step with the others.
      trial_ = best_;
      trial_[j] = before[j];
      const double in = distance(before, trial_);
      trial_[j] = after[j];
      trial_[j] = std::lerp(before[j], after[j], in / std::max(in + distance(trial_, after), 1e-12));
      take_trial();
    }
    if (best_ != path_[i] && continuous_check(after, best_) && continuous_check(before, best_)) path_[i] = best_;
  }

  MotionValidator& validator_;
  std::vector<double> weights_;
  StepProjector projector_;
  Path& path_;
  Config best_;
  Config trial_;
  Config aim_;
  Config step_;
  double worth_ = 0;
  double usual_speed_;
};
}  // namespace

std::vector<double> slowness_of(const Config& velocity) {
  std::vector<double> weights(velocity.begin(), velocity.end());
  std::ranges::sort(weights);
  const double usual = weights[(weights.size() - 1) / 2];
  std::ranges::transform(velocity, weights.begin(), [usual](double own) { return std::clamp(usual / own, 1.0, 20.0); });
  return weights;
}

Path shorten(MotionValidator& validator, Path path) {
  Shortener(validator, path).run();
  return path;
}
}  // namespace clearway::detail
