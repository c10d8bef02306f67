// The inner loops, one at a time. Each case goes round many inputs, so that the processor cannot learn its branches
// from one, and ends with an error if the kernel did not do the work that its label names.
#include <benchmark/benchmark.h>

#include "benchmarks/kernels/lane_fk.hpp"
#include "benchmarks/kernels/shelf.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "collision/src/scratch.hpp"
#include "planning/src/timing/shortcut.hpp"

namespace clearway::detail {
namespace {
using benchmark::State;

const Shelf& shelf() {
  static const Shelf instance;
  return instance;
}

/// Times `call` on each input in turn. It returns whether its answer is as it should be.
template <class Inputs, class Call>
void cycle(State& state, const std::string& label, Inputs& inputs, const Call& call) {
  state.SetLabel(label);
  std::size_t next = 0;
  bool right = true;
  for ([[maybe_unused]] const auto iteration : state) {
    right &= call(inputs[next]);
    benchmark::ClobberMemory();
    if (++next == inputs.size()) next = 0;
  }
  if (!right) state.SkipWithError("the kernel gave a wrong answer");
}

/// A batch of configurations along a motion, with what the filter must know of the intervals between them.
struct Batch {
  std::vector<FrameLanes> lanes;
  std::vector<JointMotion> joints;
  std::vector<PointMotion> frames;
  Vec3 last_origin;  ///< Of the last frame in the first configuration, in double precision.

