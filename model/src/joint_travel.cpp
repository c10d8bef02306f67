#include "clearway/model/internal/joint_travel.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "clearway/core/internal/random.hpp"

namespace clearway::detail {
namespace {
// More of either finds the greatest travel more exactly, and takes longer.
constexpr int kPositions = 9;  // Of the joint, from end to end.
constexpr int kPostures = 16;  // Of the joints that it carries.

/// What bounds the motion of a shape, in its link's frame.
struct Outline {
  std::size_t link = 0;
  std::vector<Eigen::Vector3d> points{};
  Eigen::Vector3d rim_axis = Eigen::Vector3d::Zero();  ///< A cylinder's axis, as long as its radius.
};

/// The vertices that lie furthest towards the faces, edges and corners of a cube.
std::vector<Eigen::Vector3d> extreme_vertices(const Mesh& mesh) {
  std::vector<Eigen::Vector3d> points;
  for (int code = 0; code < 13; ++code) {
    const Eigen::Vector3d direction = Eigen::Vector3i(code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1).cast<double>();
    const auto [least, most] = std::ranges::minmax_element(
        mesh.vertices(), {}, [&direction](const Eigen::Vector3d& vertex) { return direction.dot(vertex); });
    points.insert(points.end(), {*least, *most});
  }
  return points;
}

Outline outline_of(const MountedShape& mounted) {
  Outline outline{mounted.link};
  const Eigen::Vector3d z = Eigen::Vector3d::UnitZ();
  if (const auto* box = std::get_if<Box>(mounted.shape)) {
    const Eigen::AlignedBox3d corners(-box->size / 2, box->size / 2);
    for (int i = 0; i < 8; ++i) outline.points.push_back(corners.corner(Eigen::AlignedBox3d::CornerType(i)));
  } else if (const auto* cylinder = std::get_if<Cylinder>(mounted.shape)) {
    outline.points = {z * cylinder->length / 2, -z * cylinder->length / 2};
    outline.rim_axis = mounted.X_LS.linear() * z * cylinder->radius;
  } else if (const auto* capsule = std::get_if<Capsule>(mounted.shape)) {
    outline.points = {z * capsule->length / 2, -z * capsule->length / 2};
  } else if (const auto* mesh = std::get_if<Mesh>(mounted.shape)) {
    outline.points = extreme_vertices(*mesh);
  } else {
    outline.points = {Eigen::Vector3d::Zero()};
  }
  for (Eigen::Vector3d& point : outline.points) point = mounted.X_LS * point;
  return outline;
}

double displacement(const Outline& outline, const Pose& from, const Pose& to) {
  const Eigen::Matrix3d turn = to.linear() - from.linear();
  const Eigen::Vector3d shift = to.translation() - from.translation();
  double most = 0;
  for (const Eigen::Vector3d& point : outline.points) most = std::max(most, (turn * point + shift).norm());
  return std::hypot(most, (turn * outline.rim_axis).norm());
}

/// The value at a share of the way through a joint's range, or through one turn if it has none.
double value_at(const Joint& joint, double share) {
  return std::isfinite(joint.lower) ? std::lerp(joint.lower, joint.upper, share) : 2 * std::numbers::pi * share;
}

/// The links that one joint moves, and their poses against the links that it does not.
class MovedLinks {
 public:
  MovedLinks(const Robot& robot, std::size_t joint) : robot_(robot), moves_(robot.links().size()) {
    for (std::size_t j = 0; j < robot.joints().size(); ++j) {
      const Joint& one = robot.joints()[j];
      const Step step{j, robot.link_index(one.parent), one.mimic ? robot.joint_index(one.mimic->joint) : j};
      moves_[j + 1] = step.driver == joint || moves_[step.parent];
      if (!moves_[j + 1]) continue;
      steps_.push_back(step);
      if (one.type != JointType::kFixed && step.driver != joint) other_drivers_.push_back(step.driver);
    }
  }

  [[nodiscard]] bool moves(std::size_t link) const { return moves_[link]; }
  /// The other independent joints on which their poses depend.
  [[nodiscard]] const std::vector<std::size_t>& other_drivers() const { return other_drivers_; }

  /// @param values  One for each of the robot's joints.
  void place(const std::vector<double>& values, std::vector<Pose>& poses) const {
    poses.resize(moves_.size(), Pose::Identity());
    for (const Step& step : steps_) {
      const Joint& joint = robot_.joints()[step.joint];
      const double value =
          joint.mimic ? joint.mimic->multiplier * values[step.driver] + joint.mimic->offset : values[step.driver];
      Pose& pose = poses[step.joint + 1] = poses[step.parent] * joint.X_PJ;
      if (joint.type == JointType::kPrismatic) {
        pose.translate(value * joint.axis);
      } else if (joint.type != JointType::kFixed) {
        pose.rotate(Eigen::AngleAxisd(value, joint.axis));
      }
    }
  }

 private:
  struct Step {
    std::size_t joint;
    std::size_t parent;
    std::size_t driver;
  };
  const Robot& robot_;
  std::vector<bool> moves_;
  std::vector<Step> steps_;
  std::vector<std::size_t> other_drivers_;
};
}  // namespace

std::vector<MountedShape> link_shapes(const Robot& robot) {
  std::vector<MountedShape> shapes;
  for (std::size_t link = 0; link < robot.links().size(); ++link) {
    for (const Geometry& geometry : robot.links()[link].collisions) {
      if (geometry.shape) shapes.push_back({link, &*geometry.shape, geometry.X_LG});
    }
  }
  return shapes;
}

double joint_travel(const Robot& robot, std::size_t joint, const std::vector<MountedShape>& shapes,
                    const JointValues& fixed) {
  const MovedLinks moved(robot, joint);
  std::vector<Outline> outlines;
  for (const MountedShape& shape : shapes) {
    if (moved.moves(shape.link)) outlines.push_back(outline_of(shape));
  }
  if (outlines.empty()) return 0;

  // Past one turn, evenly spaced samples could all fall on the same pose. The last is still the range's end.
  const Joint& turned = robot.joints()[joint];
  const double share = turned.type == JointType::kRevolute
                           ? std::min(1.0, 2 * std::numbers::pi / std::max(turned.upper - turned.lower, 1.0))
                           : 1;
  Random random(0);
  std::vector<double> values(robot.joints().size());
  std::array<std::vector<Pose>, kPositions> poses;
  double travel = 0;
  for (int posture = 0; posture < (moved.other_drivers().empty() ? 1 : kPostures); ++posture) {
    for (const std::size_t other : moved.other_drivers()) {
      const Joint& one = robot.joints()[other];
      const auto given = fixed.find(one.name);
      values[other] = given != fixed.end() ? given->second : value_at(one, random.uniform(0, 1));
    }
    for (int i = 0; i < kPositions; ++i) {
      values[joint] = value_at(turned, i == kPositions - 1 ? 1 : share * i / (kPositions - 1));
      moved.place(values, poses[i]);
      for (int earlier = 0; earlier < i; ++earlier) {
        for (const Outline& outline : outlines)
          travel = std::max(travel, displacement(outline, poses[earlier][outline.link], poses[i][outline.link]));
      }
    }
  }
  return travel;
}
}  // namespace clearway::detail
