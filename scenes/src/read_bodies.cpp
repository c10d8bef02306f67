#include "scenes/src/read_bodies.hpp"

#include <cmath>
#include <map>
#include <set>
#include <span>

#include "clearway/core/internal/limits.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "clearway/parsing/internal/file_finder.hpp"
#include "clearway/parsing/internal/units.hpp"
#include "clearway/parsing/load_mesh.hpp"
#include "clearway/parsing/load_point_cloud.hpp"
#include "clearway/parsing/load_world.hpp"
#include "scenes/src/read_sensed.hpp"

namespace clearway::detail {
namespace {
Eigen::Matrix3d read_quaternion(const JsonNode& node) {
  constexpr double kRounding = 0.02;  // Lets 0.7 stand for the square root of a half.
  const Config xyzw = node.numbers(4);
  if (std::abs(xyzw.norm() - 1) > kRounding) {
    node.fail("must be a unit quaternion, but its length is " + number(xyzw.norm()) + "; no turn is [0, 0, 0, 1]");
  }
  return Eigen::Quaterniond(xyzw[3], xyzw[0], xyzw[1], xyzw[2]).normalized().toRotationMatrix();
}

Eigen::Vector3d read_scale(const JsonNode& node) {
  if (!node.is_number() && !node.is_list()) node.fail_expecting("a number or a list of 3 numbers");
  Eigen::Vector3d scale = node.is_number() ? Config::Constant(3, node.number()) : node.numbers(3);
  if ((scale.array() == 0).any()) node.fail("must not be 0, which would flatten the mesh");
  return scale;
}

std::vector<Keyframe> read_motion(const JsonNode& node) {
  std::vector<Keyframe> motion;
  for (const JsonNode& key : node.items()) {
    key.allow_keys({"time", "pose"});
    motion.push_back({key.at("time").number(), read_pose(key.at("pose"))});
  }
  if (motion.empty()) node.fail("is empty; give at least one time and pose, or a 'pose' in its place");
  return motion;
}

/// A body in the wrong unit is nowhere near where it was meant to be. Stating the scale settles the matter.
/// @param doubt  Gives the reason to think that the body is in millimetres, or nothing.
template <class Doubt>
void require_metres(const JsonNode& shape, const std::string& name, const Doubt& doubt) {
  if (shape.find("scale")) return;
  if (const std::string reason = doubt(); !reason.empty()) {
    shape.fail(quote(name) + " (" + shape.at("file").name() + ") " + reason +
               "; set 'scale' to 0.001, or to 1 if it really is in metres");
  }
}

void require_sensible_scale(const JsonNode& shape, const std::string& name, const Mesh& mesh) {
  const auto scale = shape.find("scale");
  if (const std::string reason = scale ? doubt_of_scale(mesh, read_scale(*scale)) : ""; !reason.empty()) {
    scale->fail(quote(name) + " " + reason + "; remove the scale, or give so small a body as a box or a sphere");
  }
}

class BodyReader {
 public:
  BodyReader(const std::filesystem::path& folder, Scene& scene) : folder_(folder), scene_(scene) {}
  /// For an arm of the cell that `cell` has read.
  BodyReader(const BodyReader& cell, Scene& arm)
      : folder_(cell.folder_), scene_(arm), places_(cell.places_), meshes_(cell.meshes_), worlds_(cell.worlds_) {}

  void add_obstacle(const JsonNode& node) {
    node.allow_keys({"name", "pose", "motion", "growth", "skew", "mass", "box", "sphere", "cylinder", "capsule", "mesh",
                     "points", "depth", "world"});
    const std::size_t first = scene_.obstacles.size();
    const std::string name = unique_name(node);
    const JsonNode given = shape_entry(node);
    if (given.key() == "world") {
      add_world(given, name, read_pose_of(node));
    } else if (given.key() == "points") {
      add_cloud(given, name, read_pose_of(node));
    } else if (given.key() == "depth") {
      add_depth_obstacle(given, locate(given.at("file")), name, read_pose_of(node), scene_);
    } else {
      scene_.obstacles.push_back({.name = name, .shape = shape(given), .X_WB = read_pose_of(node)});
      if (const auto* read = std::get_if<Mesh>(&scene_.obstacles.back().shape)) {
        require_metres(given, name, [&] { return doubt_of_units(bounds_of(*read)); });
        require_sensible_scale(given, name, *read);
      }
    }
    if (const auto mass = node.find("mass")) {
      if (given.key() == "world") mass->fail("a world file has no one mass; give it to a body of its own");
      scene_.obstacles.back().mass = mass->not_negative();
    }
    if (const auto motion = node.find("motion")) {
      if (node.find("pose")) node.fail("has both 'pose' and 'motion'; keep one");
      if (given.key() == "world" || given.key() == "depth")
        motion->fail("a world file or a depth image cannot move; give a motion to a body of its own");
      scene_.obstacles.back().motion = read_motion(*motion);
    }
    for (Obstacle& part : std::span(scene_.obstacles).subspan(first)) {
      if (const auto growth = node.find("growth")) part.growth = growth->not_negative();
      if (const auto skew = node.find("skew")) part.skew = skew->not_negative();
      if (part.changes() || part.skew > 0)
        part = blaming(node.place(), [&] { return World({part}).obstacles().front(); });
    }
    if (scene_.obstacles.size() > kMaxObstacles) {
      node.fail("this makes more than the limit of " + std::to_string(kMaxObstacles) +
                " obstacles; merge some into a mesh");
    }
  }

