#include "clearway/kinematics/dynamics.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "clearway/kinematics/internal/torque_range.hpp"
#include "clearway/model/internal/joint_drive.hpp"
#include "kinematics/src/body_tree.hpp"

namespace clearway {
namespace {
using detail::BodyInertia;
using detail::quote;
using detail::Rigid;

/// Whether a matrix is symmetric with no negative principal moment, to within rounding.
bool is_inertia(const Eigen::Matrix3d& inertia) {
  if (!inertia.allFinite()) return false;
  const double largest = inertia.cwiseAbs().maxCoeff();
  if (largest == 0) return true;
  constexpr double kRounding = 1e-9;
  const Eigen::Matrix3d m = inertia / largest;
  const double minors = m(0, 0) * m(1, 1) + m(1, 1) * m(2, 2) + m(2, 2) * m(0, 0) - m(0, 1) * m(0, 1) -
                        m(1, 2) * m(1, 2) - m(0, 2) * m(0, 2);
  return (m - m.transpose()).cwiseAbs().maxCoeff() <= kRounding && m.trace() > 0 && minors >= -kRounding &&
         m.determinant() >= -kRounding;
}

void check_payload(const Payload& payload) {
  const char* fault = nullptr;
  if (!is_inertia(payload.inertia)) fault = "an inertia that is not finite, symmetric and positive semi-definite";
  if (!payload.p_LC.allFinite()) fault = "a centre of mass that is not finite";
  if (!std::isfinite(payload.mass) || payload.mass < 0) fault = "a mass that is negative or not finite";
  if (fault != nullptr) throw InputError("the payload on link " + quote(payload.link) + " has " + fault);
}

std::vector<detail::JointLoad> gather_loads(const JointGroup& group, bool with_damping) {
  std::vector<detail::JointLoad> loads(group.size());
  const std::vector<detail::JointDrive> drives = detail::joint_drives(group);
  for (std::size_t i = 0; i < drives.size(); ++i) {
    const auto [variable, multiplier, offset] = drives[i];
    if (variable < 0) continue;
    const Joint& joint = group.robot().joints()[i];
    detail::JointLoad& sum = loads[variable];
    sum.armature += multiplier * multiplier * joint.armature;
    if (with_damping) sum.damping += multiplier * multiplier * joint.damping;
    sum.stiffness += multiplier * multiplier * joint.stiffness;
    sum.preload += multiplier * joint.stiffness * (offset - joint.spring_rest);
  }
  return loads;
}
}  // namespace

Config detail::gather_friction(const JointGroup& group) {
  Config friction = Config::Zero(group.size());
  const std::vector<JointDrive> drives = joint_drives(group);
  for (std::size_t i = 0; i < drives.size(); ++i) {
    if (drives[i].variable < 0) continue;
    friction[drives[i].variable] += std::abs(drives[i].multiplier) * group.robot().joints()[i].friction;
  }
  return friction;
}

detail::BodyTree detail::gather_bodies(const JointGroup& group, const DynamicsOptions& options,
                                       const std::vector<double>& mass_factors) {
  if (!options.gravity.allFinite()) throw InputError("gravity is not finite");
  const Robot& robot = group.robot();
  const detail::FrameTree tree(group);
  detail::BodyTree bodies{tree.variables, tree.frames, std::vector<BodyInertia>(tree.frames.size()),
                          detail::to_rigid(robot.description().X_WR).unrotate(detail::to_vec3(options.gravity)),
                          gather_loads(group, options.damping)};
  const auto add = [&tree](BodyTree& whole, std::size_t link, double mass, const Rigid& X_LI,
                           const Eigen::Matrix3d& inertia) {
    const auto column = [&inertia](int j) { return detail::Vec3{inertia(0, j), inertia(1, j), inertia(2, j)}; };
    const BodyInertia centred{mass, {}, {column(0), column(1), column(2)}};
    BodyInertia& sum = whole.inertias[tree.links[link].frame];
    sum = sum + inertia_in_parent(tree.links[link].X_FL * X_LI, centred);
  };
  std::shared_ptr<BodyTree> lifted;
  if (std::ranges::any_of(robot.links(), [](const Link& link) { return link.weight_borne != 0; })) {
    lifted = std::make_shared<BodyTree>(BodyTree{bodies.variables, bodies.frames, bodies.inertias, -bodies.gravity_R,
                                                 std::vector<JointLoad>(bodies.loads.size())});
    bodies.lifted = lifted;
  }
  for (std::size_t i = 0; i < robot.links().size(); ++i) {
    const Link& link = robot.links()[i];
    if (!link.inertial) continue;
    const double factor = mass_factors.empty() ? 1 : mass_factors[i];
    const Rigid X_LI = detail::to_rigid(link.inertial->X_LI);
    add(bodies, i, factor * link.inertial->mass, X_LI, factor * link.inertial->inertia);
    if (lifted) add(*lifted, i, link.weight_borne * link.inertial->mass, X_LI, Eigen::Matrix3d::Zero());
  }
  for (const Payload& payload : options.payloads) {
    check_payload(payload);
    Rigid X_LC = Rigid::identity();
    X_LC.p = detail::to_vec3(payload.p_LC);
    add(bodies, robot.link_index(payload.link), payload.mass, X_LC, payload.inertia);
  }
  return bodies;
}

struct Dynamics::Data {
  JointGroup group;
  detail::BodyTree bodies;
  Config friction;

  /// A null `a` is zero.
  [[nodiscard]] Config torques(ConfigView q, ConfigView v, const double* a) const {
    detail::require_config(q, bodies.variables, "the configuration");
    detail::require_config(v, bodies.variables, "the velocity");
    Config tau(bodies.variables);
    for (int i = 0; i < bodies.variables; ++i) {
      const double way = v[i] == 0 ? 0 : std::copysign(1.0, v[i]);
      tau[i] = friction[i] * way;
    }
    bodies.add_torques(q.data(), v.data(), a, tau.data());
    return tau;
  }
};

Dynamics::Dynamics(const JointGroup& group, const DynamicsOptions& options)
    : data_(std::make_shared<const Data>(
          Data{group, detail::gather_bodies(group, options),
               options.friction ? detail::gather_friction(group) : Config::Zero(group.size())})) {}

Config Dynamics::inverse(ConfigView q, ConfigView v, ConfigView a) const {
  detail::require_config(a, data_->bodies.variables, "the acceleration");
  return data_->torques(q, v, a.data());
}

MassMatrix Dynamics::mass_matrix(ConfigView q) const {
  detail::require_config(q, data_->bodies.variables, "the configuration");
  MassMatrix matrix = MassMatrix::Zero(q.size(), q.size());
  data_->bodies.add_mass_matrix(q.data(), matrix.data());
  return matrix;
}

Config Dynamics::forward(ConfigView q, ConfigView v, ConfigView tau) const {
  detail::require_config(tau, data_->bodies.variables, "the torque");
  Config a = data_->torques(q, v, nullptr);
  a = tau - a;
  if (const std::optional<int> variable = data_->bodies.divide_by_mass(q.data(), a.data())) {
    const Robot& robot = data_->group.robot();
    const Joint& joint = robot.joints()[robot.joint_index(data_->group.joint_names()[*variable])];
    throw InputError(joint.source, "the mass matrix is singular or not positive definite: joint " + quote(joint.name) +
                                       " meets no inertia in this configuration, so no torque sets its acceleration; "
                                       "give the links that it moves a mass and a possible inertia, or leave it out "
                                       "of the group");
  }
  return a;
}
}  // namespace clearway
