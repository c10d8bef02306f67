#include "tests/support/reference_fcl.hpp"

#include <fcl/narrowphase/collision.h>
#include <fcl/narrowphase/distance.h>

#include "tests/support/reference_fcl_shape.hpp"

namespace clearway::test {
bool fcl_collides(const Shape& a, const Shape& b, const Pose& X_AB) {
  fcl::CollisionResultd result;
  return fcl::collide(to_fcl(a).get(), fcl::Transform3d::Identity(), to_fcl(b).get(), fcl::Transform3d(X_AB),
                      fcl::CollisionRequestd(), result) > 0;
}

double fcl_distance(const Mesh& a, const Mesh& b, const Pose& X_AB) {
  fcl::DistanceResultd result;
  return fcl::distance(to_fcl(a).get(), fcl::Transform3d::Identity(), to_fcl(b).get(), fcl::Transform3d(X_AB),
                       fcl::DistanceRequestd(), result);
}
}  // namespace clearway::test
