// Times the way from a 640 x 480 depth image to an obstacle. The image shows a scene's robot at its start, on a floor.
#include <algorithm>
#include <iostream>

#include "clearway/collision/checker.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/deadline.hpp"
#include "clearway/kinematics/forward.hpp"
#include "clearway/scenes/scene_runner.hpp"

namespace {
using namespace clearway;
using Eigen::Vector3d;
constexpr int kWidth = 640;
constexpr int kHeight = 480;

Vector3d ray_of(const DepthCamera& camera, int u, int v) {
  return {(u - camera.cx) / camera.fx, (v - camera.cy) / camera.fy, 1};
}

/// The corners are in the camera's frame, and in front of it.
void draw(const DepthCamera& camera, const Eigen::Matrix3d& corners, std::vector<float>& depths) {
  const Eigen::Array3d u = camera.fx * corners.row(0).array() / corners.row(2).array() + camera.cx;
  const Eigen::Array3d v = camera.fy * corners.row(1).array() / corners.row(2).array() + camera.cy;
  const Eigen::Matrix3d to_weights = corners.inverse();
  for (int row = std::max<int>(0, v.minCoeff()); row < kHeight && row <= v.maxCoeff(); ++row) {
    for (int column = std::max<int>(0, u.minCoeff()); column < kWidth && column <= u.maxCoeff(); ++column) {
      const Vector3d weights = to_weights * ray_of(camera, column, row);
      float& depth = depths[row * kWidth + column];
      if ((weights.array() >= 0).all()) depth = std::min<float>(depth, 1 / weights.sum());
    }
  }
}

std::vector<float> render(const DepthCamera& camera, const JointGroup& group, const Config& q) {
  std::vector<float> depths;
  depths.reserve(kWidth * kHeight);
  for (int i = 0; i < kWidth * kHeight; ++i)
    depths.push_back(-camera.X_WC.translation().z() /
                     (camera.X_WC.linear() * ray_of(camera, i % kWidth, i / kWidth)).z());
  const std::vector<Pose> X_WL = link_poses(group, q);
  for (std::size_t link = 0; link < X_WL.size(); ++link) {
    for (const Geometry& geometry : group.robot().links()[link].collisions) {
      const Mesh* mesh = geometry.shape ? std::get_if<Mesh>(&*geometry.shape) : nullptr;
      if (mesh == nullptr) throw InputError("the robot's shapes must be meshes");
      const Pose X_CG = camera.X_WC.inverse() * X_WL[link] * geometry.X_LG;
      for (const Mesh::Triangle& triangle : mesh->triangles()) {
        Eigen::Matrix3d corners;
        for (int k = 0; k < 3; ++k) corners.col(k) = X_CG * mesh->vertices()[triangle[k]];
        draw(camera, corners, depths);
      }
    }
  }
  return depths;
}

template <class Work>
double median_us(const Work& work) {
  std::array<double, 11> times{};
  for (double& time : times) {
    const auto began = detail::Clock::now();
    work();
    time = detail::microseconds_since(began);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void measure(const SceneSetup& setup) {
  const CollisionModel& model = setup.planner.model();
  // It looks at the robot from the side, and 35 degrees down.
  const DepthCamera camera{525, 525, 319.5, 239.5, make_pose({0.2, -1.1, 1.15}, {-2.18, 0, 0})};
  const std::vector<float> depths = render(camera, model.group(), setup.start);
  DepthCounts counts;
  const auto add = [&](const DepthOptions& options) {
    World world;
    counts = add_depth_image(world, "camera", {kWidth, kHeight, depths}, camera, model, setup.start, options);
    return world;
  };
  const DepthOptions unseen{.unseen = UnseenSpace{Box{{1.6, 1.6, 1.2}}, make_pose({0, 0, 0.6})}};
  const CollisionChecker robot(model, World());
  const PointCloud cloud(depth_points({kWidth, kHeight, depths}, camera), 0.005);
  const auto sift = [&] { return robot.without_robot(cloud, camera.X_WC, setup.start, 0.02); };
  std::cout << R"({"without_robot_us": )" << median_us(sift);
  std::cout << R"(, "add_us": )" << median_us([&] { return add({}); });
  std::cout << R"(, "prepared_us": )" << median_us([&] { return CollisionChecker(model, add({})); });
  std::cout << R"(, "unseen_add_us": )" << median_us([&] { return add(unseen); });
  std::cout << R"(, "unseen_prepared_us": )" << median_us([&] { return CollisionChecker(model, add(unseen)); });
  std::cout << R"(, "removed": )" << counts.removed << R"(, "kept": )" << counts.kept << "}\n";
}
}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: depth_image SCENE\n";
    return 2;
  }
  try {
    measure(SceneRunner().set_up(read_scene(argv[1])));
  } catch (const InputError& error) {
    std::cerr << "depth_image: " << error.what() << '\n';
    return 2;
  }
}
