#include "parsing/src/urdf/urdf.hpp"

#include <algorithm>
#include <initializer_list>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "parsing/src/free_joint.hpp"
#include "parsing/src/urdf/urdf_equipment.hpp"
#include "parsing/src/urdf/urdf_limits.hpp"
#include "parsing/src/warning_list.hpp"

namespace clearway::detail {
namespace {
using Words = std::initializer_list<std::string_view>;

bool is_among(std::string_view word, Words words) { return std::ranges::find(words, word) != words.end(); }

/// Whether a name belongs to another tool's namespace, as "drake:declare_convex" does.
bool is_foreign(const std::string& name) { return name.find(':') != std::string::npos && !name.starts_with("xacro:"); }

Eigen::Vector3d required_vector(const XmlElement& element, std::string_view name) {
  const std::vector<double> values = required_numbers(element, name, 3);
  return {values[0], values[1], values[2]};
}

Eigen::Vector3d vector_or(const XmlElement& element, std::string_view name, const Eigen::Vector3d& otherwise) {
  return find_attribute(element, name) != nullptr ? required_vector(element, name) : otherwise;
}

JointType type_of(const XmlElement& joint, const std::string& name) {
  const std::string& type = required_attribute(joint, "type");
  if (type == "fixed") return JointType::kFixed;
  if (type == "revolute") return JointType::kRevolute;
  if (type == "continuous") return JointType::kContinuous;
  if (type == "prismatic") return JointType::kPrismatic;
  refuse(joint, "joint " + quote(name) + " has the unknown type " + quote(type) +
                    did_you_mean(type, {"fixed", "revolute", "continuous", "prismatic", "planar", "floating"}));
}

class UrdfParser {
 public:
  RobotDescription parse(const XmlElement& robot) {
    RobotDescription description;
    if (const std::string* name = find_attribute(robot, "name")) description.name = *name;
    if (description.name.empty()) warnings_.add(robot, "the robot has no name");
    for (const XmlElement& child : robot.children) {
      if (child.tag == "material") define_material(child);
    }
    for (const XmlElement& child : robot.children) {
      if (child.tag == "link") {
        description.links.push_back(link(child));
      } else if (child.tag == "joint") {
        add_joint(child, description);
      } else if (child.tag.starts_with("xacro:")) {
        warnings_.add(child, "<" + child.tag + "> is left over from xacro, and whatever it would add is missing");
      } else if (is_among(child.tag, {"collision", "loop_joint"})) {
        warnings_.add(child, "<" + child.tag + "> directly in <robot> is not part of URDF, and is ignored");
      }
    }
    if (description.links.empty())
      refuse(robot, "the robot has no <link>; is this file only a part of one, or an SRDF?");
    read_equipment(robot, description);
    warnings_.append_to(description.warnings);
    return description;
  }

 private:
  // A misspelt name would otherwise lose or move geometry without a word.
  void expect_children(const XmlElement& element, Words known) {
    for (const XmlElement& child : element.children) {
      if (is_among(child.tag, known) || is_foreign(child.tag)) continue;
      warnings_.add(child, "<" + child.tag + "> in <" + element.tag + "> is not part of URDF, and is ignored");
    }
  }

  void expect_attributes(const XmlElement& element, Words known) {
    for (const auto& [name, value] : element.attributes) {
      if (is_among(name, known) || is_foreign(name)) continue;
      warnings_.add(element, "the attribute " + quote(name) + " of <" + element.tag + "> is not read");
    }
  }

  /// The child with this tag, or null. Of several, ROS reads the first.
  const XmlElement* first_child(const XmlElement& element, std::string_view tag) {
    const XmlElement* first = nullptr;
    for (const XmlElement& child : element.children) {
      if (child.tag != tag) continue;
      if (first == nullptr) {
        first = &child;
      } else {
        warnings_.add(child, "a second <" + child.tag + "> in <" + element.tag + "> is ignored, as it is in ROS");
      }
    }
    return first;
  }

  const XmlElement& required_first(const XmlElement& element, std::string_view tag) {
    const XmlElement* first = first_child(element, tag);
    return first != nullptr ? *first : required_child(element, tag);
  }

