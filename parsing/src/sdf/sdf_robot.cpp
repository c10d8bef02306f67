#include "parsing/src/sdf/sdf_robot.hpp"

#include <algorithm>
#include <cmath>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/stated_limits.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/sdf/sdf_geometry.hpp"
#include "parsing/src/sdf/sdf_reader.hpp"
#include "parsing/src/sdf/sdf_tree.hpp"
#include "parsing/src/urdf/urdf_limits.hpp"

// Frames: W the file's, P a joint's parent link, C its child link, J the joint.
namespace clearway::detail {
namespace {
using Kind = SdfPart::Kind;

constexpr double kUnlimited = 1e6;  // SDF's own "no limit" is 1e16, and exporters write others.
constexpr double kRounding = 1e-12;

const XmlElement* child_of(const XmlElement* element, std::string_view tag) {
  return element != nullptr ? find_child(*element, tag) : nullptr;
}

JointType type_of(const PlacedPart& joint) {
  const std::string type = trimmed(required_attribute(*joint.part->element, "type"));
  if (type == "fixed") return JointType::kFixed;
  if (type == "revolute") return JointType::kRevolute;
  if (type == "continuous") return JointType::kContinuous;
  if (type == "prismatic") return JointType::kPrismatic;
  refuse(*joint.part->element, "joint " + quote(joint.scoped_name()) + " has the type " + quote(type) +
                                   ", which is not supported; use fixed, revolute, continuous and prismatic joints");
}

/// The tightest of some limits. SDF writes -1 or infinity for no limit, and exporters write 0.
std::optional<double> magnitude(const XmlElement* limit, Tags tags) {
  constexpr double kNone = 1e16;
  double least = kNone;
  for (const std::string_view tag : tags) {
    const double value = limit_or(limit, tag, 0);
    const double size = tag == "deceleration" && value != -1 ? std::abs(value) : value;
    if (size > 0) least = std::min(least, size);
  }
  return least < kNone ? std::optional(least) : std::nullopt;
}

/// A colour never stops a robot from loading.
Material material_of(const XmlElement& element, WarningList& warnings) {
  Material material;
  const auto first = [](const XmlElement& holder, std::string_view tag) {
    const auto child = std::ranges::find(holder.children, tag, &XmlElement::tag);
    return child != holder.children.end() ? &*child : nullptr;
  };
  const XmlElement* script = first(element, "script");
  if (const XmlElement* name = script != nullptr ? first(*script, "name") : nullptr) {
    material.name = trimmed(name->text);
  }
  const XmlElement* colour = first(element, "diffuse");
  if (colour == nullptr) colour = first(element, "ambient");
  if (colour == nullptr) return material;
  const std::vector<double> v = parse_numbers(colour->text).value_or(std::vector<double>());
  if (v.size() == 3 || v.size() == 4) {
    material.rgba = {v[0], v[1], v[2], v.size() == 4 ? v[3] : 1};
  } else {
    warnings.add(*colour, "<" + colour->tag + "> is malformed; it takes the numbers r g b a");
  }
  return material;
}

class RobotBuilder {
 public:
  RobotBuilder(const PlacedModel& model, SdfLocator& locator, const LoadOptions& options, WarningList& warnings)
      : model_(model), locator_(locator), options_(options), warnings_(warnings) {}

  RobotDescription build() {
    robot_.name = model_.model->name;
    for (const PlacedPart& placed : model_.parts) {
      if (placed.part->kind == Kind::kJoint) (void)type_of(placed);  // A gearbox would be called a loop.
    }
    const SdfTree tree = tree_of(model_);
    add_world(tree.root);
    for (const PlacedPart& placed : model_.parts) {
      if (placed.part->kind == Kind::kLink) add_link(placed);
    }
    for (const SdfTree::Edge& edge : tree.edges) add_joint(*edge.joint, edge.reversed);
    for (const PlacedPart& placed : model_.parts) {
      const std::string name = placed.scope + placed.part->frame;
      if (placed.part->kind != Kind::kFrame || name.ends_with("__model__")) continue;
      if (placed.parent.ends_with("__model__")) continue;  // It is in a nested model that has no link to ride on.
      const std::string source = where(*placed.part->element);
      robot_.links.push_back({.name = name, .source = source});
      weld(name + "/mount", placed.parent, name, pose_of_link(placed.parent).inverse() * placed.X_WP, source);
    }
    for (const PlacedPart& placed : model_.parts) {
      if (placed.part->model == nullptr) continue;
      const bool is_nested = placed.part->kind == Kind::kModel;
      read_ros2_control_limits(*placed.part->model, robot_, is_nested ? placed.scoped_name() + "::" : placed.scope);
    }
    return std::move(robot_);
  }

