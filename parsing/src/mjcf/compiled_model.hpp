#pragma once
#include <array>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "clearway/parsing/internal/convert_mujoco.hpp"

// What MuJoCo's compiler makes of a model, as plain data. Ids are MuJoCo's, and so are the values of the enums.
// Frames: W world, B a body, P its parent, G a geom, S a site.
namespace clearway::detail::mjcf {
enum class JointKind { kFree, kBall, kSlide, kHinge };
enum class GeomKind { kPlane, kHeightField, kSphere, kCapsule, kEllipsoid, kCylinder, kBox, kMesh };
enum class EqualityKind { kConnect, kWeld, kJoint, kTendon };

/// Hands out names that differ. MuJoCo lets a body, a geom and a site share one, or have none.
class NamePool {
 public:
  /// `wanted`, with `suffix` added until it is new.
  [[nodiscard]] std::string take(std::string wanted, const std::string& suffix);

 private:
  std::set<std::string> taken_;
};

struct Body {
  std::string name{};
  int parent = 0;
  int weld = 0;  ///< The first of the bodies that no joint separates from it.
  bool mocap = false;
  Pose X_PB = Pose::Identity();  ///< With its joints at their `ref`. A mocap body's is that of the state.
  Inertial inertial{};
  std::vector<int> joints{};
  std::vector<int> geoms{};
};

struct BodyJoint {
  std::string name{};
  JointKind kind = JointKind::kHinge;
  int body = 0;
  int address = 0;           ///< In `qpos`.
  Eigen::Vector3d anchor{};  ///< In B, like the axis.
  Eigen::Vector3d axis{};
  double ref = 0;
  double lower = 0;  ///< Infinite if it is not limited.
  double upper = 0;
  double stiffness = 0;
  double spring_ref = 0;
  double damping = 0;
  double friction = 0;
  double armature = 0;
  bool actuated = false;
  bool has_limited_actuator = false;
  double effort = 0;  ///< What its own actuators can give either way. Infinite if that is not known.

  [[nodiscard]] bool is_scalar() const { return kind == JointKind::kSlide || kind == JointKind::kHinge; }
};

struct Geom {
  std::string name{};
  GeomKind kind = GeomKind::kSphere;
  int body = 0;
  int asset = 0;
  int group = 0;
  unsigned type = 0;
  unsigned affinity = 0;
  std::set<int> partners{};  ///< The geoms that an explicit pair joins it to.
  double margin = 0;
  Eigen::Vector3d size{};
  Pose X_BG = Pose::Identity();
  std::array<double, 4> rgba{};

  [[nodiscard]] bool collides() const { return type != 0 || affinity != 0 || !partners.empty(); }
};

struct Site {
  std::string name{};  ///< May be empty.
  int body = 0;
  Pose X_BS = Pose::Identity();
};

struct Tendon {
  std::string name{};
  std::map<int, double> terms{};  ///< The coefficient of each joint. Empty for a spatial tendon.
  double lower = 0;               ///< Infinite if it is not limited.
  double upper = 0;
};

/// An active one. Of a connect or a weld, `first` and `second` are bodies, in which `X_B1` and `X_B2` must coincide.
struct Equality {
  std::string name{};
  EqualityKind kind = EqualityKind::kJoint;
  int first = 0;
  int second = 0;  ///< -1 if there is none.
  std::array<double, 5> polynomial{};
  Pose X_B1 = Pose::Identity();
  Pose X_B2 = Pose::Identity();
};

struct CompiledModel {
  /// @throws InputError for a model with flexes that collide, or arrays that do not fit each other.
  CompiledModel(const MujocoArrays& arrays, std::string source);

  /// X_WB of each body.
  [[nodiscard]] std::vector<Pose> body_poses(const std::vector<double>& positions) const;
  [[nodiscard]] Pose pose_in_parent(int body, const std::vector<double>& positions) const;
  /// Whether MuJoCo's filters let two geoms make a contact.
  [[nodiscard]] bool can_touch(int first, int second) const;
  /// Whether MuJoCo finds any of some geoms to overlap any of some others at `qpos0`.
  [[nodiscard]] bool overlap_as_drawn(const std::vector<int>& some, const std::vector<int>& others) const;
  /// Whether `body` is `top` or hangs from it.
  [[nodiscard]] bool hangs_from(int body, int top) const;
  /// The child of the world from which a body hangs, or 0 for the world.
  [[nodiscard]] int top_of(int body) const;
  /// Whether an actuator drives a joint of this body, or of one that hangs from it.
  [[nodiscard]] bool carries_actuator(int body) const;
  /// The joints that move two bodies against each other.
  [[nodiscard]] std::vector<int> joints_between(int first, int second) const;
  /// A large array, which is fetched once and only if it is needed.
  [[nodiscard]] std::span<const double> slice(const std::string& array, double begin, double count) const;
  [[nodiscard]] double at(const std::string& array, double index) const { return slice(array, index, 1)[0]; }
  [[nodiscard]] std::size_t length(const std::string& array) const;
  [[nodiscard]] Pose pose(const std::string& positions, const std::string& quaternions, int id) const;

  std::string source;  ///< For messages.
  std::string name;
  std::vector<Body> bodies;
  std::vector<BodyJoint> joints;
  std::vector<Geom> geoms;
  std::vector<Site> sites;
  std::vector<Tendon> tendons;
  std::vector<Equality> equalities;
  std::vector<std::pair<std::string, std::vector<double>>> keyframes;
  std::vector<double> qpos0;
  std::vector<double> qpos;
  NamePool body_names;  ///< Holds those of the bodies, so that links and obstacles can be given others.

 private:
  [[nodiscard]] std::string text_at(std::size_t address) const;
  [[nodiscard]] std::string name_of(const std::string& kind, int id, const std::string& stand_in) const;
  [[nodiscard]] Eigen::Vector3d vector(const std::string& array, int id) const;
  [[nodiscard]] std::pair<double, double> range(const std::string& flags, const std::string& ranges, int id) const;
  void read_bodies();
  void read_joints();
  void read_geoms();
  void read_tendons();
  void read_actuators();
  void read_equalities();

  MujocoArrays arrays_;
  mutable std::map<std::string, std::vector<double>> fetched_;
  std::set<std::pair<int, int>> excluded_;
  bool filter_parent_ = true;
};
}  // namespace clearway::detail::mjcf
