#include "parsing/src/mjcf/body_tree.hpp"

#include <algorithm>
#include <cmath>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/stated_limits.hpp"
#include "parsing/src/free_joint.hpp"
#include "parsing/src/mjcf/couplings.hpp"
#include "parsing/src/mjcf/filters.hpp"
#include "parsing/src/mjcf/geom_shapes.hpp"

namespace clearway::detail::mjcf {
namespace {
/// MuJoCo draws the groups below this one.
constexpr int kHiddenGroup = 3;

class RobotMaker {
 public:
  RobotMaker(const CompiledModel& model, const std::vector<bool>& members, bool with_visuals, NamePool& names)
      : model_(model), members_(members), with_visuals_(with_visuals), link_names_(names) {
    cell_.joint_names.resize(model.joints.size());
    cell_.body_links.resize(model.bodies.size());
    cell_.geom_owners.resize(model.geoms.size());
    for (std::size_t j = 0; j < model.joints.size(); ++j) {
      moving_.push_back(members[model.joints[j].body] && model.joints[j].is_scalar());
      if (moving_[j]) cell_.joint_names[j] = joint_names_.take(model.joints[j].name, "_");
    }
    couplings_ = find_couplings(model, moving_, robot_.warnings);
    cell_.body_paddings = couplings_.paddings;
  }

  MujocoCell make() {
    robot_.name = model_.name;
    robot_.losses_are_real = robot_.fingers_may_meet = true;
    add_link(model_.bodies[0].name);
    const std::vector<Pose> X_WB = model_.body_poses(model_.qpos);
    for (int body = 0; body < std::ssize(model_.bodies); ++body) {
      if (!members_[body]) continue;
      cell_.body_links[body] = model_.bodies[body].name;
      if (body > 0) add_body(body, X_WB[model_.bodies[body].parent]);
      add_geoms(body);
    }
    for (const Site& site : model_.sites) {
      if (!members_[site.body] || site.name.empty()) continue;
      add_fixed(model_.bodies[site.body].name, link_names_.take(site.name, "_site"), site.X_BS);
    }
    add_keyframes();
    warn();
    cell_.robot = std::move(robot_);
    filter_links(model_, couplings_, cell_);
    return std::move(cell_);
  }

 private:
  /// MuJoCo does not collide what it only draws, so a link is waived.
  Link& add_link(const std::string& name) {
    return robot_.links.emplace_back(Link{.name = name, .source = model_.source, .waived = true});
  }

  Link& add_fixed(const std::string& parent, const std::string& child, const Pose& X_PC) {
    robot_.joints.push_back({.name = joint_names_.take(child + "_fixed", "_"),
                             .parent = parent,
                             .child = child,
                             .X_PJ = X_PC,
                             .source = model_.source});
    return add_link(child);
  }

  void add_body(int id, const Pose& X_WP) {
    const Body& body = model_.bodies[id];
    const bool on_member = members_[body.parent];
    const std::string& parent = model_.bodies[on_member ? body.parent : 0].name;
    const Pose X_LP = on_member ? Pose::Identity() : X_WP;
    const auto loose = std::ranges::find_if(body.joints, [this](int joint) { return !moving_[joint]; });
    if (loose != body.joints.end()) {
      add_loose(id, model_.joints[*loose], parent, X_LP * model_.pose_in_parent(id, model_.qpos));
    } else {
      add_chain(body, parent, X_LP * body.X_PB);
    }
    if (body.mocap) frozen_.push_back(body.name);
    if (body.inertial.mass > 0) robot_.links.back().inertial = body.inertial;
  }

  /// A body with a free joint or a ball joint.
  void add_loose(int id, const BodyJoint& joint, const std::string& parent, const Pose& X_LB) {
    const Body& body = model_.bodies[id];
    const bool driven = model_.carries_actuator(id);
    const std::vector<int> above = model_.joints_between(id, 0);
    if (joint.kind == JointKind::kBall &&
        (driven || std::ranges::any_of(above, [this](int j) { return moving_[j]; }))) {
      throw InputError(model_.source, "joint " + quote(joint.name) +
                                          " is a ball joint, which a robot cannot have; make it three hinges");
    }
    if (!driven) {
      frozen_.push_back(body.name);
      add_fixed(parent, body.name, X_LB);
      return;
    }
    bases_.push_back(&joint);
    add_free_joint({.name = joint.name, .parent = parent, .child = body.name, .X_PJ = X_LB, .source = model_.source},
                   Freedom::kFloating, robot_);
    add_link(body.name);
  }

