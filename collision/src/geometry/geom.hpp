#pragma once
#include <array>
#include <span>

#include "clearway/collision/internal/contact_table.hpp"
#include "collision/src/geometry/mesh_tree.hpp"

namespace clearway::detail {
struct CloudTree;

/// One of the balls that stand in for a geom in the filter.
struct Ball {
  std::array<float, 3> centre;
  float outer;  ///< The radius that covers its share of the geom.
  float inner;  ///< A radius that is likely to be inside the body, or `kNoInner`. Only the search uses it.
};
constexpr float kNoInner = -1e9F;

inline Vec3 centre_of(const Ball& ball) { return {ball.centre[0], ball.centre[1], ball.centre[2]}; }
inline std::array<float, 3> to_floats(const Vec3& v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

/// A rounded box or a cylinder (P) around a body, in single precision, against which the filter tests balls.
struct Proxy {
  std::array<float, 12> X_PF;
  std::array<float, 3> half;
  float radius;
  bool cylinder;
  bool tight;  ///< The geom all but fills it. Only the search uses this.
};

/// One shape (S) of a body, or a piece of a mesh, fixed in a frame (F) of the robot's tree. Obstacles are in frame 0,
/// but for those that move, which each have a frame of their own.
struct Geom {
  Proxy proxy{};
  int frame = 0;
  BodyId body{};
  bool obstacle = false;
  int node = 0;
  const MeshTree* tree = nullptr;    ///< Null unless it is a mesh.
  const CloudTree* cloud = nullptr;  ///< If set, S and P are the tree's frame, and `primitive` is a box around it.
  Convex primitive;
  Rigid X_FS = Rigid::identity();

  // Obstacles have none of these.
  Ball bound{};                       ///< In F.
  std::span<const Ball> balls;        ///< In F.
  std::span<const Ball> proxy_balls;  ///< The same, in P.
};
}  // namespace clearway::detail