 private:
  [[nodiscard]] Pose pose_of_link(const std::string& link) const {
    return link == "world" ? Pose::Identity() : model_.frames.at(link);
  }

  void weld(const std::string& name, const std::string& parent, const std::string& child, const Pose& X_PC,
            const std::string& source) {
    robot_.joints.push_back({.name = name, .parent = parent, .child = child, .X_PJ = X_PC, .source = source});
  }

  /// A base that the file puts away from the origin stays there.
  void add_world(const std::string& root) {
    const Pose X_WB = pose_of_link(root);
    if (root != "world" && (X_WB.matrix() - Eigen::Matrix4d::Identity()).cwiseAbs().maxCoeff() <= kRounding) return;
    const std::string source = where(*model_.model->element);
    robot_.links.push_back({.name = "world", .source = source});
    if (root != "world") weld(root + "/mount", "world", root, X_WB, source);
  }

  void add_sensors(const PlacedPart& owner) {
    for (const XmlElement& child : owner.part->element->children) {
      if (child.tag != "sensor") continue;
      robot_.sensors.push_back({attribute_text(child, "name"), attribute_text(child, "type"), owner.scoped_name()});
    }
  }

  /// Names a mesh by its path, as only here is it known which file and which search it belongs to.
  void locate(const PlacedPart& link, const XmlElement& element, MeshFile& mesh) {
    const std::filesystem::path& from = link.part->file->path;
    const FileLocator::Result& found = locator_.find(SdfLocator::Kind::kMesh, mesh.uri, from);
    const bool collides = element.tag == "collision";
    if (!found.path.empty()) {
      if (collides && !found.assumption.empty()) warnings_.add(element, found.assumption);
      mesh.uri = found.path.string();
      return;
    }
    const bool waived = std::ranges::count(options_.waived_links, link.scoped_name()) > 0;
    if (collides && options_.read_meshes && !waived) {
      refuse(element, "the collision mesh " + quote(mesh.uri) + " of link " + quote(link.scoped_name()) +
                          " was not found: " + SdfLocator::explain_miss(mesh.uri, found));
    }
    const bool is_path = mesh.uri.starts_with("file://") || mesh.uri.find("://") == std::string::npos;
    if (is_path && !found.tried.empty()) mesh.uri = found.tried.front().string();
  }

  void add_geometry(const PlacedPart& link, const XmlElement& element, std::vector<Geometry>& list) {
    if (const XmlElement* plane = find_child(required_child(element, "geometry"), "plane")) {
      refuse(*plane, "link " + quote(link.scoped_name()) + " has a <plane>, which only a world may have; use a box");
    }
    const auto material = std::ranges::find(element.children, "material", &XmlElement::tag);
    for (Geometry& geometry : read_geometry(model_, link, element, warnings_)) {
      if (geometry.file) locate(link, element, *geometry.file);
      if (material != element.children.end()) geometry.material = material_of(*material, warnings_);
      list.push_back(std::move(geometry));
    }
  }

  std::optional<Inertial> inertial_of(const PlacedPart& link, const XmlElement& element) {
    if (truth_of(element, attribute_text(element, "auto"))) {
      warnings_.add(element, "the automatic inertia of link " + quote(link.scoped_name()) +
                                 " is not computed, so it has no mass; write its mass and inertia out");
      return std::nullopt;
    }
    const XmlElement* inertia = find_child(element, "inertia");
    if (inertia == nullptr || find_child(element, "mass") == nullptr) {
      warnings_.add(element, "<inertial> lacks <mass> or <inertia>, which SDF takes to be 1 kg and 1 kg m^2");
    }
    Inertial result{.mass = number_or(&element, "mass", 1), .X_LI = model_.pose_in(link, element)};
    const double xy = number_or(inertia, "ixy", 0);
    const double xz = number_or(inertia, "ixz", 0);
    const double yz = number_or(inertia, "iyz", 0);
    result.inertia.row(0) = Eigen::Vector3d(number_or(inertia, "ixx", 1), xy, xz);
    result.inertia.row(1) = Eigen::Vector3d(xy, number_or(inertia, "iyy", 1), yz);
    result.inertia.row(2) = Eigen::Vector3d(xz, yz, number_or(inertia, "izz", 1));
    return result;
  }