  Pose origin_of(const XmlElement& element) {
    const XmlElement* origin = first_child(element, "origin");
    if (origin == nullptr) return Pose::Identity();
    expect_attributes(*origin, {"xyz", "rpy", "quat_xyzw"});
    Pose pose = make_pose(vector_or(*origin, "xyz", Eigen::Vector3d::Zero()),
                          vector_or(*origin, "rpy", Eigen::Vector3d::Zero()));
    if (find_attribute(*origin, "quat_xyzw") != nullptr) {
      if (find_attribute(*origin, "rpy") != nullptr) refuse(*origin, "<origin> has both rpy and quat_xyzw; give one");
      const std::vector<double> q = required_numbers(*origin, "quat_xyzw", 4);
      const Eigen::Quaterniond turn(q[3], q[0], q[1], q[2]);
      if (std::abs(turn.norm() - 1) > 1e-2) refuse(*origin, "<origin> has a quat_xyzw whose length is not 1");
      pose.linear() = turn.normalized().toRotationMatrix();
    }
    if (const char* fault = fault_of(pose)) refuse(*origin, std::string("<origin> ") + fault);
    return pose;
  }

  /// A colour never stops a robot from loading.
  Material material(const XmlElement& element) {
    Material result;
    if (const std::string* name = find_attribute(element, "name")) result.name = *name;
    try {
      if (const XmlElement* color = find_child(element, "color")) {
        const std::vector<double> rgba = required_numbers(*color, "rgba", 4);
        result.rgba = {rgba[0], rgba[1], rgba[2], rgba[3]};
      }
      const XmlElement* texture = find_child(element, "texture");
      const std::string* file = texture != nullptr ? find_attribute(*texture, "filename") : nullptr;
      if (file != nullptr) result.texture = *file;
    } catch (const InputError&) {
      warnings_.add(element, "material " + quote(result.name) + " is malformed; it takes one <color rgba=\"r g b a\">");
    }
    return result;
  }

  /// A material that gives only a name is the first one defined with that name.
  Material define_material(const XmlElement& element) {
    Material result = material(element);
    if (result.name.empty()) return result;
    if (result.rgba || !result.texture.empty()) {
      materials_.emplace(result.name, result);
      return result;
    }
    const auto defined = materials_.find(result.name);
    return defined != materials_.end() ? defined->second : result;
  }

  static Shape primitive(const XmlElement& shape) {
    if (shape.tag == "box") return Box{required_vector(shape, "size")};
    if (shape.tag == "sphere") return Sphere{required_number(shape, "radius")};
    if (shape.tag == "cylinder") return Cylinder{required_number(shape, "radius"), required_number(shape, "length")};
    if (shape.tag == "capsule" || shape.tag == "drake:capsule") {
      return Capsule{required_number(shape, "radius"), required_number(shape, "length")};
    }
    refuse(shape, "the shape <" + shape.tag + "> is not supported; use box, sphere, cylinder, capsule or mesh");
  }

  Geometry geometry(const XmlElement& shape, Geometry result) {
    if (shape.tag == "mesh") {
      expect_attributes(shape, {"filename", "scale"});
      result.file = MeshFile{.uri = required_attribute(shape, "filename"),
                             .scale = vector_or(shape, "scale", Eigen::Vector3d::Ones())};
    } else {
      const Shape solid = primitive(shape);
      expect_attributes(shape, {"size", "radius", "length"});
      if (const char* fault = fault_of(solid)) refuse(shape, "<" + shape.tag + "> " + fault);
      result.shape = solid;
    }
    return result;
  }

  /// Every shape in a <collision> or a <visual>. ROS reads only the first, but the author meant them all.
  void add_shapes(const XmlElement& element, std::vector<Geometry>& list) {
    Geometry placed{.X_LG = origin_of(element)};
    const auto look = std::ranges::find(element.children, "material", &XmlElement::tag);
    if (look != element.children.end()) placed.material = define_material(*look);
    const std::size_t before = list.size();
    for (const XmlElement& holder : element.children) {
      if (holder.tag != "geometry") continue;
      for (const XmlElement& shape : holder.children) {
        if (is_among(shape.tag, {"origin", "material"})) {
          warnings_.add(shape, "<" + shape.tag + "> belongs beside <geometry>, not in it, and is ignored");
        } else {
          list.push_back(geometry(shape, placed));
        }
      }
    }
    if (list.size() == before) refuse(required_first(element, "geometry"), "<geometry> holds no shape; give it one");
  }

