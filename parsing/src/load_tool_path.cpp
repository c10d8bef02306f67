#include "clearway/parsing/load_tool_path.hpp"

#include <algorithm>
#include <array>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/records.hpp"

namespace clearway {
namespace detail {
namespace {
using Cells = std::vector<std::string_view>;
constexpr std::array kNames{"x", "y", "z", "qx", "qy", "qz", "qw"};
using Columns = std::array<std::size_t, kNames.size()>;
constexpr const char* kHeader = "the first line must name the columns x,y,z,qx,qy,qz,qw";

/// With no header, nothing says whether a quaternion's w comes first or last.
Columns columns_of(const Cells& header, const LineReader& lines) {
  if (parse_number(header.front())) lines.refuse(std::string("there is no header; ") + kHeader);
  std::vector<std::string> names;
  for (const std::string_view cell : header) names.push_back(lower_case(cell));
  Columns columns{};
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if (const auto count = std::ranges::count(names, kNames.at(i)); count != 1) {
      lines.refuse((count == 0 ? "there is no column " : "there is more than one column ") + quote(kNames.at(i)) +
                   " among " + show_word(lines.line()) + "; " + kHeader + ", in metres and in any order");
    }
    columns.at(i) = std::ranges::find(names, kNames.at(i)) - names.begin();
  }
  // A further column, such as a feed rate or the kind of move, would be passed over though it was meant to count.
  for (std::size_t i = 0; i < names.size(); ++i) {
    constexpr std::array kLabels{"", "index", "id", "i", "n", "name"};
    if (std::ranges::count(columns, i) == 0 && std::ranges::count(kLabels, names[i]) == 0)
      lines.refuse("the column " + show_word(header[i]) + " would have no effect; remove it");
  }
  return columns;
}

Pose pose_of(const Cells& cells, const Columns& columns, const LineReader& lines) {
  constexpr double kRounding = 0.02;  // Lets 0.7 stand for the square root of a half.
  const auto value = [&](std::size_t i) { return lines.finite(cells[columns.at(i)]); };
  const Eigen::Vector3d xyz{value(0), value(1), value(2)};
  const Eigen::Quaterniond turn{value(6), value(3), value(4), value(5)};
  if (!(std::abs(turn.norm() - 1) <= kRounding))
    lines.refuse("qx,qy,qz,qw must be a unit quaternion, but its length is " + number(turn.norm()));
  Pose pose = make_pose(xyz);
  pose.linear() = turn.normalized().toRotationMatrix();
  return pose;
}
}  // namespace
}  // namespace detail

std::vector<Pose> load_tool_path(const std::filesystem::path& file) {
  const std::string text = detail::read_text_file(file);
  detail::LineReader lines(text, file.string(), detail::kLongestCloudLine);
  std::vector<Pose> poses;
  detail::Cells cells;
  detail::Columns columns{};
  std::size_t count = 0;
  while (lines.next()) {
    detail::split_cells(lines.line(), cells);
    // A spreadsheet's error, such as #N/A, is no comment.
    const bool is_comment = lines.word(0) == "#" || (count == 0 && lines.word(0).starts_with('#'));
    if (is_comment || std::ranges::all_of(cells, &std::string_view::empty)) continue;
    while (cells.size() > count && cells.back().empty()) cells.pop_back();
    if (count == 0) {
      columns = detail::columns_of(cells, lines);
      count = cells.size();
      continue;
    }
    if (cells.size() != count) {
      lines.refuse(
          "the line has " + std::to_string(cells.size()) + " values, but the header names " + std::to_string(count) +
          (cells.size() > count ? " columns; write decimals with a point, not a comma" : " columns; is it cut short?"));
    }
    if (poses.size() == detail::kMaxPathPoses)
      lines.refuse("the path has more than the limit of " + std::to_string(detail::kMaxPathPoses) + " poses");
    poses.push_back(detail::pose_of(cells, columns, lines));
  }
  if (poses.size() >= 2) return poses;
  throw InputError(file.string(), "holds " + std::to_string(poses.size()) + " poses, but a path needs two or more; " +
                                      detail::kHeader);
}
}  // namespace clearway