  /// A joint's value is MuJoCo's, so its frame (J) is moved back by `ref`. A hinge's frame is at its anchor.
  void add_chain(const Body& body, std::string parent, Pose X_LB) {
    for (const int id : body.joints) {
      const BodyJoint& given = model_.joints[id];
      const Coupling& coupling = couplings_.joints[id];
      const bool hinge = given.kind == JointKind::kHinge;
      const Eigen::Vector3d anchor = hinge ? given.anchor : Eigen::Vector3d::Zero();
      const double shift = (coupling.driver < 0 ? coupling.offset : 0) - given.ref;
      Joint joint = describe(id);
      joint.parent = parent;
      joint.X_PJ = X_LB * make_pose(anchor);
      hinge ? joint.X_PJ.rotate(Eigen::AngleAxisd(shift, given.axis)) : joint.X_PJ.translate(shift * given.axis);
      const bool last = id == body.joints.back() && anchor.isZero(0);
      parent = joint.child = last ? body.name : link_names_.take(joint.name + "_link", "_");
      robot_.joints.push_back(std::move(joint));
      add_link(parent);
      if (last) return;
      X_LB = make_pose(-anchor);
    }
    add_fixed(parent, body.name, X_LB);
  }

  [[nodiscard]] Joint describe(int id) {
    const BodyJoint& given = model_.joints[id];
    const Coupling& coupling = couplings_.joints[id];
    Joint joint{.name = cell_.joint_names[id], .axis = given.axis, .source = model_.source};
    if (coupling.driver < 0) return joint;
    std::tie(joint.lower, joint.upper) = couplings_.ranges[id];
    const bool limited = std::isfinite(joint.lower);
    joint.type = given.kind == JointKind::kSlide ? JointType::kPrismatic
                                                 : (limited ? JointType::kRevolute : JointType::kContinuous);
    if (joint.type == JointType::kPrismatic && !limited) {
      joint.lower = joint.upper = model_.qpos[given.address];
      joint.limit_sources.lower = joint.limit_sources.upper = {kAssumedOrigin, model_.source};
      if (coupling.driver == id) unbounded_.push_back(joint.name);
    }
    if (std::isfinite(given.effort)) joint.effort = given.effort;
    joint.damping = given.damping;
    joint.friction = given.friction;
    joint.armature = given.armature;
    joint.stiffness = given.stiffness;
    joint.spring_rest = given.spring_ref;
    if (coupling.driver != id) joint.mimic = {cell_.joint_names[coupling.driver], coupling.multiplier, coupling.offset};
    return joint;
  }

  /// Pairs are disabled by link. So geoms that MuJoCo filters otherwise than the body's first get links of their own,
  /// as does each geom of the world.
  void add_geoms(int id) {
    const Body& body = model_.bodies[id];
    const std::size_t own = robot_.links.size() - 1;
    std::map<std::tuple<unsigned, unsigned, std::set<int>>, std::size_t> links;
    for (const int geom_id : body.geoms) {
      const Geom& geom = model_.geoms[geom_id];
      std::size_t link = own;
      if (geom.collides()) {
        const auto [place, added] = links.try_emplace({geom.type, geom.affinity, geom.partners}, own);
        if (id == 0 || (added && links.size() > 1)) {
          add_fixed(body.name, link_names_.take(geom.name, "_geom"), Pose::Identity());
          place->second = robot_.links.size() - 1;
        }
        link = place->second;
        const PlacedShape placed = collision_shape(model_, geom, couplings_.paddings[id]);
        robot_.links[link].collisions.push_back({.shape = placed.shape, .X_LG = placed.X_BS});
        robot_.links[link].padding = couplings_.paddings[id];
        cell_.geom_owners[geom_id] = robot_.links[link].name;
      }
      if (!with_visuals_ || geom.group >= kHiddenGroup || geom.rgba[3] == 0) continue;
      if (const auto placed = visual_shape(model_, geom)) {
        robot_.links[link].visuals.push_back(
            {.shape = placed->shape, .X_LG = placed->X_BS, .material = Material{.rgba = geom.rgba}});
      }
    }
    for (std::size_t link = own; link < robot_.links.size(); ++link) robot_.links[link].scenery = is_scenery(id);
  }

  /// Whether a body of a file belongs to the surroundings: nothing in its tree is driven, or can move.
  [[nodiscard]] bool is_scenery(int body) const {
    if (!members_[0]) return false;
    const int top = model_.top_of(body);
    const bool driven = model_.carries_actuator(0);
    return top == 0 || std::ranges::none_of(model_.joints, [&](const BodyJoint& joint) {
             return (driven ? joint.actuated : joint.is_scalar()) && model_.hangs_from(joint.body, top);
           });
  }

