#pragma once
#include <string>
#include <vector>

namespace clearway::cli {
using Row = std::vector<std::string>;

/// Lines of aligned columns: the first to the left, the rest to the right.
[[nodiscard]] std::string format_table(const std::vector<Row>& rows);

/// A number with `decimals` digits after the point, and no sign if they are all zero.
[[nodiscard]] std::string fixed(double value, int decimals);
}  // namespace clearway::cli
