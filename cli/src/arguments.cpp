#include <algorithm>
#include <charconv>
#include <cmath>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/load_robot.hpp"
#include "clearway/planning/request.hpp"
#include "cli/src/commands.hpp"

namespace clearway::cli {
namespace {
template <class Number>
bool parse_all(std::string_view text, Number& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}
}  // namespace

void override_options(const Arguments& arguments, PlanOptions& options) {
  options.planner = arguments.planner.value_or(options.planner);
  options.seed = arguments.seed.value_or(options.seed);
  options.timeout = arguments.timeout.value_or(options.timeout);
  options.refine = arguments.refine.value_or(options.refine);
  options.path_only = arguments.path_only;
}

LoadOptions load_options(const Arguments& arguments) {
  LoadOptions options{.srdf = arguments.srdf, .joint_limits = arguments.joint_limits, .read_meshes = false};
  for (const std::string& folder : arguments.packages) {
    std::error_code ignored;
    if (!std::filesystem::is_directory(folder, ignored))
      throw InputError("--packages", detail::quote(folder) + " is not a folder");
    options.package_path.emplace_back(folder);
  }
  for (const std::string& assignment : arguments.xacro_args) {
    const std::size_t mark = assignment.find(":=");
    if (mark == 0 || mark == std::string::npos) {
      throw InputError(detail::quote(assignment) + " is not a xacro argument; write it as name:=value");
    }
    options.args[assignment.substr(0, mark)] = assignment.substr(mark + 2);
  }
  return options;
}

double parse_number(const std::string& option, const std::string& text) {
  double value = 0;
  if (!parse_all(text, value) || !std::isfinite(value)) {
    throw InputError(option, detail::quote(text) + " is not a finite number such as 0.5");
  }
  return value;
}

std::uint64_t parse_whole_number(const std::string& option, const std::string& text) {
  std::uint64_t value = 0;
  if (!parse_all(text, value))
    throw InputError(option, detail::quote(text) + " is not a whole number from 0 to 2^64 - 1");
  return value;
}

std::string parse_planner(const std::string& option, const std::string& text) {
  const std::vector<std::string> known = planner_names();
  if (std::ranges::find(known, text) == known.end()) {
    throw InputError(option, "unknown planner " + detail::quote(text) + detail::did_you_mean(text, known) +
                                 " The planners are " + detail::quote_all(known));
  }
  return text;
}

std::string list_planners() {
  std::string text;
  for (const std::string& name : planner_names()) text += (text.empty() ? "" : ", ") + name;
  return text;
}
}  // namespace clearway::cli
