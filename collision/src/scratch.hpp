#pragma once
#include <numbers>
#include <vector>

#include "clearway/trajectory/internal/spline.hpp"
#include "collision/src/broadphase/filter.hpp"

namespace clearway::detail {
/// A pair that is still to be proved apart during an interval.
struct OpenPair : CandidatePair {
  Vec3 direction;
  int interval;
};

/// One thread's memory for queries. Nothing in it outlasts a query but its capacity.
struct Scratch {
  /// Makes room for a robot, and for `batches` batches at once.
  void fit(const RobotGeometry& geometry, std::size_t batches = 1) {
    const std::size_t count = geometry.frames.size();
    if (lanes.size() < count * batches) lanes.resize(count * batches);
    joints.resize(count);
    frames.resize(count);
    q.resize(geometry.tree.variables);
  }

  std::vector<FrameLanes> lanes;
  std::vector<CandidatePair> candidates;
  std::vector<JointMotion> joints;
  std::vector<PointMotion> frames;
  std::vector<double> q;
  std::vector<double> speed;
  std::vector<double> acceleration;
  std::vector<Rigid> poses;
  std::vector<OpenPair> open;
  int* runs_left = nullptr;  ///< As in `PairTest`, during a bounded check.
  Spline spline;
  Spline standing;
};

/// The value of a frame's joint. An angle is brought near zero, where single precision is finest.
inline double lane_value(const MovingFrame& frame, double variable) {
  const double value = frame.multiplier * variable;
  return std::abs(value) > 8 && !frame.slides ? std::remainder(value, 2 * std::numbers::pi) : value;
}

/// Puts a configuration in one lane of a batch.
inline void set_lane(const FrameTree& tree, const double* q, int lane, FrameLanes* batch) {
  for (std::size_t f = 1; f < tree.frames.size(); ++f) {
    batch[f].value[lane] = static_cast<float>(lane_value(tree.frames[f], q[tree.frames[f].variable]));
  }
}
}  // namespace clearway::detail
