#pragma once
#include <cmath>
#include <vector>

#include "clearway/core/config.hpp"

namespace clearway::detail {
class MotionValidator;

inline double weighted_distance(const std::vector<double>& weights, const double* a, const double* b) {
  double sum = 0;
  for (std::size_t j = 0; j < weights.size(); ++j) sum += (weights[j] * (a[j] - b[j])) * (weights[j] * (a[j] - b[j]));
  return std::sqrt(sum);
}

/// Bends a step that would run into something, so that it slides along it instead.
/// In a narrow place nearly every straight step is blocked, and most bent ones are not.
class StepProjector {
 public:
  /// The contact planes around one configuration.
  struct Planes {
    int first = -1;  ///< Negative until they have been looked for.
    int blocks = 0;
  };

  /// @param weights  By joint: steps are bent as little as possible in the metric that has them.
  StepProjector(MotionValidator& validator, const std::vector<double>& weights);

  [[nodiscard]] Planes planes_at(const double* q);
  /// Changes `step`, within the box from `low` to `high`, from the configuration `from` whose contact planes these are.
  void project(const Planes& planes, const double* from, double* step, const Config& low, const Config& high);
  /// Makes all planes invalid.
  void clear() { planes_.clear(); }

 private:
  MotionValidator& validator_;
  std::vector<float> planes_;
  std::vector<float> work_;  ///< By joint, four rows: the step, its least and greatest values, and 1 / weight^2.
};
}  // namespace clearway::detail
