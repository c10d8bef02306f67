#include "parsing/src/mjcf/compiled_model.hpp"

#include <algorithm>
#include <cmath>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"

namespace clearway::detail::mjcf {
namespace {
constexpr double kInfinity = std::numeric_limits<double>::infinity();
// Values of MuJoCo's enums, which are the same in every version.
constexpr int kWrapJoint = 1;
constexpr int kJointInParent = 1;
constexpr int kTendonTransmission = 3;
constexpr int kSiteObject = 6;

/// From w, x, y and z. MuJoCo takes all zeros for no turn.
Eigen::Matrix3d rotation(const double* wxyz) {
  const Eigen::Quaterniond turn(wxyz[0], wxyz[1], wxyz[2], wxyz[3]);
  return turn.norm() < 1e-15 ? Eigen::Matrix3d::Identity() : turn.normalized().toRotationMatrix();
}

/// The most that a range allows in both directions. Infinite if it allows only one.
double either_way(std::pair<double, double> range) {
  const double least = std::min(-range.first, range.second);
  return least > 0 ? least : kInfinity;
}
}  // namespace

std::string NamePool::take(std::string wanted, const std::string& suffix) {
  while (!taken_.insert(wanted).second) wanted += suffix;
  return wanted;
}

CompiledModel::CompiledModel(const MujocoArrays& arrays, std::string its_source)
    : source(std::move(its_source)), qpos0(arrays("qpos0")), qpos(arrays("qpos")), arrays_(arrays) {
  if (qpos.size() != qpos0.size() || !std::ranges::all_of(qpos, [](double q) { return std::isfinite(q); })) {
    throw InputError(source, "qpos must have a finite value for each of the model's positions");
  }
  for (int i = 0; i < static_cast<int>(length("flex_contype")); ++i) {
    if (at("flex_contype", i) == 0 && at("flex_conaffinity", i) == 0) continue;
    throw InputError(source, "flex " + quote(name_of("flex", i, "flex")) +
                                 " can be touched, but its shape changes; put a geom around it, and set its contype "
                                 "and conaffinity to 0");
  }
  name = text_at(0);
  filter_parent_ = at("filterparent", 0) != 0;
  read_bodies();
  read_joints();
  read_geoms();
  read_tendons();
  read_actuators();
  for (int i = 0; i < static_cast<int>(length("site_bodyid")); ++i) {
    sites.push_back({name_of("site", i, ""), static_cast<int>(at("site_bodyid", i)), pose("site_pos", "site_quat", i)});
  }
  read_equalities();
  const auto size = static_cast<double>(qpos.size());
  for (int i = 0; i < static_cast<int>(length("name_keyadr")); ++i) {
    const std::span<const double> values = slice("key_qpos", i * size, size);
    keyframes.emplace_back(name_of("key", i, "key"), std::vector<double>(values.begin(), values.end()));
  }
}

std::size_t CompiledModel::length(const std::string& array) const {
  auto found = fetched_.find(array);
  if (found == fetched_.end()) found = fetched_.emplace(array, arrays_(array)).first;
  return found->second.size();
}

std::span<const double> CompiledModel::slice(const std::string& array, double begin, double count) const {
  const auto size = static_cast<double>(length(array));
  if (!(begin >= 0 && count >= 0 && begin + count <= size)) {
    throw InputError(source, "MuJoCo's array " + quote(array) + " is missing or too short");
  }
  return {fetched_.at(array).data() + static_cast<std::size_t>(begin), static_cast<std::size_t>(count)};
}

std::string CompiledModel::text_at(std::size_t address) const {
  std::string text;
  while (const auto byte = static_cast<int>(at("names", static_cast<double>(address++)))) {
    text.push_back(static_cast<char>(byte));
  }
  return text;
}

std::string CompiledModel::name_of(const std::string& kind, int id, const std::string& stand_in) const {
  const std::string own = text_at(static_cast<std::size_t>(at("name_" + kind + "adr", id)));
  return own.empty() && !stand_in.empty() ? stand_in + "_" + std::to_string(id) : own;
}

Eigen::Vector3d CompiledModel::vector(const std::string& array, int id) const {
  return Eigen::Vector3d(slice(array, 3 * id, 3).data());
}

Pose CompiledModel::pose(const std::string& positions, const std::string& quaternions, int id) const {
  Pose result = make_pose(vector(positions, id));
  result.linear() = rotation(slice(quaternions, 4 * id, 4).data());
  return result;
}

std::pair<double, double> CompiledModel::range(const std::string& flags, const std::string& ranges, int id) const {
  if (length(flags) == 0 || at(flags, id) == 0) return {-kInfinity, kInfinity};
  return {at(ranges, 2 * id), at(ranges, 2 * id + 1)};
}

void CompiledModel::read_bodies() {
  bodies.resize(length("body_parentid"));
  for (int i = 0; i < std::ssize(bodies); ++i) {
    Body& body = bodies[i];
    body.name = name_of("body", i, "");
    if (!body.name.empty()) body.name = body_names.take(body.name, "_");
    body.parent = static_cast<int>(at("body_parentid", i));
    body.weld = static_cast<int>(at("body_weldid", i));
    const auto mocap = static_cast<int>(at("body_mocapid", i));
    body.mocap = mocap >= 0;
    body.X_PB = body.mocap && length("mocap_pos") > 0 ? pose("mocap_pos", "mocap_quat", mocap)
                                                      : pose("body_pos", "body_quat", i);
    body.inertial = {at("body_mass", i), pose("body_ipos", "body_iquat", i), vector("body_inertia", i).asDiagonal()};
  }
  for (int i = 0; i < std::ssize(bodies); ++i) {
    if (bodies[i].name.empty()) bodies[i].name = body_names.take(name_of("body", i, "body"), "_");
  }
  for (const double signature : arrays_("exclude_signature")) {
    const auto bits = static_cast<std::uint32_t>(static_cast<std::int64_t>(signature));
    excluded_.insert(std::minmax({static_cast<int>(bits >> 16U), static_cast<int>(bits & 0xFFFFU)}));
  }
}

void CompiledModel::read_joints() {
  joints.resize(length("jnt_type"));
  for (int i = 0; i < std::ssize(joints); ++i) {
    BodyJoint& joint = joints[i];
    joint.name = name_of("jnt", i, "joint");
    joint.kind = static_cast<JointKind>(static_cast<int>(at("jnt_type", i)));
    if (joint.kind > JointKind::kHinge) throw InputError(source, "joint " + quote(joint.name) + " has an unknown type");
    joint.body = static_cast<int>(at("jnt_bodyid", i));
    joint.address = static_cast<int>(at("jnt_qposadr", i));
    joint.anchor = vector("jnt_pos", i);
    joint.axis = vector("jnt_axis", i).normalized();
    joint.ref = qpos0.at(joint.address);
    std::tie(joint.lower, joint.upper) = range("jnt_limited", "jnt_range", i);
    joint.stiffness = at("jnt_stiffness", i) * at("forces_on", 0);
    joint.spring_ref = at("qpos_spring", joint.address);
    joint.damping = at("dof_damping", at("jnt_dofadr", i)) * at("forces_on", 1);
    joint.friction = at("dof_frictionloss", at("jnt_dofadr", i)) * at("forces_on", 2);
    joint.armature = at("dof_armature", at("jnt_dofadr", i));
    bodies.at(joint.body).joints.push_back(i);
  }
}

void CompiledModel::read_geoms() {
  const auto bits = [](double mask) { return static_cast<unsigned>(static_cast<std::int64_t>(mask)); };
  geoms.resize(length("geom_type"));
  for (int i = 0; i < std::ssize(geoms); ++i) {
    Geom& geom = geoms[i];
    geom.name = name_of("geom", i, "geom");
    geom.kind = static_cast<GeomKind>(static_cast<int>(at("geom_type", i)));
    geom.body = static_cast<int>(at("geom_bodyid", i));
    geom.asset = static_cast<int>(at("geom_dataid", i));
    geom.group = static_cast<int>(at("geom_group", i));
    geom.type = bits(at("geom_contype", i));
    geom.affinity = bits(at("geom_conaffinity", i));
    geom.margin = at("geom_margin", i);
    geom.size = vector("geom_size", i);
    geom.X_BG = pose("geom_pos", "geom_quat", i);
    const double material = at("geom_matid", i);
    std::ranges::copy(material >= 0 ? slice("mat_rgba", 4 * material, 4) : slice("geom_rgba", 4 * i, 4),
                      geom.rgba.begin());
    bodies.at(geom.body).geoms.push_back(i);
  }
  for (int i = 0; i < static_cast<int>(length("pair_geom1")); ++i) {
    const auto first = static_cast<int>(at("pair_geom1", i));
    const auto second = static_cast<int>(at("pair_geom2", i));
    geoms.at(first).partners.insert(second);
    geoms.at(second).partners.insert(first);
    geoms[first].margin = std::max(geoms[first].margin, at("pair_margin", i));
  }
}

void CompiledModel::read_tendons() {
  tendons.resize(length("tendon_adr"));
  for (int i = 0; i < std::ssize(tendons); ++i) {
    Tendon& tendon = tendons[i];
    tendon.name = name_of("tendon", i, "tendon");
    std::tie(tendon.lower, tendon.upper) = range("tendon_limited", "tendon_range", i);
    const auto begin = static_cast<int>(at("tendon_adr", i));
    for (int k = begin; k < begin + at("tendon_num", i) && at("wrap_type", k) == kWrapJoint; ++k) {
      tendon.terms[static_cast<int>(at("wrap_objid", k))] += at("wrap_prm", k);
    }
  }
}

void CompiledModel::read_actuators() {
  const std::size_t count = length("actuator_trntype");
  // Since MuJoCo 4 an actuator may have several controls and outputs.
  const auto address = [this](const std::string& array, int id) { return length(array) > 0 ? at(array, id) : id; };
  for (int i = 0; i < static_cast<int>(count); ++i) {
    const double transmission = at("actuator_trntype", i);
    const auto target = static_cast<int>(at("actuator_trnid", 2 * i));
    if (transmission == kTendonTransmission) {
      for (const auto& [joint, coefficient] : tendons.at(target).terms) {
        joints.at(joint).actuated = true;
        joints[joint].effort = kInfinity;
      }
    }
    if (transmission > kJointInParent) continue;
    double force = either_way(range("actuator_forcelimited", "actuator_forcerange", i));
    if (at("actuator_dyntype", i) == 0 && at("actuator_gaintype", i) == 0 && at("actuator_biastype", i) == 0) {
      const std::size_t width = length("actuator_gainprm") / count;
      const double gain = std::abs(at("actuator_gainprm", static_cast<double>(width * i)));
      const auto control = static_cast<int>(address("actuator_ctrladr", i));
      force = std::min(force, gain * either_way(range("actuator_ctrllimited", "actuator_ctrlrange", control)));
    }
    const double gear = std::abs(at("actuator_gear", 6 * address("actuator_outadr", i)));
    joints.at(target).actuated = true;
    if (std::isfinite(force)) joints[target].has_limited_actuator = true;
    if (gear > 0) joints[target].effort += gear * force;
    if (length("actuator_armature") > 0) {
      joints[target].armature += gear * gear * at("actuator_armature", i);
      joints[target].damping += gear * gear * at("actuator_damping", i) * at("forces_on", 1);
    }
    // A position servo cannot be told to go beyond its controls.
    const auto parameter = [&](const char* array, std::size_t k) {
      const std::size_t width = length(array) / count;
      return at(array, static_cast<double>(width * i + k));
    };
    const double gain = parameter("actuator_gainprm", 0);
    if (at("actuator_dyntype", i) != 0 || at("actuator_gaintype", i) != 0 || at("actuator_biastype", i) != 1 ||
        !(gain > 0) || parameter("actuator_biasprm", 0) != 0 || parameter("actuator_biasprm", 1) != -gain || gear == 0)
      continue;
    const auto [least, most] =
        range("actuator_ctrllimited", "actuator_ctrlrange", static_cast<int>(address("actuator_ctrladr", i)));
    const double ratio = at("actuator_gear", 6 * address("actuator_outadr", i));
    const double lower = std::max(joints[target].lower, std::min(least / ratio, most / ratio));
    const double upper = std::min(joints[target].upper, std::max(least / ratio, most / ratio));
    if (lower < upper) std::tie(joints[target].lower, joints[target].upper) = std::pair(lower, upper);
  }
  for (int i = 0; i < std::ssize(joints); ++i) {
    const double cap = either_way(range("jnt_actfrclimited", "jnt_actfrcrange", i));
    joints[i].effort = joints[i].effort > 0 ? std::min(joints[i].effort, cap) : kInfinity;
  }
}

void CompiledModel::read_equalities() {
  const std::size_t count = length("eq_type");
  for (int i = 0; i < static_cast<int>(count); ++i) {
    Equality equality{name_of("eq", i, "equality"), static_cast<EqualityKind>(static_cast<int>(at("eq_type", i))),
                      static_cast<int>(at("eq_obj1id", i)), static_cast<int>(at("eq_obj2id", i))};
    if (at("eq_active", i) == 0 || equality.kind > EqualityKind::kTendon) continue;  // The rest are about flexes.
    const std::size_t width = length("eq_data") / count;
    const double* data = slice("eq_data", static_cast<double>(width * i), 10).data();
    if (equality.kind >= EqualityKind::kJoint) {
      std::copy_n(data, equality.polynomial.size(), equality.polynomial.begin());
    } else if (length("eq_objtype") > 0 && at("eq_objtype", i) == kSiteObject) {
      equality.X_B1 = sites.at(equality.first).X_BS;
      equality.X_B2 = sites.at(equality.second).X_BS;
      equality.first = sites[equality.first].body;
      equality.second = sites[equality.second].body;
    } else {
      const bool weld = equality.kind == EqualityKind::kWeld;  // Its anchors are the other way round.
      equality.X_B1.translation() = Eigen::Vector3d(data + (weld ? 3 : 0));
      equality.X_B2.translation() = Eigen::Vector3d(data + (weld ? 0 : 3));
      if (weld) equality.X_B1.linear() = rotation(data + 6);
    }
    equalities.push_back(std::move(equality));
  }
}

Pose CompiledModel::pose_in_parent(int body, const std::vector<double>& positions) const {
  Pose X_PB = bodies[body].X_PB;
  for (const int id : bodies[body].joints) {
    const BodyJoint& joint = joints[id];
    const double* q = &positions[joint.address];
    if (joint.kind == JointKind::kFree) {
      X_PB.translation() = Eigen::Vector3d(q);
      X_PB.linear() = rotation(q + 3);
    } else if (joint.kind == JointKind::kSlide) {
      X_PB.translate((*q - joint.ref) * joint.axis);
    } else {
      const Eigen::Matrix3d turn =
          joint.kind == JointKind::kBall ? rotation(q) : Eigen::AngleAxisd(*q - joint.ref, joint.axis).matrix();
      X_PB.translate(joint.anchor - turn * joint.anchor).rotate(turn);
    }
  }
  return X_PB;
}

std::vector<Pose> CompiledModel::body_poses(const std::vector<double>& positions) const {
  std::vector<Pose> X_WB(bodies.size(), Pose::Identity());
  for (int i = 1; i < std::ssize(bodies); ++i) X_WB[i] = X_WB.at(bodies[i].parent) * pose_in_parent(i, positions);
  return X_WB;
}

bool CompiledModel::can_touch(int first, int second) const {
  const Geom& a = geoms[first];
  const Geom& b = geoms[second];
  if (a.partners.contains(second)) return true;
  if (((a.type & b.affinity) | (b.type & a.affinity)) == 0) return false;
  if (excluded_.contains(std::minmax({a.body, b.body}))) return false;
  const int one = bodies[a.body].weld;
  const int other = bodies[b.body].weld;
  const auto above = [this](int weld) { return bodies[bodies[weld].parent].weld; };
  return !filter_parent_ || one == 0 || other == 0 || (above(one) != other && above(other) != one);
}

bool CompiledModel::overlap_as_drawn(const std::vector<int>& some, const std::vector<int>& others) const {
  const std::span<const double> ids = slice("overlaps0", 0, static_cast<double>(length("overlaps0")));
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (std::ranges::count(some, ids[i]) > 0 && std::ranges::count(others, ids[i ^ 1U]) > 0) return true;
  }
  return false;
}

int CompiledModel::top_of(int body) const {
  while (bodies[body].parent != 0) body = bodies[body].parent;
  return body;
}

bool CompiledModel::hangs_from(int body, int top) const {
  while (body > top) body = bodies[body].parent;
  return body == top;
}

bool CompiledModel::carries_actuator(int body) const {
  return std::ranges::any_of(joints, [&](const BodyJoint& one) { return one.actuated && hangs_from(one.body, body); });
}

std::vector<int> CompiledModel::joints_between(int first, int second) const {
  std::vector<int> between;
  while (first != second) {
    int& lower = first > second ? first : second;
    between.insert(between.end(), bodies[lower].joints.begin(), bodies[lower].joints.end());
    lower = bodies[lower].parent;
  }
  return between;
}
}  // namespace clearway::detail::mjcf
