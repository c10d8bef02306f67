#pragma once
#include <string>
#include <vector>

#include "clearway/planning/result.hpp"

namespace clearway::cli {
/// How one problem of a benchmark ended.
struct Outcome {
  std::string name{};
  std::string status{};
  PlanStats stats{};

  [[nodiscard]] bool solved() const { return status == to_string(Status::kSuccess); }
};

/// A table by scenario (the part of a name before its last '/') and overall. Its figures cover solved problems.
[[nodiscard]] std::string summarize(const std::vector<Outcome>& outcomes, bool path_only);
}  // namespace clearway::cli