  void add_link(const PlacedPart& placed) {
    const XmlElement& element = *placed.part->element;
    check_link_children(element, warnings_);
    Link link{.name = placed.scoped_name(), .source = where(element)};
    if (const XmlElement* inertial = find_child(element, "inertial")) link.inertial = inertial_of(placed, *inertial);
    for (const XmlElement& child : element.children) {
      if (child.tag == "collision") add_geometry(placed, child, link.collisions);
      if (child.tag != "visual") continue;
      try {
        add_geometry(placed, child, link.visuals);
      } catch (const InputError& error) {
        warnings_.add(child, "a visual of link " + quote(link.name) + " is left out: " + error.what());
        link.geometry_fault = std::string("one is malformed: ") + error.what();
      }
    }
    if (!link.collisions.empty()) link.geometry_fault.clear();
    robot_.links.push_back(std::move(link));
    add_sensors(placed);
  }

  /// The direction of a joint's axis in J.
  [[nodiscard]] Eigen::Vector3d direction_of(const PlacedPart& joint, const XmlElement* axis) const {
    if (axis == nullptr) return Eigen::Vector3d::UnitZ();
    const XmlElement* xyz = find_child(*axis, "xyz");
    const Eigen::Vector3d written = xyz != nullptr ? vector_in(*xyz) : Eigen::Vector3d::UnitZ();
    if (!(written.norm() > 1e-9)) refuse(*axis, "joint " + quote(joint.scoped_name()) + " has an axis of zero");
    const auto expressed_in = [&](const std::string& frame) -> Eigen::Vector3d {
      return model_.frame_in(joint, frame, xyz != nullptr ? *xyz : *axis).linear() * written.normalized();
    };
    const std::string frame = xyz != nullptr ? attribute_text(*xyz, "expressed_in") : "";
    const int version = joint.part->file->minor_version;
    const XmlElement* old_choice = find_child(*axis, "use_parent_model_frame");
    const bool in_model = old_choice != nullptr ? truth_of(*old_choice, old_choice->text) : version < 5;
    if (in_model && version < 7 && frame.empty()) return expressed_in("__model__");
    // Gazebo reads the axis one way, and the author may well have meant the other.
    if (in_model && (expressed_in(frame) - expressed_in("__model__")).norm() > 1e-9) {
      refuse(*axis, "the axis of joint " + quote(joint.scoped_name()) +
                        " is ambiguous: SDF 1.7 replaced <use_parent_model_frame>, which is implied before 1.5, by "
                        "'expressed_in'. In a file of version 1.7 or later, remove the tag, and write <xyz "
                        "expressed_in=\"__model__\"> if the axis is in the model's frame");
    }
    return expressed_in(frame);
  }

  void read_range(const XmlElement& element, const XmlElement* limit, Joint& joint) {
    const double lower = limit_or(limit, "lower", -kUnlimited);
    const double upper = limit_or(limit, "upper", kUnlimited);
    const bool has_lower = lower > -kUnlimited;
    const bool has_upper = upper < kUnlimited;
    if (joint.type == JointType::kRevolute && !has_lower && !has_upper) joint.type = JointType::kContinuous;
    // Gazebo stops even a continuous joint at its limits. Exporters write 0 and 0 for none.
    if (joint.type == JointType::kContinuous && (has_lower || has_upper) && lower < upper)
      joint.type = JointType::kRevolute;
    if (joint.type == JointType::kContinuous) return;
    joint.lower = has_lower ? lower : std::min(upper, 0.0);
    joint.upper = has_upper ? upper : std::max(lower, 0.0);
    if (!has_lower) joint.limit_sources.lower = {kAssumedOrigin, joint.source};
    if (!has_upper) joint.limit_sources.upper = {kAssumedOrigin, joint.source};
    if ((!has_lower || !has_upper) && !options_.bounds.contains(joint.name)) {
      warnings_.add(element, "joint " + quote(joint.name) + " lacks a lower or upper limit, so it is kept from " +
                                 number(joint.lower) + " to " + number(joint.upper) + "; give it bounds");
    }
  }

  void read_mimic(const PlacedPart& placed, const XmlElement& mimic, Joint& joint) {
    if (joint.mimic) refuse(mimic, "joint " + quote(joint.name) + " has a second <mimic>");
    expect_children(mimic, {"multiplier", "offset", "reference"}, warnings_);
    const std::string axis = attribute_text(mimic, "axis");
    if (!axis.empty() && axis != "axis") refuse(mimic, "only a joint's first axis can be mimicked, not " + quote(axis));
    // Before SDF had the element, people wrote URDF's, with attributes.
    const auto value = [&mimic](const char* name, double otherwise) {
      return number_or(&mimic, name, find_number(mimic, name).value_or(otherwise));
    };
    const double multiplier = value("multiplier", 1);
    joint.mimic = Mimic{placed.scope + trimmed(required_attribute(mimic, "joint")), multiplier,
                        value("offset", 0) - multiplier * value("reference", 0)};
  }