  /// An allowed collision or a margin that names a world stands for each of its models. They go first, so that an
  /// entry for one model has the last word.
  template <class Pair>
  void expand_worlds(std::vector<Pair>& pairs) const {
    for (const auto side : {&Pair::first, &Pair::second}) {
      std::vector<Pair> expanded;
      std::vector<Pair> plain;
      for (const Pair& pair : pairs) {
        const auto world = worlds_.find(pair.*side);
        if (world == worlds_.end()) {
          plain.push_back(pair);
          continue;
        }
        for (const std::string& name : world->second) expanded.emplace_back(pair).*side = name;
      }
      expanded.insert(expanded.end(), plain.begin(), plain.end());
      pairs = std::move(expanded);
    }
  }

  /// A body that a step adds. It may take the name of one that has gone.
  Obstacle added(const JsonNode& node) {
    node.allow_keys(
        {"name", "pose", "motion", "growth", "skew", "mass", "box", "sphere", "cylinder", "capsule", "mesh"});
    places_.erase(node.at("name").name());
    add_obstacle(node);
    Obstacle body = std::move(scene_.obstacles.back());
    scene_.obstacles.pop_back();
    return body;
  }

  AttachedBody attached(const JsonNode& node) {
    if (const auto points = node.find("points")) {
      points->fail("only an obstacle can be a point cloud; attach a mesh or a primitive around it");
    }
    node.allow_keys({"name", "link", "pose", "box", "sphere", "cylinder", "capsule", "mesh", "touch_links", "mass"});
    AttachedBody body{.name = unique_name(node), .shape = shape(shape_entry(node))};
    body.link = node.at("link").name();
    body.X_LB = read_pose_of(node);
    if (const auto* read = std::get_if<Mesh>(&body.shape)) {
      require_metres(node.at("mesh"), body.name, [&] { return doubt_of_units(*read, body.X_LB); });
      require_sensible_scale(node.at("mesh"), body.name, *read);
    }
    if (const auto links = node.find("touch_links")) body.touch_links = links->names();
    if (const auto mass = node.find("mass")) body.mass = mass->not_negative();
    return body;
  }

 private:
  std::string unique_name(const JsonNode& body) {
    const JsonNode name = body.at("name");
    const auto [first, is_new] = places_.try_emplace(name.name(), body.place());
    if (!is_new) {
      const std::string other = first->second.substr(first->second.rfind(' ') + 1);
      name.fail(quote(name.name()) + " is already the name of " + other + "; give each body its own name");
    }
    return name.name();
  }

  void add_world(const JsonNode& node, const std::string& name, const Pose& X_WF) {
    node.allow_keys({"file"});
    const std::filesystem::path file = locate(node.at("file"));
    std::set<std::string>& models = worlds_[name];
    for (WorldShape& one :
         blaming(node.place(), [&] { return load_world(file, scene_.load_options, &scene_.warnings); })) {
      scene_.obstacles.push_back({name + "/" + one.name, std::move(one.shape), X_WF * one.X_FS});
      models.insert(scene_.obstacles.back().name);
    }
    if (models.empty()) scene_.warnings.push_back(node.place() + ": " + file.string() + " holds no collision geometry");
  }

  void add_cloud(const JsonNode& node, const std::string& name, const Pose& X_WB) {
    node.allow_keys({"file", "radius", "scale", "remove_robot", "remove_bodies"});
    PointCloudOptions options;
    if (const auto radius = node.find("radius")) options.radius = radius->not_negative();
    if (const auto scale = node.find("scale")) options.scale = scale->positive();
    if (const auto remove = node.find("remove_robot")) {
      if (const auto padding = read_robot_padding(*remove)) scene_.remove_robot[name] = *padding;
    }
    if (const auto remove = node.find("remove_bodies")) scene_.remove_bodies[name] = read_body_paddings(*remove);
    const std::filesystem::path file = locate(node.at("file"));
    PointCloud cloud = blaming(node.place(), [&] { return load_point_cloud(file, options, &scene_.warnings); });
    if (cloud.sides().empty()) require_metres(node, name, [&] { return doubt_of_units(bulk_of(cloud.points())); });
    scene_.obstacles.push_back({.name = name, .shape = std::move(cloud), .X_WB = X_WB});
  }