  /// In a file, a body that is taken to stay where it is, but that a keyframe has elsewhere.
  [[nodiscard]] const Body* moved_by_keyframe(int key) const {
    const auto mocaps = static_cast<int>(std::ranges::count(model_.bodies, true, &Body::mocap));
    for (int id = 1; id < std::ssize(model_.bodies) && members_[0]; ++id) {
      const Body& body = model_.bodies[id];
      const auto rides = [&](const Geom& geom) { return geom.collides() && model_.hangs_from(geom.body, id); };
      if (std::ranges::count(frozen_, body.name) == 0 || std::ranges::none_of(model_.geoms, rides)) continue;
      const Pose X_PB = body.mocap ? model_.pose("key_mpos", "key_mquat",
                                                 key * mocaps + static_cast<int>(model_.at("body_mocapid", id)))
                                   : model_.pose_in_parent(id, model_.keyframes[key].second);
      if ((X_PB.matrix() - model_.pose_in_parent(id, model_.qpos).matrix()).norm() > 1e-6) return &body;
    }
    return nullptr;
  }

  void add_keyframes() {
    for (const auto& [name, qpos] : model_.keyframes) {
      NamedState& state = robot_.states.emplace_back(NamedState{.name = name});
      if (const Body* moved = moved_by_keyframe(static_cast<int>(robot_.states.size()) - 1)) {
        state.fault = "also moves body " + quote(moved->name) +
                      ", which is checked where the file has it; put it there in the file, or give the joints' values";
      }
      for (int j = 0; j < std::ssize(model_.joints); ++j) {
        if (moving_[j] && couplings_.joints[j].driver == j)
          state.values[cell_.joint_names[j]] = qpos[model_.joints[j].address];
      }
      for (const BodyJoint* base : bases_) {
        const Pose X_BK =
            model_.pose_in_parent(base->body, model_.qpos).inverse() * model_.pose_in_parent(base->body, qpos);
        const Eigen::Matrix3d R = X_BK.linear();
        const Eigen::Vector3d p = X_BK.translation();
        const std::array values{p.x(),
                                p.y(),
                                p.z(),
                                std::atan2(R(1, 0), R(0, 0)),
                                std::atan2(-R(2, 0), std::hypot(R(0, 0), R(1, 0))),
                                std::atan2(R(2, 1), R(2, 2))};
        const std::vector<std::string> parts = free_joint_parts(base->name, Freedom::kFloating);
        for (std::size_t i = 0; i < parts.size(); ++i) state.values[parts[i]] = values[i];
      }
    }
  }

  void warn() {
    const auto list = [this](const std::vector<std::string>& names, const std::string& before, const char* after) {
      if (!names.empty()) robot_.warnings.push_back(model_.source + ": " + before + quote_all(names) + after);
    };
    std::vector<std::string> passive;
    std::vector<std::string> uncounted;
    for (int j = 0; j < std::ssize(model_.joints); ++j) {
      if (moving_[j] && couplings_.joints[j].driver == j && is_passive(model_, couplings_, j))
        passive.push_back(cell_.joint_names[j]);
    }
    for (const char* array : {"jnt_stiffnesspoly", "dof_dampingpoly", "actuator_dampingpoly", "tendon_stiffness",
                              "tendon_damping", "tendon_armature", "tendon_frictionloss"}) {
      const std::span<const double> values = model_.slice(array, 0, static_cast<double>(model_.length(array)));
      if (std::ranges::any_of(values, [](double value) { return value != 0; })) uncounted.emplace_back(array);
    }
    list(uncounted, "torque limits do not count the model's ", "");
    list(frozen_, "the free or mocap bodies ", " are taken to stay where they are");
    list(passive, "no actuator drives joints ", "; they are taken to be where a state or a plan puts them");
    list(unbounded_, "the slides ", " have no range, so they cannot travel until they have 'bounds'");
  }

  const CompiledModel& model_;
  const std::vector<bool>& members_;
  bool with_visuals_;
  NamePool& link_names_;
  NamePool joint_names_;
  std::vector<bool> moving_;
  Couplings couplings_;
  RobotDescription robot_;
  MujocoCell cell_;
  std::vector<const BodyJoint*> bases_;
  std::vector<std::string> frozen_;
  std::vector<std::string> unbounded_;
};
}  // namespace

MujocoCell make_robot(const CompiledModel& model, const std::vector<bool>& members, bool with_visuals,
                      NamePool& names) {
  return RobotMaker(model, members, with_visuals, names).make();
}
}  // namespace clearway::detail::mjcf
