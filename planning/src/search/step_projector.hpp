#pragma once
#include <cmath>
#include <vector>

namespace clearway::detail {
class Probe;

inline double weighted_distance(const std::vector<double>& weights, const double* a, const double* b) {
  double sum = 0;
  for (std::size_t j = 0; j < weights.size(); ++j) sum += (weights[j] * (a[j] - b[j])) * (weights[j] * (a[j] - b[j]));
  return std::sqrt(sum);
}

/// Bends a step that would run into something, so that it slides along it instead.
/// In a narrow place nearly every straight step is blocked, and most bent ones are not.
class StepProjector {
 public:
  /// The walls around one configuration.
  struct Place {
    int first = -1;  ///< Negative until they have been looked for.
    int blocks = 0;
  };

  /// @param weights  By joint: steps are bent as little as possible in the metric that has them.
  /// @param lower, upper  Bounds that a step stays within. They must outlive the slider.
  StepProjector(Probe& probe, const std::vector<double>& weights, const double* lower, const double* upper);

  [[nodiscard]] Place look_around(const double* q);
  /// Changes `step`, from the configuration `from` whose walls are at `place`.
  void bend(const Place& place, const double* from, double* step);
  /// Makes every place invalid.
  void clear() { walls_.clear(); }

 private:
  Probe& probe_;
  const double* lower_;
  const double* upper_;
  std::vector<float> walls_;
  std::vector<float> work_;  ///< By joint, four rows: the step, its least and greatest values, and 1 / weight^2.
};
}  // namespace clearway::detail
