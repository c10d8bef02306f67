#pragma once
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "clearway/core/config.hpp"
#include "clearway/core/pose.hpp"
#include "clearway/core/shape.hpp"

// A robot as plain data: what a parser or a program fills in to make a `Robot`.
// Frames: W world, R root link, L a link, P a joint's parent link, J a joint, G a piece of geometry, I an inertia.
namespace clearway {
/// Where a mesh comes from.
struct MeshFile {
  std::string uri{};             ///< As the description spells it.
  std::filesystem::path path{};  ///< Empty if the file was not found.
  Eigen::Vector3d scale = Eigen::Vector3d::Ones();
};

struct Material {
  std::string name{};
  std::optional<std::array<double, 4>> rgba{};
  std::string texture{};
};

/// One visual or collision element of a link.
struct Geometry {
  std::optional<Shape> shape{};  ///< Empty for a mesh that was not read. Nothing can be planned without it.
  Pose X_LG = Pose::Identity();
  std::optional<MeshFile> file{};
  std::optional<Material> material{};
  bool from_visual = false;  ///< Set by `Robot` on a collision element that it copied from a visual one.
};

struct Inertial {
  double mass = 0;
  Pose X_LI = Pose::Identity();                       ///< Its origin is the centre of mass.
  Eigen::Matrix3d inertia = Eigen::Matrix3d::Zero();  ///< About the centre of mass, in I, in kg m^2.
};

/// A link with no collision element is checked by its visual ones, unless it is waived.
struct Link {
  std::string name{};
  std::vector<Geometry> collisions{};
  std::vector<Geometry> visuals{};
  std::optional<Inertial> inertial{};
  std::string source{};          ///< "file:line", for messages.
  bool waived = false;           ///< Whether it is checked by no more than the collision elements that it has.
  std::string geometry_fault{};  ///< Why it cannot be checked, if it cannot. The robot then has only kinematics.
  bool scenery = false;          ///< Whether it is a floor, a table or the like, and so an obstacle to the other links.
  double padding = 0;            ///< Metres by which its collision shapes have been grown.
  double weight_borne = 0;       ///< The share of its weight that a simulator bears for it.
};

enum class JointType { kFixed, kRevolute, kContinuous, kPrismatic };

/// A joint's value is `multiplier` times that of `joint`, plus `offset`.
struct Mimic {
  std::string joint{};
  double multiplier = 1;
  double offset = 0;
};

/// Where a limit comes from.
struct LimitSource {
  /// "limit" (the joint's own), "safety_controller", "ros2_control", "joint_limits" or "bounds". An end of a range that
  /// nothing states is "assumed". Empty if there is no such limit.
  std::string origin{};
  std::string place{};  ///< "file:line", or empty if that is not known.
};

struct LimitSources {
  LimitSource lower{};
  LimitSource upper{};
  LimitSource velocity{};
  LimitSource acceleration{};
  LimitSource deceleration{};
  LimitSource jerk{};
  LimitSource effort{};
};

/// The child link's frame is J, turned about or slid along `axis` by the joint's value.
struct Joint {
  std::string name{};
  JointType type = JointType::kFixed;
  std::string parent{};
  std::string child{};
  Pose X_PJ = Pose::Identity();
  Eigen::Vector3d axis = Eigen::Vector3d::UnitX();          ///< In J.
  double lower = -std::numeric_limits<double>::infinity();  ///< Must be finite if revolute or prismatic.
  double upper = std::numeric_limits<double>::infinity();
  std::optional<double> velocity{};  ///< This limit and the next three are magnitudes.
  std::optional<double> acceleration{};
  std::optional<double> jerk{};
  std::optional<double> effort{};
  double damping = 0;
  double friction = 0;
  std::optional<Mimic> mimic{};
  std::string source{};                  ///< "file:line", for messages.
  std::optional<double> deceleration{};  ///< A magnitude. If it is the lower, it limits speeding up too.
  LimitSources limit_sources{};          ///< `Robot` fills in those that are left empty.
  bool nonholonomic = false;             ///< For a slide of a base that cannot move sideways. Planning it is refused.
  double armature = 0;                   ///< The inertia of its motor, as the joint feels it: kg m^2, or kg.
  double stiffness = 0;                  ///< Of a spring that pulls it towards `spring_rest`.
  double spring_rest = 0;
};

struct NamedGroup {
  std::string name{};
  std::vector<std::string> joints{};  ///< Movable joints that mimic none.
};

struct NamedState {
  std::string name{};
  std::string group{};
  JointValues values{};
  std::string fault{};  ///< Why it cannot be used, if it cannot.
};

/// Read for `inspect` alone: planning takes no account of it.
struct Transmission {
  std::string name{};
  std::string type{};
  std::vector<std::string> joints{};
  std::vector<std::string> actuators{};
};

/// Read for `inspect` alone.
struct Sensor {
  std::string name{};
  std::string type{};
  std::string mount{};  ///< The link or joint that it is on.
};

using NamePair = std::pair<std::string, std::string>;

struct RobotDescription {
  std::string name{};
  std::vector<Link> links{};
  std::vector<Joint> joints{};
  std::vector<NamedGroup> groups{};
  std::vector<NamedState> states{};
  /// Pairs of links that are never checked, as from an SRDF. With no list at all, they are worked out.
  std::optional<std::vector<NamePair>> disabled_pairs{};
  Pose X_WR = Pose::Identity();
  std::vector<Transmission> transmissions{};
  std::vector<Sensor> sensors{};
  std::vector<std::string> warnings{};  ///< What a parser had to assume.
  /// Whether torque limits count the joints' damping and friction. In URDF and SDF those often only calm a simulator.
  bool losses_are_real = false;
  /// Whether fingers may shut on each other although there are `disabled_pairs`. An SRDF would list them; MJCF does
  /// not.
  bool fingers_may_meet = false;
  Eigen::Vector3d gravity{0, 0, -9.81};  ///< For torque limits: in W, in m/s^2.
};
}  // namespace clearway
