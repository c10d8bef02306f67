#pragma once

#include <vector>

#include "collision/src/scratch.hpp"

// An open mesh is only a surface, yet on a robot it usually stands for a solid whose seams were left unjoined. So
// searches keep obstacles out of its convex hull, its wrap, if they can. No query or final proof uses wraps.
namespace clearway::detail {

/// A stand-in for a body that is a mesh. It holds all of it.
[[nodiscard]] Geom wrap_of(const Geom& body);

/// Which pairs one search takes with a wrap.
class Wraps {
 public:
  /// From now on, a body whose wrap is all but touched by an obstacle in this configuration meets it unwrapped.
  void make_room_at(const PreparedWorld& arena, const double* q, Scratch& scratch);
  /// Puts wraps in place of the candidates' bodies.
  void apply(std::vector<CandidatePair>& candidates) const;

 private:
  [[nodiscard]] bool covers(const CandidatePair& candidate) const;

  std::vector<std::pair<const Geom*, int>> unwrapped_;  ///< With the owner of the obstacle.
};
}  // namespace clearway::detail
