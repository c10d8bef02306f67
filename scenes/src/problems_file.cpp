#include "clearway/scenes/internal/problems_file.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/limits.hpp"
#include "scenes/src/json.hpp"

namespace clearway::detail {
namespace {
/// The length of the white space and whole comments with which `text` begins.
std::size_t filler_at(std::string_view text) {
  for (std::size_t at = 0;;) {
    at = std::min(text.find_first_not_of(" \t\n", at), text.size());
    const std::string_view opening = text.substr(at, 2);
    if (opening == "//") {
      at = text.find('\n', at);
    } else if (const std::size_t end = opening == "/*" ? text.find("*/", at + 2) : text.npos; end != text.npos) {
      at = end + 2;
    } else {
      return at;
    }
  }
}

/// Whether a line is only `bracket`, as when a document is spread over many lines.
bool is_lone(char bracket, std::string_view line) {
  line.remove_prefix(filler_at(line));
  return line.starts_with(bracket) && filler_at(line.substr(1)) == line.size() - 1;
}
}  // namespace

std::vector<ProblemLine> split_problems(std::string_view text, const std::string& file) {
  std::vector<ProblemLine> lines;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view filler = text.substr(0, filler_at(text));
    if (filler.size() == text.size()) break;
    number += std::ranges::count(filler, '\n');
    // An indent is kept, for the columns in messages, but not the tail of a comment.
    text.remove_prefix(filler.find_last_not_of(" \t") + 1);
    if (lines.size() == kMaxProblems) {
      throw InputError(file, "holds more than " + std::to_string(kMaxProblems) +
                                 " problems, the most that clearway reads; split it");
    }
    lines.push_back({text.substr(0, text.find('\n')), number});
    text.remove_prefix(std::min(lines.back().text.size() + 1, text.size()));
  }
  if (lines.empty()) throw InputError(file, "holds no problems; put one scene on each line");
  if (is_lone('[', lines[0].text)) {
    throw InputError(file, "looks like a JSON list; put one scene on each line, with no brackets around them");
  }
  if (is_lone('{', lines[0].text)) {
    throw InputError(file, "looks like one scene over many lines; put one scene on each line, or use 'plan'");
  }
  return lines;
}

std::string problem_name(const ProblemLine& line) {
  try {
    const JsonValue root = parse_json(line.text, "");
    const auto name = std::ranges::find(root.children, "name", &JsonValue::key);
    return name == root.children.end() ? "" : name->text;
  } catch (const InputError&) {
    return {};
  }
}
}  // namespace clearway::detail