  std::optional<Inertial> inertial(const XmlElement& element) {
    const XmlElement* mass = first_child(element, "mass");
    if (mass == nullptr) {
      warnings_.add(element, "<inertial> has no <mass>, so its link has none");
      return std::nullopt;
    }
    Inertial result{.mass = required_number(*mass, "value"), .X_LI = origin_of(element)};
    const XmlElement* inertia = first_child(element, "inertia");
    if (inertia == nullptr) {
      warnings_.add(element, "<inertial> has no <inertia>, so it is taken as a point mass");
      return result;
    }
    const auto product = [inertia](const char* name) { return find_number(*inertia, name).value_or(0); };
    const auto moment = [inertia](const char* name) { return required_number(*inertia, name); };
    const double xy = product("ixy");
    const double xz = product("ixz");
    const double yz = product("iyz");
    result.inertia.row(0) = Eigen::Vector3d(moment("ixx"), xy, xz);
    result.inertia.row(1) = Eigen::Vector3d(xy, moment("iyy"), yz);
    result.inertia.row(2) = Eigen::Vector3d(xz, yz, moment("izz"));
    return result;
  }

  Link link(const XmlElement& element) {
    Link result{.name = required_attribute(element, "name"), .source = where(element)};
    expect_children(element, {"collision", "visual", "inertial", "contact", "gravity"});
    if (const XmlElement* mass = first_child(element, "inertial")) result.inertial = inertial(*mass);
    for (const XmlElement& child : element.children) {
      if (child.tag == "collision") {
        expect_children(child, {"origin", "geometry", "material", "contact_coefficients", "surface"});
        add_shapes(child, result.collisions);
      } else if (child.tag == "visual") {
        try {
          add_shapes(child, result.visuals);
        } catch (const InputError& error) {
          warnings_.add(child, "a visual of link " + quote(result.name) + " is left out: " + error.what());
          result.geometry_fault = std::string("one is malformed: ") + error.what();
        }
      }
    }
    if (!result.collisions.empty()) result.geometry_fault.clear();
    return result;
  }

  void add_joint(const XmlElement& element, RobotDescription& description) {
    Joint result{.name = required_attribute(element, "name"), .source = where(element)};
    expect_children(element, {"origin", "parent", "child", "axis", "limit", "dynamics", "mimic", "calibration",
                              "safety_controller", "controller_gains"});
    const std::string& type = required_attribute(element, "type");
    const bool is_free = type == "planar" || type == "floating";
    if (!is_free) result.type = type_of(element, result.name);
    result.parent = required_attribute(required_first(element, "parent"), "link");
    result.child = required_attribute(required_first(element, "child"), "link");
    result.X_PJ = origin_of(element);
    if (is_free) {
      read_free_motion(element, result);
      add_free_joint(result, type == "planar" ? Freedom::kPlanar : Freedom::kFloating, description);
      return;
    }
    if (result.type != JointType::kFixed) read_motion(element, result);
    description.joints.push_back(std::move(result));
  }

  void read_axis(const XmlElement& element, Joint& joint) {
    if (const XmlElement* axis = first_child(element, "axis")) {
      expect_attributes(*axis, {"xyz"});
      joint.axis = vector_or(*axis, "xyz", joint.axis);
    }
  }

  void read_free_motion(const XmlElement& element, Joint& joint) {
    if (first_child(element, "mimic") != nullptr) refuse(element, "a planar or floating joint cannot mimic another");
    // URDF's default axis is x, but MoveIt moves every planar joint in the x-y plane, and such files count on that.
    joint.axis = Eigen::Vector3d::UnitZ();
    read_axis(element, joint);
    read_free_joint_limits(element, joint, warnings_);
  }

  void read_motion(const XmlElement& element, Joint& result) {
    read_axis(element, result);
    read_joint_limits(element, result, warnings_);
    if (const XmlElement* dynamics = first_child(element, "dynamics")) {
      result.damping = find_number(*dynamics, "damping").value_or(0);
      result.friction = find_number(*dynamics, "friction").value_or(0);
    }
    if (const XmlElement* mimic = first_child(element, "mimic")) {
      expect_attributes(*mimic, {"joint", "multiplier", "offset"});
      result.mimic = Mimic{required_attribute(*mimic, "joint"), find_number(*mimic, "multiplier").value_or(1),
                           find_number(*mimic, "offset").value_or(0)};
    }
  }

  WarningList warnings_;
  std::map<std::string, Material> materials_;
};
}  // namespace

RobotDescription parse_urdf(const XmlElement& robot) { return UrdfParser().parse(robot); }
}  // namespace clearway::detail
