#include "kinematics/src/body_tree.hpp"

#include <algorithm>

#include "clearway/core/internal/small_buffer.hpp"

namespace clearway::detail {
namespace {
/// A pivot below this share of the terms that it was summed from is taken for rounding error.
constexpr double kLeastPivot = 1e-13;

/// X_PF
Rigid pose_in_parent(const MovingFrame& frame, const double* q) {
  return frame_pose(Rigid::identity(), frame, frame.multiplier * q[frame.variable]);
}

/// For each variable, the pivot at or below which it meets no inertia.
void find_least_pivots(const BodyTree& tree, const double* q, SmallBuffer<double>& least) {
  struct Bulk {
    double mass, turning;
  };
  SmallBuffer<Bulk> bulks(tree.frames.size());
  for (std::size_t i = 0; i < tree.frames.size(); ++i) {
    const Mat3& turning = tree.inertias[i].turning;
    bulks[i] = {tree.inertias[i].mass, norm(turning.x) + norm(turning.y) + norm(turning.z)};
  }
  for (int i = 0; i < tree.variables; ++i) least[i] = 0;
  for (std::size_t i = tree.frames.size(); i-- > 1;) {
    const MovingFrame& frame = tree.frames[i];
    const Bulk& bulk = bulks[i];
    const double travel = frame.slides ? std::abs(frame.multiplier * q[frame.variable]) : 0;
    const double offset = norm(frame.X_PJ.p) + travel;
    least[frame.variable] +=
        kLeastPivot * frame.multiplier * frame.multiplier * (frame.slides ? bulk.mass : bulk.turning);
    bulks[frame.parent].mass += bulk.mass;
    bulks[frame.parent].turning += bulk.turning + bulk.mass * offset * offset;
  }
}

/// The articulated-body algorithm, at rest and without gravity. Each variable must move one frame.
std::optional<int> divide_by_articulated_bodies(const BodyTree& tree, const double* q, SmallBuffer<double>& least,
                                                double* values) {
  struct Body {
    Rigid X_PF;
    ArticulatedInertia inertia;
    Spatial bias;      // The force that keeps it from accelerating.
    Spatial reaction;  // How much its joint's acceleration falls as its parent accelerates.
    Spatial acceleration;
  };
  const std::size_t count = tree.frames.size();
  SmallBuffer<Body> bodies(count);
  for (std::size_t i = 0; i < count; ++i) bodies[i] = {{}, ArticulatedInertia::of(tree.inertias[i]), {}, {}, {}};
  for (std::size_t i = count; i-- > 1;) {
    const MovingFrame& frame = tree.frames[i];
    Body& body = bodies[i];
    const Spatial force = body.inertia * Spatial::along_z(frame.slides, 1);
    const double pivot = force.z_part(frame.slides) + tree.loads[frame.variable].armature;
    if (!(pivot > least[frame.variable])) return frame.variable;
    double& value = values[frame.variable];
    value = (value - body.bias.z_part(frame.slides)) / pivot;
    body.X_PF = pose_in_parent(frame, q);
    body.reaction = (1 / pivot) * force;
    Body& parent = bodies[frame.parent];
    parent.inertia = parent.inertia +
                     inertia_in_parent(body.X_PF, body.inertia + ArticulatedInertia::outer(-1 * force, body.reaction));
    parent.bias = parent.bias + force_in_parent(body.X_PF, body.bias + value * force);
  }
  for (std::size_t i = 1; i < count; ++i) {
    const MovingFrame& frame = tree.frames[i];
    const Spatial carried = motion_in_child(bodies[i].X_PF, bodies[frame.parent].acceleration);
    values[frame.variable] -= dot(bodies[i].reaction, carried);
    bodies[i].acceleration = carried + Spatial::along_z(frame.slides, values[frame.variable]);
  }
  return std::nullopt;
}

/// Symmetric elimination, from the last variable to the first. Unlike Eigen's, it tells which pivot failed.
std::optional<int> divide_by_matrix(const BodyTree& tree, const double* q, SmallBuffer<double>& least, double* values) {
  const auto size = static_cast<std::size_t>(tree.variables);
  std::vector<double> matrix(size * size);
  tree.add_mass_matrix(q, matrix.data());
  for (std::size_t k = size; k-- > 0;) {
    const double* row = &matrix[k * size];
    if (!(row[k] > least[k])) return static_cast<int>(k);
    for (std::size_t i = 0; i < k; ++i) {
      if (row[i] == 0) continue;  // They are on different branches.
      const double share = row[i] / row[k];
      for (std::size_t j = 0; j <= i; ++j) matrix[i * size + j] -= share * row[j];
      values[i] -= share * values[k];
    }
  }
  for (std::size_t k = 0; k < size; ++k) {
    for (std::size_t j = 0; j < k; ++j) values[k] -= matrix[k * size + j] * values[j];
    values[k] /= matrix[k * size + k];
  }
  return std::nullopt;
}
}  // namespace

void BodyTree::add_torques(const double* q, const double* v, const double* a, double* tau) const {
  struct Body {
    Rigid X_PF;
    Spatial velocity, acceleration, force;
  };
  SmallBuffer<Body> bodies(frames.size());
  bodies[0] = {{}, {}, {{}, -gravity_R}, {}};  // To lift the root is to pull every body down.
  for (std::size_t i = 1; i < frames.size(); ++i) {
    const MovingFrame& frame = frames[i];
    const Body& parent = bodies[frame.parent];
    Body& body = bodies[i];
    const Spatial rate = Spatial::along_z(frame.slides, frame.multiplier * v[frame.variable]);
    const Spatial gain = Spatial::along_z(frame.slides, a != nullptr ? frame.multiplier * a[frame.variable] : 0);
    body.X_PF = pose_in_parent(frame, q);
    body.velocity = motion_in_child(body.X_PF, parent.velocity) + rate;
    body.acceleration = motion_in_child(body.X_PF, parent.acceleration) + gain + cross_motion(body.velocity, rate);
    body.force = inertias[i] * body.acceleration + cross_force(body.velocity, inertias[i] * body.velocity);
  }
  for (std::size_t i = frames.size(); i-- > 1;) {
    const MovingFrame& frame = frames[i];
    tau[frame.variable] += frame.multiplier * bodies[i].force.z_part(frame.slides);
    bodies[frame.parent].force = bodies[frame.parent].force + force_in_parent(bodies[i].X_PF, bodies[i].force);
  }
  for (int i = 0; i < variables; ++i) tau[i] += loads[i].torque(q[i], v[i], a != nullptr ? a[i] : 0);
  if (!lifted) return;
  SmallBuffer<double> still(variables);
  std::fill_n(still.data(), variables, 0.0);
  lifted->add_torques(q, still.data(), nullptr, tau);
}

void BodyTree::add_mass_matrix(const double* q, double* matrix) const {
  struct Body {
    Rigid X_PF;
    BodyInertia composite;
  };
  SmallBuffer<Body> bodies(frames.size());
  bodies[0] = {};
  for (std::size_t i = 1; i < frames.size(); ++i) bodies[i] = {pose_in_parent(frames[i], q), inertias[i]};
  const auto size = static_cast<std::size_t>(variables);
  for (std::size_t i = frames.size(); i-- > 1;) {
    const MovingFrame& frame = frames[i];
    Spatial force = bodies[i].composite * Spatial::along_z(frame.slides, frame.multiplier);
    for (std::size_t j = i; j > 0; j = frames[j].parent) {
      const double value = frames[j].multiplier * force.z_part(frames[j].slides);
      matrix[frame.variable * size + frames[j].variable] += value;
      if (j != i) matrix[frames[j].variable * size + frame.variable] += value;
      force = force_in_parent(bodies[j].X_PF, force);
    }
    BodyInertia& above = bodies[frame.parent].composite;
    above = above + inertia_in_parent(bodies[i].X_PF, bodies[i].composite);
  }
  for (std::size_t i = 0; i < size; ++i) matrix[i * size + i] += loads[i].armature;
}

std::optional<int> BodyTree::divide_by_mass(const double* q, double* values) const {
  SmallBuffer<double> least(variables);
  find_least_pivots(*this, q, least);
  // A mimic joint closes a loop of forces, which the articulated-body algorithm cannot follow.
  const bool coupled = frames.size() - 1 > static_cast<std::size_t>(variables);
  return coupled ? divide_by_matrix(*this, q, least, values) : divide_by_articulated_bodies(*this, q, least, values);
}
}  // namespace clearway::detail
