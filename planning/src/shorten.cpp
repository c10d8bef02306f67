#include "planning/src/shorten.hpp"

#include <algorithm>

#include "core/src/tune.hpp"

namespace clearway::detail {
namespace {
const int kRounds = static_cast<int>(tune("ROUNDS", 2));
const double kWorth = tune("WORTH", 0.01);

class Shortener {
 public:
  Shortener(Problem& problem, Path& path) : probe_(problem.probe), path_(path) {}

  void run() {
    for (int round = 0; round < kRounds && path_.size() > 2; ++round) {
      worth_ = kWorth * length_of(path_);
      for (std::size_t i = 1; i + 1 < path_.size(); ++i) i += cut_corner(i) ? 1 : 0;
      drop_corners();
      for (std::size_t i = 1; i + 1 < path_.size(); ++i) pull_corner(i);
    }
  }

 private:
  bool seems_free(const Config& from, const Config& to) { return probe_.seems_free(from.data(), to.data()); }
  bool proves(const Config& from, const Config& to) { return probe_.proves(from.data(), to.data()); }
  static double detour(const Config& a, const Config& b, const Config& c) { return (b - a).norm() + (c - b).norm() - (c - a).norm(); }

  void drop_corners() {
    for (std::size_t i = 1; i + 1 < path_.size();) {
      if (seems_free(path_[i - 1], path_[i + 1]) && proves(path_[i - 1], path_[i + 1])) {
        path_.erase(path_.begin() + static_cast<std::ptrdiff_t>(i));
      } else {
        ++i;
      }
    }
  }

  /// Replaces a corner with two, one on each of its sides.
  bool cut_corner(std::size_t i) {
    for (const double share : {0.7, 0.4, 0.2}) {
      a_ = path_[i] + share * (path_[i - 1] - path_[i]);
      b_ = path_[i] + share * (path_[i + 1] - path_[i]);
      if (detour(a_, path_[i], b_) < worth_) break;
      if (!seems_free(a_, b_) || !proves(a_, b_)) continue;
      path_[i] = b_;
      path_.insert(path_.begin() + static_cast<std::ptrdiff_t>(i), a_);
      return true;
    }
    return false;
  }

  /// Moves a corner towards the line between its neighbours, one joint at a time.
  void pull_corner(std::size_t i) {
    const Config& before = path_[i - 1];
    const Config& after = path_[i + 1];
    const double first = (path_[i] - before).norm();
    const double share = first / std::max(first + (after - path_[i]).norm(), 1e-12);
    a_ = path_[i];
    double length = detour(before, a_, after);
    bool moved = false;
    for (Eigen::Index j = a_.size() - 1; j >= 0; --j) {
      b_ = a_;
      b_[j] = before[j] + share * (after[j] - before[j]);
      const double shorter = detour(before, b_, after);
      if (length - shorter < worth_ || !seems_free(after, b_) || !seems_free(before, b_)) continue;
      a_ = b_;
      length = shorter;
      moved = true;
    }
    if (moved && proves(after, a_) && proves(before, a_)) path_[i] = a_;
  }

  Probe& probe_;
  Path& path_;
  Config a_;
  Config b_;
  double worth_ = 0;  ///< The least gain that is worth checking.
};
}  // namespace

void shorten(Problem& problem, Path& path) { Shortener(problem, path).run(); }
}  // namespace clearway::detail
