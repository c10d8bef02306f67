#include "clearway/trajectory/internal/rounded_path.hpp"

#include <algorithm>
#include <cmath>

#include "trajectory/src/topp.hpp"

namespace clearway::detail {
namespace {
constexpr int kCellsInCorner = 4;
constexpr double kCellsInStretch = 200;

/// A piece of a parabola in joint space.
struct Arc {
  Config start;
  Config slope;
  Config bend;
  double length;

  [[nodiscard]] Config at(double s) const { return start + s * (slope + s / 2 * bend); }
};

/// The path between two stops.
class Stretch {
 public:
  Stretch(const std::vector<Config>& corners, const std::vector<double>& cuts, std::size_t first, std::size_t last,
          const Deadline& deadline)
      : deadline_(deadline) {
    const auto length = [&](std::size_t i) { return (corners[i + 1] - corners[i]).norm(); };
    const auto direction = [&](std::size_t i) -> Config { return (corners[i + 1] - corners[i]) / length(i); };
    double total = 0;
    for (std::size_t i = first; i < last; ++i) total += length(i);
    double taken = 0;  // From the start of an edge, by the corner before it.
    for (std::size_t i = first; i < last; ++i) {
      deadline.check();
      const Config along = direction(i);
      const Config turn = i + 1 < last ? Config(direction(i + 1) - along) : Config::Zero(along.size());
      const double sharpness = std::max(turn.cwiseAbs().maxCoeff(), 1e-12);
      const double side = i + 1 < last ? std::min({length(i) / 2, length(i + 1) / 2, 4 * cuts[i + 1] / sharpness}) : 0;
      if (const double straight = length(i) - taken - side; straight > 1e-12 * length(i)) {
        add({corners[i] + taken * along, along, Config::Zero(along.size()), straight},
            2 + static_cast<int>(kCellsInStretch * straight / total));
      }
      corner_cells_.push_back(cells_.size() + (side > 0 ? kCellsInCorner / 2 : 0));
      if (side > 0) add({corners[i + 1] - side * along, along, turn / (2 * side), 2 * side}, kCellsInCorner);
      taken = side;
    }
  }

  /// Appends a position for each step but the first and the last, and the step at which each later corner is passed.
  void follow(const Grid& grid, std::vector<Config>& samples, std::vector<double>& corner_steps) const {
    const std::vector<double> x = paces(grid);
    std::vector<double> begins{0};
    for (std::size_t i = 0; i < cells_.size(); ++i)
      begins.push_back(begins[i] + 2 * cells_[i].length / (std::sqrt(x[i]) + std::sqrt(x[i + 1])));
    require_bearable(begins.back() * grid.step);
    const double steps = std::ceil(begins.back());
    const double stretch = steps / begins.back();
    for (const std::size_t cell : corner_cells_)
      corner_steps.push_back(static_cast<double>(samples.size() - 1) + stretch * begins[cell]);
    std::size_t i = 0;
    for (int step = 1; step < steps; ++step) {
      while (begins[i + 1] < step / stretch) ++i;
      const double t = step / stretch - begins[i];
      samples.push_back(cells_[i].at(t * (std::sqrt(x[i]) + t * (x[i + 1] - x[i]) / (4 * cells_[i].length))));
    }
  }

 private:
  void add(const Arc& arc, int parts) {
    const double length = arc.length / parts;
    for (int i = 0; i < parts; ++i)
      cells_.push_back({arc.at(i * length), arc.slope + i * length * arc.bend, arc.bend, length});
  }

  /// With time counted in steps. Within a cell a joint's acceleration is linear in s, so its two ends bound it.
  [[nodiscard]] std::vector<double> paces(const Grid& grid) const {
    Topp topp;
    for (const Arc& cell : cells_) {
      deadline_.check();
      const Config end_slope = cell.slope + cell.length * cell.bend;
      const double steepest =
          cell.slope.cwiseAbs().cwiseMax(end_slope.cwiseAbs()).cwiseQuotient(grid.stride).maxCoeff();
      topp.add_cell(cell.length, 1 / (steepest * steepest));
      for (Eigen::Index j = 0; j < end_slope.size(); ++j) {
        topp.add_limit(cell.slope[j], cell.bend[j], -grid.change[j], grid.change[j]);
        topp.add_limit(end_slope[j] + 2 * cell.length * cell.bend[j], cell.bend[j], -grid.change[j], grid.change[j]);
      }
    }
    return topp.solve(0, 0);
  }

  const Deadline& deadline_;
  std::vector<Arc> cells_;
  std::vector<std::size_t> corner_cells_;
};
}  // namespace

RoundedMotion follow_rounded(const Grid& grid, const JointLimits& limits, const std::vector<Config>& corners,
                             const std::vector<double>& cuts, const Deadline& deadline) {
  std::vector<Config> samples{corners.front()};
  std::vector<double> times{0};
  for (std::size_t first = 0, last = 1; last < corners.size(); ++last) {
    if (cuts[last] > 0 && last + 1 < corners.size()) continue;
    if (first > 0) samples.insert(samples.end(), grid.window + 1, corners[first]);
    Stretch(corners, cuts, first, last, deadline).follow(grid, samples, times);
    samples.push_back(corners[last]);
    first = last;
  }
  for (double& time : times) time = (time + (grid.window + 1) / 2.0) * grid.step;
  return {GridMotion::of_samples(grid, limits, samples), std::move(times)};
}
}  // namespace clearway::detail