  static JsonNode shape_entry(const JsonNode& body) {
    std::vector<JsonNode> given;
    for (const char* kind : {"box", "sphere", "cylinder", "capsule", "mesh", "points", "depth", "world"}) {
      if (auto node = body.find(kind)) given.push_back(std::move(*node));
    }
    if (given.empty()) body.fail("has no shape; give one of 'box', 'sphere', 'cylinder', 'capsule' and 'mesh'");
    if (given.size() > 1) {
      body.fail("has both " + quote(given[0].key()) + " and " + quote(given[1].key()) + "; a body has one shape");
    }
    return given[0];
  }

  Shape shape(const JsonNode& given) {
    Shape result = shape_of_kind(given);
    if (const char* fault = fault_of(result)) given.fail(fault);
    return result;
  }

  Shape shape_of_kind(const JsonNode& node) {
    if (node.key() == "box") return read_box(node);
    if (node.key() == "mesh") return mesh(node);
    if (node.key() == "sphere") {
      node.allow_keys({"radius"});
      return Sphere{node.at("radius").positive()};
    }
    node.allow_keys({"radius", "length"});
    if (node.key() == "cylinder") return Cylinder{node.at("radius").positive(), node.at("length").positive()};
    return Capsule{node.at("radius").positive(), node.at("length").not_negative()};
  }

  Mesh mesh(const JsonNode& node) {
    node.allow_keys({"file", "scale"});
    const std::filesystem::path file = locate(node.at("file"));
    Eigen::Vector3d scale = Eigen::Vector3d::Ones();
    if (const auto given = node.find("scale")) scale = read_scale(*given);
    const MeshKey key{file.string(), {scale.x(), scale.y(), scale.z()}};
    if (const auto known = meshes_.find(key); known != meshes_.end()) return known->second;
    Mesh read = blaming(node.place(), [&] { return load_mesh(file, scale, &scene_.warnings); });
    meshes_.emplace(key, read);
    return read;
  }

  [[nodiscard]] std::filesystem::path locate(const JsonNode& file) {
    if (!file.name().starts_with("package://")) return folder_ / file.name();
    if (!find_file_) find_file_ = make_file_finder(folder_ / "scene", scene_.load_options);
    return blaming(file.place(), [&] { return find_file_(file.name(), scene_.warnings); });
  }

  using MeshKey = std::pair<std::string, std::array<double, 3>>;
  const std::filesystem::path& folder_;
  Scene& scene_;
  std::map<std::string, std::string> places_;  // Where each name was first used.
  std::map<MeshKey, Mesh> meshes_;
  std::map<std::string, std::set<std::string>> worlds_;  // The names of the obstacles that each became.
  FileFinder find_file_;
};

void read_after_obstacles(const JsonNode& document, BodyReader& reader, Scene& scene) {
  reader.expand_worlds(scene.allowed_collisions);
  reader.expand_worlds(scene.margins);
  if (const auto list = document.find("attached")) {
    for (const JsonNode& node : list->items()) scene.attached.push_back(reader.attached(node));
  }
  if (const auto zone = document.find("zone")) {
    zone->allow_keys({"box", "pose"});
    scene.zone = {read_box(zone->at("box")), read_pose_of(*zone)};
  }
  const std::vector<JsonNode> steps = scene.task.empty() ? std::vector<JsonNode>() : document.at("task").items();
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (auto* add = std::get_if<AddStep>(&scene.task[i])) add->body = reader.added(steps[i].at("add"));
  }
}
}  // namespace

Pose read_pose(const JsonNode& node, std::string_view also) {
  node.allow_keys({"xyz", "rpy", "quat_xyzw", also});
  Pose pose = Pose::Identity();
  const auto rpy = node.find("rpy");
  const auto quaternion = node.find("quat_xyzw");
  if (rpy && quaternion) node.fail("has both 'rpy' and 'quat_xyzw'; keep one");
  if (rpy) pose = make_pose(Eigen::Vector3d::Zero(), rpy->numbers(3));
  if (quaternion) pose.linear() = read_quaternion(*quaternion);
  if (const auto xyz = node.find("xyz")) pose.translation() = xyz->numbers(3);
  if (const char* fault = fault_of(pose)) node.fail(fault);
  return pose;
}

Box read_box(const JsonNode& node) {
  node.allow_keys({"size"});
  const JsonNode size = node.at("size");
  Box box{size.numbers(3)};
  if (box.size.minCoeff() <= 0) size.fail("every side must be above 0");
  return box;
}

Pose read_pose_of(const JsonNode& owner) {
  const auto node = owner.find("pose");
  return node ? read_pose(*node) : Pose::Identity();
}

void read_bodies(const JsonNode& document, const std::filesystem::path& folder, Scene& scene) {
  BodyReader reader(folder, scene);
  if (const auto list = document.find("obstacles")) {
    for (const JsonNode& node : list->items()) reader.add_obstacle(node);
  }
  read_after_obstacles(document, reader, scene);
  for (std::size_t i = 0; i < scene.arms.size(); ++i) {
    BodyReader own(reader, scene.arms[i]);
    read_after_obstacles(document.at("arms").items()[i], own, scene.arms[i]);
  }
}
}  // namespace clearway::detail
