#include <algorithm>
#include <array>
#include <set>

#include "clearway/core/internal/text.hpp"
#include "clearway/scenes/internal/json_writer.hpp"
#include "export/src/formats.hpp"

namespace clearway::detail {
namespace {
/// Whether a spreadsheet would take the text for a formula, a number, a date or a truth value.
bool looks_like_a_value(std::string_view text) {
  // The last four are the full-width forms of the first four.
  constexpr std::array<std::string_view, 13> kStarts{"=",  "+",  "-",      "@",      "'",      " ",     "\t",
                                                     "\r", "\n", "\uff1d", "\uff0b", "\uff0d", "\uff20"};
  if (std::ranges::any_of(kStarts, [text](std::string_view start) { return text.starts_with(start); })) return true;
  const bool is_numeric = text.find_first_not_of("0123456789.,:/+-eE%$() ") == std::string_view::npos &&
                          text.find_first_of("0123456789") != std::string_view::npos && text[0] != 'e' &&
                          text[0] != 'E';
  const auto is = [text](std::string_view word) {
    return std::ranges::equal(text, word,
                              [](char letter, char lower) { return letter == lower || letter == lower - 'a' + 'A'; });
  };
  return is_numeric || is("true") || is("false");
}

std::string cell(std::string text) {
  if (looks_like_a_value(text)) text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string events_at(const Sample& sample) {
  std::string text;
  for (const Stage* stage : sample.begun) {
    for (const std::string& event : stage->events) text += (text.empty() ? "" : "; ") + event;
  }
  return text;
}
}  // namespace

ExportResult write_csv(const Stages& stages, std::optional<double> rate) {
  const NamedValues joints = moving_joints(stages);
  const bool has_events = std::ranges::any_of(stages, [](const Stage& stage) { return !stage.events.empty(); });
  ExportResult result;
  std::string& text = result.bytes;
  std::set<std::string> headings;
  const auto add_heading = [&](const std::string& heading) {
    text += (text.empty() ? "" : ",") + cell(heading);
    if (headings.insert(heading).second) return;
    result.warnings.push_back("two columns are named " + quote(heading) + "; read them by their places");
  };
  add_heading("time");
  for (const auto& [name, value] : joints) {
    for (const char* suffix : {"", ".velocity", ".acceleration"}) add_heading(name + suffix);
    if (looks_like_a_value(name)) {
      result.warnings.push_back("the heading of joint " + quote(name) +
                                " begins with an apostrophe, so that a spreadsheet keeps it as text");
    }
  }
  if (has_events) add_heading("event");
  text += '\n';

  for_each_sample(stages, joints, rate, [&](const Sample& sample) {
    const TrajectoryPoint& state = sample.state;
    text += json_decimal(state.time);
    for (Eigen::Index joint = 0; joint < state.positions.size(); ++joint) {
      for (const double value : {state.positions[joint], state.velocities[joint], state.accelerations[joint]}) {
        (text += ',') += json_number(value);
      }
    }
    if (has_events) (text += ',') += cell(events_at(sample));
    text += '\n';
    require_modest_size(text.size());
  });
  return result;
}
}  // namespace clearway::detail
