#pragma once
#include <array>
#include <vector>

#include "collision/src/prepared_world.hpp"

// The SIMD code of the collision module: FK and the filter for a batch of eight configurations.
namespace clearway::detail {
constexpr int kBatch = 8;

/// One frame in each configuration of a batch, in single precision.
struct alignas(32) FrameLanes {
  using Row = std::array<float, kBatch>;
  Row value;                  ///< Its joint's value, with the multiplier applied.
  std::array<Row, 12> X_RF;   ///< Axes x, y and z, then the origin.
  std::array<Row, 3> centre;  ///< Of its bounding ball, in R.
  float chord;  ///< After `cover`: the farthest that any point of that ball is from where it was one lane before.

  [[nodiscard]] Rigid pose(int lane) const {
    const auto column = [&](std::size_t k) { return Vec3{X_RF[k][lane], X_RF[k + 1][lane], X_RF[k + 2][lane]}; };
    return {column(0), column(3), column(6), column(9)};
  }
};

/// A pair that the filter could not clear.
struct CandidatePair {
  const Geom* a;
  const Geom* b;
  const FrameLanes* batch;
  unsigned lanes;  ///< Bit i stands for configuration i or, after `cover`, the interval from it to the next.
  PointMotion motion;
  bool neighbours;  ///< Both are on the robot, with few joints between them.
  int patch = 0;    ///< If `b` is a cloud, the node of its tree that is meant.
};

/// The gaps that must be kept.
struct Demand {
  double obstacle = 0;
  double self = 0;

  [[nodiscard]] double from(const Geom& body) const { return body.obstacle ? obstacle : self; }
};

struct FilterJob {
  const PreparedWorld& arena;
  FrameLanes* batch;  ///< By frame, with `value` filled in.
  Demand demand;      ///< Including the filter's own rounding error.
  std::vector<CandidatePair>& candidates;
  const JointMotion* joints = nullptr;  ///< For `cover`: by frame, what holds in each of the seven intervals.
  const PointMotion* frames = nullptr;  ///< For `cover`: by frame, the same as seen from the root.
  bool include_still = false;           ///< Also the pairs that no planned joint moves.
  bool simplified = true;               ///< For `glance`: take an overlap of inner balls as a collision.
};

struct Kernels {
  SupportKernel support;
  /// Runs FK, and lists every pair whose surfaces may come within the demand in any of the seven intervals.
  void (*cover)(const FilterJob& job);
  /// For the search. Runs FK, and returns false as soon as a collision is all but certain in any configuration.
  /// Otherwise lists the pairs that may collide.
  bool (*glance)(const FilterJob& job);
};

/// Those for the best instruction set that this processor has.
[[nodiscard]] const Kernels& kernels();
}  // namespace clearway::detail
