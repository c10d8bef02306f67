#pragma once
#include <algorithm>
#include <vector>

namespace clearway::detail {
/// A symmetric, positive definite system whose entries lie in a band. Its memory is reused from one to the next.
class BandedSystem {
 public:
  /// All zeros. @param band  The most by which the column of an entry is past its row.
  void reset(std::size_t size, std::size_t band) {
    band_ = band;
    entries_.assign((size + band) * (band + 1), 0);
    values_.assign(size, 0);
  }

  /// On or above the diagonal.
  [[nodiscard]] double& entry(std::size_t row, std::size_t column) { return entries_[row * band_ + column]; }
  /// The right-hand side, and after `solve` the solution.
  [[nodiscard]] double& value(std::size_t row) { return values_[row]; }

  /// By Cholesky's method, in time that grows in step with the size.
  void solve() {
    const std::size_t size = values_.size();
    for (std::size_t row = 0; row < size; ++row) {
      const double* pivot = &entry(row, row);
      const double per_pivot = 1 / pivot[0];
      for (std::size_t below = 1; below <= std::min(band_, size - 1 - row); ++below) {
        const double factor = pivot[below] * per_pivot;
        if (factor == 0) continue;
        double* other = &entry(row + below, row + below);
        for (std::size_t k = below; k <= band_; ++k) other[k - below] -= factor * pivot[k];
        values_[row + below] -= factor * values_[row];
      }
    }
    for (std::size_t row = size; row-- > 0;) {
      const double* pivot = &entry(row, row);
      double rest = values_[row];
      for (std::size_t k = 1; k <= std::min(band_, size - 1 - row); ++k) rest -= pivot[k] * values_[row + k];
      values_[row] = rest / pivot[0];
    }
  }

 private:
  std::size_t band_ = 0;
  std::vector<double> entries_;
  std::vector<double> values_;
};
}  // namespace clearway::detail