  [[nodiscard]] bool is_posed() const { return std::abs(lanes.back().X_RF[11][0] - last_origin.z) < 1e-4; }
};

std::vector<Batch> batches() {
  const RobotGeometry& geometry = shelf().geometry();
  const std::size_t count = geometry.frames.size();
  const int width = kernels().batch;
  std::vector<Batch> all;
  std::vector<Rigid> X_RF(count);
  for (const auto& [from, to] : shelf().motions) {
    geometry.tree.forward(from.data(), X_RF.data());
    Batch batch{std::vector<FrameLanes>(count), std::vector<JointMotion>(count), std::vector<PointMotion>(count),
                X_RF.back().p};
    const Config step = (to - from) / (width - 1);
    for (int lane = 0; lane < width; ++lane) {
      set_lane(geometry.tree, Config(from + lane * step).data(), lane, batch.lanes.data());
    }
    for (std::size_t f = 1; f < count; ++f) {
      const MovingFrame& frame = geometry.tree.frames[f];
      batch.joints[f].travel = std::abs(frame.multiplier * step[frame.variable]);
      batch.frames[f] = geometry.frames[f].motion_bound.motion(batch.joints.data());
    }
    all.push_back(std::move(batch));
  }
  return all;
}

void fk_double(State& state) {
  const FrameTree& tree = shelf().geometry().tree;
  std::vector<Rigid> X_RF(tree.frames.size());
  cycle(state, "every frame, in 1 configuration", shelf().motions, [&](const Shelf::Motion& motion) {
    tree.forward(motion.from.data(), X_RF.data());
    return std::abs(dot(X_RF.back().z, X_RF.back().z) - 1) < 1e-9;
  });
}

void fk_lanes(State& state) {
  const FrameTree& tree = shelf().geometry().tree;
  std::vector<Batch> inputs = batches();
  cycle(state, "every frame, in " + std::to_string(kernels().batch) + " configurations", inputs, [&](Batch& batch) {
    forward_in_lanes(tree, batch.lanes.data());
    return batch.is_posed();
  });
}

void filter_sampled(State& state) {
  CollisionWorkspace workspace;
  const Query query(shelf().prepared, shelf().prepared.table, workspace);
  const Kernels& simd = kernels();
  std::vector<CandidatePair> candidates;
  const auto sampled = [&](Batch& batch) {
    candidates.clear();
    return simd.sampled(
        {.query = query, .time = 0, .batch = batch.lanes.data(), .padding = {}, .candidates = candidates});
  };
  // A sampled check may take a near miss for a collision, and would then stop early.
  std::vector<Batch> inputs;
  for (Batch& batch : batches()) {
    if (sampled(batch)) inputs.push_back(std::move(batch));
  }
  if (inputs.size() < Shelf::kMotions / 2) return state.SkipWithError("most free motions seem blocked");
  cycle(state, "FK and the search's filter on " + std::to_string(simd.batch) + " free configurations", inputs,
        [&](Batch& batch) { return sampled(batch) && batch.is_posed(); });
}

void filter_swept(State& state) {
  CollisionWorkspace workspace;
  const Query query(shelf().prepared, shelf().prepared.table, workspace);
  const Kernels& simd = kernels();
  const double error = query.world.geometry->error_rate * query.world.geometry->size;
  std::vector<CandidatePair> candidates;
  std::vector<Batch> inputs = batches();
  cycle(state, "FK and the proof's filter on 1 rad, in " + std::to_string(simd.batch - 1) + " intervals", inputs,
        [&](Batch& batch) {
          candidates.clear();
          simd.swept({.query = query,
                      .time = 0,
                      .batch = batch.lanes.data(),
                      .padding = {error, error},
                      .candidates = candidates,
                      .joints = batch.joints.data(),
                      .frames = batch.frames.data()});
          return batch.is_posed();
        });
}

/// A hull of 64 points on an ellipsoid the size of a link, turned at random 1 cm from a face of a box.
void gjk(State& state, const char* label, const Enough& enough) {
  constexpr int kBlock = 8;
  Random random(/*seed=*/2);
  const auto any_vector = [&random] {
    return Eigen::Vector3d{random.uniform(-3, 3), random.uniform(-3, 3), random.uniform(-3, 3)};
  };
  alignas(32) std::array<float, std::size_t{3} * kMaxPoints> points{};
  for (int i = 0; i < kMaxPoints; ++i) {
    const Eigen::Vector3d p = any_vector().normalized().cwiseProduct(Eigen::Vector3d(0.05, 0.05, 0.15));
    for (int axis = 0; axis < 3; ++axis)
      points[(i / kBlock * 3 + axis) * kBlock + i % kBlock] = static_cast<float>(p[axis]);
  }
  const Convex hull{.kind = Convex::Kind::kPoints, .blocks = kMaxPoints / kBlock, .points = points.data()};
  const Convex box{.kind = Convex::Kind::kBox, .v = {Vec3{0.3, 0.3, 0.02}}};
  const SupportKernel kernel = kernels().support;

  constexpr double kGap = 0.01;
  std::vector<Sweep> inputs;
  while (inputs.size() < Shelf::kMotions) {
    Rigid X_BA = to_rigid(make_pose(any_vector() / 20, any_vector()));
    X_BA.p.z += box.v[0].z + kGap - X_BA.apply(support(hull, X_BA.unrotate({0, 0, -1}), kernel)).z;
    inputs.push_back({{X_BA}, 1});
  }
  cycle(state, label, inputs, [&](const Sweep& sweep) {
    Vec3 direction = sweep.X_BA[0].p;
    const Bounds bounds = core_distance(hull, sweep, box, enough, direction, kernel);
    return bounds.lower > 0 && bounds.lower < kGap + 1e-4 && bounds.upper > kGap - 1e-4;
  });
}

void gjk_apart(State& state) { gjk(state, "a hull of 64 points and a box 1 cm away, shown to be apart", {0, 0, 1e-9}); }
void gjk_distance(State& state) { gjk(state, "their distance, to 0.1 mm", {1, 0, 1e-4}); }

void query_is_free(State& state) {
  const CollisionChecker checker(shelf().model, shelf().world);
  CollisionWorkspace workspace;
  cycle(state, "one free configuration, shown to be free", shelf().motions,
        [&](const Shelf::Motion& motion) { return checker.is_free(motion.from, workspace); });
}

void query_clearance(State& state) {
  const CollisionChecker checker(shelf().model, shelf().world);
  CollisionWorkspace workspace;
  cycle(state, "its nearest pair, and their distance", shelf().motions, [&](const Shelf::Motion& motion) {
    const std::optional<Proximity> nearest = checker.clearance(motion.from, workspace);
    return nearest && nearest->distance > 0;
  });
}

void proof_line(State& state) {
  CollisionWorkspace workspace;
  const Query query(shelf().prepared, shelf().prepared.table, workspace);
  Spline line;
  cycle(state, "a free straight motion of 1 rad", shelf().motions, [&](const Shelf::Motion& motion) {
    line.set_line(motion.from.data(), motion.to.data(), static_cast<int>(motion.from.size()));
    return !continuous_check(query, line, ContactSearch::kAny);
  });
}

void proof_curve(State& state) {
  CollisionWorkspace workspace;
  const Query query(shelf().prepared, shelf().prepared.table, workspace);
  std::vector<Spline> inputs;
  for (const Path& path : shelf().paths) {
    inputs.emplace_back().set_trajectory(
        GridMotion(path, shelf().group.limits()).trajectory(shelf().group.joint_names()));
  }
  cycle(state, "a free timed curve along 3 such motions", inputs,
        [&](const Spline& curve) { return !continuous_check(query, curve, ContactSearch::kAny); });
}

void timing_grid(State& state) {
  const JointLimits& limits = shelf().group.limits();
  cycle(state, "timing those 3 motions, with a stop at each corner", shelf().paths,
        [&](const Path& path) { return GridMotion(path, limits).steps() > 0; });
}

void timing_path(State& state) {
  const Request request(shelf().model, shelf().world, at_rest(shelf().paths[0][0]), {MoveStep{}},
                        CommonConstraints(PlanOptions()), false, Claim::kAnyEnds);
  MotionValidator validator({request, request.cell, 0, {}}, /*seed=*/3, {});
  const MoveProblem& problem = validator.problem;
  std::vector<std::pair<Path, double>> inputs;
  for (const Path& path : shelf().paths) inputs.emplace_back(path, GridMotion(path, problem.limits).duration());
  cycle(state, "timing them and rounding their corners, with each change proved", inputs, [&](const auto& input) {
    return round_corners(validator, GridMotion(input.first, problem.limits)).duration() <= input.second;
  });
}

BENCHMARK(fk_double);
BENCHMARK(fk_lanes);
BENCHMARK(filter_sampled);
BENCHMARK(filter_swept);
BENCHMARK(gjk_apart);
BENCHMARK(gjk_distance);
BENCHMARK(query_is_free);
BENCHMARK(query_clearance);
BENCHMARK(proof_line);
BENCHMARK(proof_curve);
BENCHMARK(timing_grid);
BENCHMARK(timing_path);
}  // namespace
}  // namespace clearway::detail
