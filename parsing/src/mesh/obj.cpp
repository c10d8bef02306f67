// Wavefront OBJ files, and the colours in their material files.
#include <algorithm>
#include <map>

#include "clearway/core/error.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/mesh/triangle_soup.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/records.hpp"

namespace clearway::detail {
namespace {
using Words = std::vector<std::string_view>;
using Palette = std::map<std::string, Rgb>;

/// Reads a statement, without its comment, and over several lines if they end in a backslash. False at the end.
bool next_statement(LineReader& lines, Words& words) {
  words.clear();
  while (lines.next()) {
    for (const std::string_view word : lines.words()) {
      const std::size_t comment = word.find('#');
      if (comment > 0) words.push_back(word.substr(0, comment));
      if (comment != std::string_view::npos) break;
    }
    if (words.empty()) continue;
    if (!words.back().ends_with('\\') || lines.line().find('#') != std::string_view::npos) return true;
    words.back().remove_suffix(1);
    if (words.back().empty()) words.pop_back();
  }
  return !words.empty();
}

/// The words after the keyword, as one name.
std::string name_in(const Words& words) {
  std::string name;
  for (std::size_t i = 1; i < words.size(); ++i) name.append(i > 1 ? " " : "").append(words[i]);
  return name;
}

void read_materials(const std::filesystem::path& file, Palette& palette) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) return;
  try {
    const std::string text = normalize_lines(read_file(file, kMaxDocumentBytes), file.string());
    LineReader lines(text, file.string());
    std::string name;
    for (Words words; next_statement(lines, words);) {
      if (words[0] == "newmtl") name = name_in(words);
      if (words[0] != "Kd" || words.size() < 2 || !parse_number(words[1])) continue;
      const auto channel = [&](std::size_t i) {
        return std::clamp(lines.finite(words[i < words.size() ? i : 1]), 0.0, 1.0);
      };
      palette[name] = {channel(1), channel(2), channel(3)};
    }
  } catch (const InputError&) {
    return;  // The shape is still right.
  }
}

Eigen::Vector3d read_vertex(const Words& words, const LineReader& lines) {
  if (words.size() < 4) lines.refuse("the file is damaged or cut short: a vertex needs 3 numbers");
  Eigen::Vector3d vertex;
  for (int axis = 0; axis < 3; ++axis) vertex[axis] = lines.finite(words[axis + 1]);
  // Programs differ on whether a weight divides the position. Three or more further numbers are a colour.
  if (words.size() == 6 || (words.size() == 5 && lines.finite(words[4]) != 1)) {
    lines.refuse("a vertex has 3 numbers, and after them only a weight of 1 or a colour");
  }
  return vertex;
}

/// @param vertices  How many have been read. A negative number counts back from there.
std::uint32_t read_corner(std::string_view word, std::size_t vertices, const LineReader& lines) {
  const double number = parse_number(word.substr(0, word.find('/'))).value_or(0);
  const double index = number < 0 ? static_cast<double>(vertices) + number : number - 1;
  if (index < 0 || index > 4e9 || index != std::floor(index)) {
    lines.refuse("the file is damaged: " + show_word(word) + " is not the number of a vertex");
  }
  return static_cast<std::uint32_t>(index);
}

/// To pass over a vertex or a face that is misspelt would lose it, and move every face after it.
void require_harmless(std::string_view keyword, const LineReader& lines) {
  if (keyword == "surf" || keyword == "call") {
    lines.refuse(show_word(keyword) + " is not supported; export the mesh as polygons in one file");
  }
  const auto is_plain = [](char letter) {
    return letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
  };
  const std::string lower = lower_case(keyword);
  if (lower == "v" || lower == "f" || !std::ranges::all_of(lower, is_plain) || lower[0] <= '9') {
    lines.refuse(show_word(keyword) + " is no statement of OBJ" + non_ascii_hint(keyword));
  }
}
}  // namespace

void read_obj(std::string bytes, bool with_colours, TriangleSoup& soup) {
  const std::string text = normalize_lines(std::move(bytes), soup.file);
  LineReader lines(text, soup.file);
  // A face may come before its vertices, so faces are kept until the end.
  std::vector<std::uint32_t> corners;
  std::vector<std::size_t> face_ends;
  std::map<std::size_t, std::string> materials;  // By the first face that has each.
  Palette palette;
  for (Words words; next_statement(lines, words);) {
    if (words[0] == "v") {
      soup.vertices.push_back(read_vertex(words, lines));
    } else if (words[0] == "f" || words[0] == "fo") {
      if (words.size() < 4 && lines.rest().empty()) lines.refuse("the file is cut short: a face needs 3 vertices");
      for (std::size_t i = 1; i < words.size(); ++i)
        corners.push_back(read_corner(words[i], soup.vertices.size(), lines));
      face_ends.push_back(corners.size());
      require_few_triangles(face_ends.size(), soup.file);
    } else if (words[0] == "usemtl") {
      materials[face_ends.size()] = name_in(words);
    } else if (words[0] == "mtllib") {
      const std::filesystem::path library = std::filesystem::path(soup.file).parent_path() / name_in(words);
      report_input(library);
      if (with_colours) read_materials(library, palette);
    } else {
      require_harmless(words[0], lines);
    }
  }
  if (const std::size_t last = corners.empty() ? 0 : std::ranges::max(corners) + std::size_t{1};
      last > soup.vertices.size()) {
    soup.refuse("the file is damaged: a face uses vertex " + std::to_string(last) + ", but there are only " +
                std::to_string(soup.vertices.size()));
  }
  for (std::size_t face = 0, begin = 0; face < face_ends.size(); begin = face_ends[face++]) {
    if (const auto material = materials.find(face); material != materials.end()) {
      const auto known = palette.find(material->second);
      soup.paint(known == palette.end() ? std::nullopt : std::optional(known->second));
    }
    soup.add_polygon(std::span(corners).subspan(begin, face_ends[face] - begin));
  }
}
}  // namespace clearway::detail