  void read_motion(const PlacedPart& placed, Joint& joint) {
    const XmlElement& element = *placed.part->element;
    const XmlElement* axis = find_child(element, "axis");
    const XmlElement* limit = child_of(axis, "limit");
    if (axis != nullptr) {
      expect_children(*axis, {"xyz", "limit", "dynamics", "mimic", "use_parent_model_frame", "initial_position"},
                      warnings_);
    }
    if (limit != nullptr) {
      expect_children(
          *limit,
          {"lower", "upper", "effort", "velocity", "acceleration", "deceleration", "jerk", "stiffness", "dissipation"},
          warnings_);
    }
    for (const XmlElement* holder : {axis, limit}) {
      if (holder == nullptr) continue;
      for (const auto& [name, value] : holder->attributes) {
        if (name.find(':') != std::string::npos) continue;
        refuse(*holder, "<" + holder->tag + "> has the attribute " + quote(name) + ", as in URDF; SDF needs <" + name +
                            ">" + value + "</" + name + "> in it");
      }
    }
    joint.axis = direction_of(placed, axis);
    read_range(element, limit, joint);
    joint.velocity = magnitude(limit, {"velocity"});
    joint.acceleration = magnitude(limit, {"acceleration", "drake:acceleration"});
    joint.deceleration = magnitude(limit, {"deceleration"});
    joint.jerk = magnitude(limit, {"jerk"});
    joint.effort = magnitude(limit, {"effort"});
    joint.damping = number_or(child_of(axis, "dynamics"), "damping", 0);
    joint.friction = number_or(child_of(axis, "dynamics"), "friction", 0);
    for (const XmlElement* mimic :
         {child_of(axis, "mimic"), find_child(element, "mimic"), find_child(element, "drake:mimic")}) {
      if (mimic != nullptr) read_mimic(placed, *mimic, joint);
    }
  }

  void add_joint(const PlacedPart& placed, bool reversed) {
    const XmlElement& element = *placed.part->element;
    expect_children(element, {"parent", "child", "pose", "frame", "axis", "axis2", "physics", "sensor", "mimic"},
                    warnings_);
    add_sensors(placed);
    const std::string& child = reversed ? placed.parent : placed.child;
    Joint joint{.name = placed.scoped_name(),
                .type = type_of(placed),
                .parent = reversed ? placed.child : placed.parent,
                .child = child,
                .source = where(element)};
    const Pose X_PW = pose_of_link(joint.parent).inverse();
    const Pose X_JC = placed.X_WP.inverse() * pose_of_link(child);
    if (joint.type != JointType::kFixed) read_motion(placed, joint);
    if (reversed) joint.axis = -joint.axis;

    // Our joints move their child's own frame, which will do unless it has to turn about an axis that misses it.
    const bool turns = joint.type == JointType::kRevolute || joint.type == JointType::kContinuous;
    if (turns && joint.axis.cross(Eigen::Vector3d(X_JC.translation())).norm() > kRounding) {
      joint.X_PJ = X_PW * placed.X_WP;
      joint.child = joint.name + "/pivot";
      robot_.links.push_back({.name = joint.child, .source = joint.source});
      weld(joint.name + "/offset", joint.child, child, X_JC, joint.source);
    } else {
      joint.X_PJ = X_PW * pose_of_link(child);
      joint.axis = X_JC.linear().transpose() * joint.axis;
    }
    robot_.joints.push_back(std::move(joint));
  }

  const PlacedModel& model_;
  SdfLocator& locator_;
  const LoadOptions& options_;
  WarningList& warnings_;
  RobotDescription robot_;
};
}  // namespace

RobotDescription read_sdf_robot(const XmlElement& root, const std::filesystem::path& file, const LoadOptions& options,
                                bool* includes_nonholonomic_drive) {
  WarningList warnings;
  SdfReader reader(root, file, options, warnings);
  if (const XmlElement* world = find_child(root, "world")) {
    refuse(*world, "this is a world, but a robot is a file of one <model>; give a world as an obstacle");
  }
  const std::vector<SdfPart> parts = reader.read_parts(root);
  if (parts.size() != 1 || parts.front().kind != Kind::kModel) {
    refuse(root, "a robot is a file of one <model>, but this one has " + std::to_string(parts.size()));
  }
  const PlacedModel model = std::move(place_models({&parts.front()}).front());
  RobotDescription robot = RobotBuilder(model, reader.locator(), options, warnings).build();
  warnings.append_to(robot.warnings);
  if (includes_nonholonomic_drive != nullptr) *includes_nonholonomic_drive = reader.includes_nonholonomic_drive();
  return robot;
}
}  // namespace clearway::detail
