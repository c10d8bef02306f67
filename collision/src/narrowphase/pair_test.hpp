#pragma once
#include "collision/src/geometry/geom.hpp"

// Questions about two geoms, A and B, on their own geometry. A `Sweep` gives the poses of A's shape in B's.
// Only B may be a cloud. A primitive or an element of a cloud is taken as a solid and a mesh as its surface, except by
// `nested`.
namespace clearway::detail {
/// The gap that stands for rounding in double precision. Bodies that are no farther apart count as touching.
constexpr double kContact = 1e-8;

/// How hard to look when the hulls of near-convex meshes are too close.
enum class Effort : std::uint8_t {
  kExact,  ///< Go down to the triangles.
  kHulls,  ///< Give up, and answer "not apart".
  kRough,  ///< As `kHulls`, but also ignore the padding of hulls. "Apart" is then no proof.
};

struct PairTest {
  const Geom& a;
  const Geom& b;
  SupportKernel kernel;
  int patch = 0;    ///< If B is a cloud, `apart` and `distance` ask only about this node of its tree.
  PairRule rule{};  ///< Says which of the two `apart` and `nested` take as eroded, if either.
  /// If it is given, `apart` counts down its runs of GJK here, and says no once they are spent.
  int* runs_left = nullptr;

  /// The pose of A's shape in B's, from the poses of their frames.
  [[nodiscard]] Rigid pose(const Rigid& X_RA, const Rigid& X_RB) const {
    return relative(b.frame == 0 ? b.X_FS : X_RB * b.X_FS, X_RA * a.X_FS);
  }
  /// A first direction for `apart`.
  [[nodiscard]] Vec3 guess_direction(const Rigid& X_BA) const;

  /// True only if the hull of each part of A at the sweep's poses is more than `gap` from B.
  /// @param direction  A guess, which is improved for the next call.
  [[nodiscard]] bool apart(const Sweep& sweep, double gap, Effort effort, Vec3& direction) const;
  /// The same at one instant, exactly.
  [[nodiscard]] bool apart(const Rigid& X_BA, double gap) const {
    Vec3 direction = guess_direction(X_BA);
    return apart({{X_BA}, 1}, gap, Effort::kExact, direction);
  }
  /// The distance, or `most` if it is more than that.
  /// @param nearest  If it is given, gets the primitives, triangles or points of A and B that are that near.
  [[nodiscard]] double distance(const Rigid& X_BA, double most, std::array<Convex, 2>* nearest = nullptr) const;
  /// At most the distance, from the outermost hulls alone. It stops rising once it is above `most`.
  [[nodiscard]] double hull_distance(const Rigid& X_BA, double most) const;
  /// Whether either geom, their surfaces being apart, has a piece inside a closed mesh of the other.
  [[nodiscard]] bool nested(const Rigid& X_BA) const;
};
}  // namespace clearway::detail
