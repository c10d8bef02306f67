#include "trajectory/src/topp.hpp"

#include <algorithm>

namespace clearway::detail {
void Topp::add_cell(double length, double most_x) {
  cells_.push_back({length, most_x, planes_.size(), planes_.size()});
}

void Topp::add_limit(double per_u, double per_x, double low, double high) {
  planes_.push_back({per_u, per_x, high});
  planes_.push_back({-per_u, -per_x, -low});
  cells_.back().last = planes_.size();
}

std::vector<double> Topp::solve(double most_first, double most_last) const {
  // Backwards: the greatest x from which the rest can be followed.
  std::vector<double> x(cells_.size() + 1, most_last);
  for (std::size_t i = cells_.size(); i-- > 0;) {
    const Cell& cell = cells_[i];
    x[i + 1] = std::min(x[i + 1], cell.most_x);
    x[i] = cell.most_x;
    for (std::size_t k = cell.first; k < cell.last; ++k) {
      const auto& [per_u, per_x, most] = planes_[k];
      if (per_x > 0) x[i] = std::min(x[i], most / per_x);
      // The hardest braking that this half-plane allows must come down to the next x.
      const double gain = 2 * cell.length * per_x - per_u;
      if (per_u < 0 && gain > 0) x[i] = std::min(x[i], (2 * cell.length * most - per_u * x[i + 1]) / gain);
    }
  }
  // Forwards: the hardest acceleration that stays within those.
  x[0] = std::min(x[0], most_first);
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    for (std::size_t k = cells_[i].first; k < cells_[i].last; ++k) {
      const auto& [per_u, per_x, most] = planes_[k];
      const double u = per_u > 0 ? std::max(most - per_x * x[i], 0.0) / per_u : 1e100;
      x[i + 1] = std::min(x[i + 1], x[i] + 2 * cells_[i].length * u);
    }
  }
  return x;
}
}  // namespace clearway::detail
