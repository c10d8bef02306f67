// Takes the robot's own points out of a cloud.
#include <algorithm>

#include "clearway/collision/checker.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/limits.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "collision/src/broadphase/filter.hpp"
#include "collision/src/narrowphase/pair_test.hpp"
#include "collision/src/prepared_robot.hpp"

namespace clearway {
namespace detail {
namespace {
/// Every body of a robot at one configuration, in a cloud's frame (C).
class PosedRobot {
 public:
  PosedRobot(const RobotGeometry& geometry, const double* q, const Rigid& X_RC, double padding) : padding_(padding) {
    std::vector<Rigid> X_RF(geometry.frames.size());
    geometry.tree.forward(q, X_RF.data());
    for (const Geom& geom : geometry.geoms) {
      const Rigid X_CF = relative(X_RC, X_RF[geom.frame]);
      geoms_.push_back({&geom, X_CF * geom.X_FS, X_CF.apply(centre_of(geom.bound)), 1.001 * geom.bound.outer + 1e-5});
    }
  }

  /// Whether a rounded cube is inside the robot, or no farther from it than the padding.
  [[nodiscard]] bool is_near(const Vec3& centre, double side, double radius) {
    const double reach = 0.87 * side + radius + padding_;
    element_.primitive.v[0] = {side / 2, side / 2, side / 2};
    element_.primitive.radius = radius;
    return std::ranges::any_of(geoms_, [&](const Posed& posed) {
      const Vec3 offset = centre - posed.centre;
      if (dot(offset, offset) > (posed.radius + reach) * (posed.radius + reach)) return false;
      const PairTest pair{*posed.geom, element_, support_};
      const Rigid X_ES{posed.X_CS.x, posed.X_CS.y, posed.X_CS.z, posed.X_CS.p - centre};
      return !pair.apart(X_ES, padding_ + 2 * kContact) || pair.nested(X_ES);
    });
  }

 private:
  struct Posed {
    const Geom* geom;
    Rigid X_CS;
    Vec3 centre;
    double radius;
  };
  std::vector<Posed> geoms_;
  double padding_;
  Geom element_;
  SupportKernel support_ = kernels().support;
};

/// A large cube stands for many small ones, of which only those near the robot may go.
struct CubeSieve {
  PosedRobot& robot;
  double radius;
  double finest;
  std::vector<Eigen::Vector3d> centres{};
  std::vector<double> sides{};

  void sift(const Eigen::Vector3d& centre, double side) {
    if (!robot.is_near(to_vec3(centre), side, radius)) {
      if (centres.size() == kMaxCloudPoints) {
        throw InputError("taking the robot out leaves more than the limit of " + std::to_string(kMaxCloudPoints) +
                         " cubes; crop the map");
      }
      centres.push_back(centre);
      sides.push_back(side);
    } else if (side > 1.5 * finest) {
      for (unsigned i = 0; i < 8; ++i) {
        const auto shift = [&](unsigned bit) { return (i & bit) == 0 ? -side / 4 : side / 4; };
        sift(centre + Eigen::Vector3d(shift(1), shift(2), shift(4)), side / 2);
      }
    }
  }
};
}  // namespace
}  // namespace detail

PointCloud CollisionChecker::without_robot(const PointCloud& cloud, const Pose& X_WC, ConfigView q,
                                           double padding) const {
  detail::require_checkable(q, group(), "the configuration");
  if (const char* fault = detail::fault_of(X_WC)) throw InputError(std::string("the cloud ") + fault);
  if (!(padding >= 0 && padding <= 1e3)) {
    throw InputError("the padding is " + detail::number(padding) + ", but must be from 0 to 1000 m");
  }
  const detail::RobotGeometry& geometry = *world_->geometry;
  const detail::Rigid X_RC = relative(detail::to_rigid(group().robot().description().X_WR), detail::to_rigid(X_WC));
  detail::PosedRobot robot(geometry, q.data(), X_RC, padding);
  if (cloud.sides().empty()) {
    std::vector<Eigen::Vector3d> kept;
    kept.reserve(cloud.points().size());
    for (const Eigen::Vector3d& point : cloud.points()) {
      if (!robot.is_near(detail::to_vec3(point), 0, cloud.radius())) kept.push_back(point);
    }
    return {std::move(kept), cloud.radius()};
  }
  constexpr double kMaxCubesAcross = 256;  // Bounds the work.
  const double across = geometry.size + padding + cloud.radius();
  detail::CubeSieve sieve{robot, cloud.radius(), std::max(std::ranges::min(cloud.sides()), across / kMaxCubesAcross)};
  for (std::size_t i = 0; i < cloud.points().size(); ++i) sieve.sift(cloud.points()[i], cloud.sides()[i]);
  return {std::move(sieve.centres), std::move(sieve.sides), cloud.radius()};
}
}  // namespace clearway
