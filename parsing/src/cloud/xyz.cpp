// Points as rows of text, from a scanner, a script or a spreadsheet.
#include <algorithm>
#include <array>

#include "parsing/src/cloud/cloud_file.hpp"
#include "parsing/src/numbers.hpp"

namespace clearway::detail {
namespace {
using Cells = std::vector<std::string_view>;

bool begins_as_number(std::string_view cell) {
  return cell.substr(0, 2).find_first_of("0123456789") == (cell.find_first_of("+-.") == 0 ? 1 : 0) ||
         parse_number(cell) || marks_missing_value(cell);
}

/// A line that might be a damaged point is never passed over as a heading.
bool is_heading(const Cells& cells) {
  return cells.empty() || (!begins_as_number(cells[0]) && std::ranges::count_if(cells, begins_as_number) < 2);
}

/// In the first column, one of these would turn its row into a comment.
bool is_spreadsheet_error(std::string_view word) {
  constexpr std::array kErrors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
  return std::ranges::any_of(kErrors, [word](const char* error) { return word.starts_with(error); });
}

struct Columns {
  std::array<std::size_t, 3> of_axis{0, 1, 2};
  std::size_t count = 0;
  bool in_comment = false;
};

/// Those of a heading that has names such as x, "X" or "x (m)".
std::optional<Columns> named_columns(const Cells& cells, bool in_comment) {
  Columns columns{.count = cells.size(), .in_comment = in_comment};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto found = std::ranges::find(cells, std::string(1, "xyz"[axis]), [](std::string_view cell) {
      return lower_case(cell.substr(0, cell.find_first_of(" ([")));
    });
    if (found == cells.end()) return std::nullopt;
    columns.of_axis.at(axis) = found - cells.begin();
  }
  return columns;
}

/// The columns of all rows, from the first row and the heading above it.
Columns settle_columns(const std::optional<Columns>& named, std::size_t count, const LineReader& lines) {
  if (count < 3) lines.refuse("a point needs 3 values, but the line has " + std::to_string(count));
  if (named && named->count == count) return *named;
  // Decimal commas between commas look like extra columns.
  const bool only_whole_numbers =
      lines.line().find('.') == std::string_view::npos && lines.line().find(',') != std::string_view::npos;
  if (named && !named->in_comment && (named->of_axis != Columns().of_axis || only_whole_numbers)) {
    lines.refuse("the line has " + std::to_string(count) + " values, but the heading names " +
                 std::to_string(named->count) + " columns");
  }
  return {.count = count};
}
}  // namespace

void read_xyz(std::string_view text, CloudFile& cloud) {
  LineReader lines(text, cloud.name, kLongestCloudLine);
  Cells cells;
  std::optional<Columns> named;
  std::optional<std::uint64_t> promised;  // A .pts file begins with its count.
  Columns columns;
  while (lines.next()) {
    const std::string_view first = lines.word(0);
    if (is_spreadsheet_error(first)) lines.refuse(show_word(first) + " is a spreadsheet's error, not a number");
    const bool comment = first.starts_with('#') || first.starts_with('%') || first.starts_with("//");
    std::string_view line = lines.line();
    if (comment) line.remove_prefix(std::min(line.find_first_not_of(" \t#%/"), line.size()));
    split_cells(comment ? line : line.substr(0, line.find('#')), cells);
    if (std::ranges::all_of(cells, &std::string_view::empty) || (comment && columns.count > 0)) continue;
    if (columns.count == 0) {
      if (comment || is_heading(cells)) {
        if (const auto found = named_columns(cells, comment)) named = found;
        continue;
      }
      if (cells.size() == 1 && !promised) {
        promised = lines.count(0);
        continue;
      }
      columns = settle_columns(named, cells.size(), lines);
    }
    if (cells.size() != columns.count) {
      lines.refuse("the line has " + std::to_string(cells.size()) + " values, but those before it have " +
                   std::to_string(columns.count) + "; is the file cut short?");
    }
    const auto value = [&](int axis) { return lines.coordinate(cells[columns.of_axis.at(axis)]); };
    cloud.add({value(0), value(1), value(2)});
  }
  if (const std::size_t count = cloud.points.size() + cloud.dropped; promised.value_or(count) != count) {
    cloud.refuse("the file holds " + std::to_string(count) + " points, but its first line counts " +
                 std::to_string(promised.value_or(0)));
  }
}
}  // namespace clearway::detail
