#pragma once
#include <vector>

namespace clearway::detail {
/// The quickest pace along a fixed path, by reachability analysis (TOPP-RA, Pham and Pham 2018).
///
/// The path's parameter s is cut into cells. Within one, u = s'' is constant, and x is the square of s' at its start.
/// x is also kept to where u = 0 would do, so that the pace never has to dive into a cell to stay within a limit.
class Topp {
 public:
  /// Begins a cell, at both of whose ends x is at most `most_x`.
  void add_cell(double length, double most_x);
  /// In the latest cell, `per_u * u + per_x * x` stays between `low` (at most 0) and `high` (at least 0).
  void add_limit(double per_u, double per_x, double low, double high);
  /// The greatest x at the start of each cell and at the end of the last, given the most that the two ends may have.
  [[nodiscard]] std::vector<double> solve(double most_first, double most_last) const;

 private:
  struct HalfPlane {
    double per_u, per_x, most;
  };
  struct Cell {
    double length;
    double most_x;
    std::size_t first, last;  ///< Its half-planes.
  };
  std::vector<Cell> cells_;
  std::vector<HalfPlane> planes_;
};
}  // namespace clearway::detail
