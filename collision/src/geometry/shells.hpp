#pragma once
#include <array>
#include <cstdint>
#include <vector>

#include "clearway/kinematics/internal/rigid.hpp"
#include "collision/src/geometry/ticker.hpp"

namespace clearway::detail {
using Corners = std::array<std::uint32_t, 3>;

/// A set of triangles that hang together by their edges, or across cracks.
struct Shell {
  bool closed = false;    ///< It has an inside: it is watertight, or else leaky.
  bool leaky = false;     ///< Closed but for cracks, T-junctions or small holes. Their edges count for nothing below.
  bool even = false;      ///< Every edge has an even number of its triangles. Not so if a face is repeated, say.
  bool oriented = false;  ///< Even, and each edge is run as often one way as the other.
  double volume = 0;      ///< Signed, if oriented.
  int cavity_of = -1;     ///< The shell that this one hollows out, by lying within it and facing the other way.
};

struct Shells {
  std::vector<Shell> shells;
  std::vector<int> of_triangle;
  /// Two vertices of each connected piece, far apart. A piece whose surface meets no solid is inside it only if they
  /// are.
  std::vector<std::array<std::uint32_t, 2>> seeds;
};

/// Sorts triangles into shells. Leaves `cavity_of` unset. @throws Interrupted
[[nodiscard]] Shells find_shells(const std::vector<Vec3>& vertices, const std::vector<Corners>& triangles,
                                 const Deadline& deadline);
}  // namespace clearway::detail
