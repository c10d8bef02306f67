#pragma once
#include <array>
#include <vector>

#include "clearway/kinematics/internal/batch.hpp"
#include "collision/src/prepared_world.hpp"

// The SIMD code of the collision module: FK and the filter for a batch of configurations.
namespace clearway::detail {
/// One frame in each configuration of a batch, in single precision.
struct alignas(64) FrameLanes {
  using Row = std::array<float, kMaxBatch>;  ///< Only the first `Kernels::batch` mean anything.
  Row value;                                 ///< Its joint's value, with the multiplier applied.
  std::array<Row, 12> X_RF;                  ///< Axes x, y and z, then the origin.
  std::array<Row, 3> centre;                 ///< Of its bounding ball, in R.
  float chord;  ///< After `swept`: the farthest that any point of that ball is from where it was one lane before.

  [[nodiscard]] Rigid pose(int lane) const {
    const auto column = [&](std::size_t k) { return Vec3{X_RF[k][lane], X_RF[k + 1][lane], X_RF[k + 2][lane]}; };
    return {column(0), column(3), column(6), column(9)};
  }
};

/// A pair that the filter could not clear.
struct CandidatePair {
  const Geom* a;
  const Geom* b;
  PairRule rule;
  PairKind kind;
  bool neighbours = false;  ///< Both are on the robot, with few joints between them.
  unsigned lanes = 0;       ///< Bit i stands for configuration i or, after `swept`, the interval from it to the next.
  int patch = 0;            ///< If `b` is a cloud, the node of its tree that is meant.
  const FrameLanes* batch = nullptr;
  PointMotion motion{};
};

/// What the filter adds to each required distance, by the kind of pair.
struct Padding {
  double obstacle = 0;
  double self = 0;
};

/// The greatest distance that a table asks for, which adds to the filter's rounding error.
inline double widest_gap(const ContactTable& table) {
  return std::max({0.0, table.widest(PairKind::kObstacle), table.widest(PairKind::kSelf)});
}

struct FilterJob {
  const Query& query;
  double time;        ///< At which the table is read.
  FrameLanes* batch;  ///< By frame, with `value` filled in.
  Padding padding;    ///< Including the filter's own rounding error.
  std::vector<CandidatePair>& candidates;
  const JointMotion* joints = nullptr;  ///< For `swept`: by frame, what holds in each interval.
  const PointMotion* frames = nullptr;  ///< For `swept`: by frame, the same as seen from the root.
  bool include_still = false;           ///< Also the pairs that no planned joint moves.
  bool simplified = true;               ///< For `sampled`: take an overlap of inner balls as a collision.
};

struct Kernels {
  int batch;  ///< How many configurations they take at once.
  SupportKernel support;
  /// Runs FK, and lists every pair whose surfaces may break its rule in any interval between two lanes.
  void (*swept)(const FilterJob& job);
  /// For the search. Runs FK, and returns false as soon as a collision is all but certain in any configuration.
  /// Otherwise lists the pairs that may collide.
  bool (*sampled)(const FilterJob& job);
};

/// Those for the best instruction set that this processor has.
[[nodiscard]] const Kernels& kernels();
}  // namespace clearway::detail
