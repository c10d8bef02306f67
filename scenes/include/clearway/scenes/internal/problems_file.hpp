#pragma once
#include <string>
#include <string_view>
#include <vector>

// A problems file has one scene on each line.
namespace clearway::detail {
struct ProblemLine {
  std::string_view text;
  std::size_t number;
};

/// The lines of `text` that hold more than white space and comments.
/// @throws InputError, which names `file`, if there are none or too many, or if one document is spread over them.
[[nodiscard]] std::vector<ProblemLine> split_problems(std::string_view text, const std::string& file);

/// The name in a line that need not be a valid scene, if it has one.
[[nodiscard]] std::string problem_name(const ProblemLine& line);
}  // namespace clearway::detail
