#include "parsing/src/mesh/tidy_mesh.hpp"

#include <algorithm>
#include <cmath>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "parsing/src/mesh/mesh_checks.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/words.hpp"

namespace clearway::detail {
namespace {
[[noreturn]] void refuse_line(std::size_t line, const std::string& problem) {
  throw InputError("line " + std::to_string(line), problem);
}

/// Whether a valid number is short and ASCII, with a digit on each side of its point.
bool is_plain(std::string_view word) {
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  if (word.starts_with('-')) word.remove_prefix(1);
  const std::size_t point = word.find('.');
  if (point != std::string_view::npos && (point + 1 == word.size() || !is_digit(word[point + 1]))) return false;
  const auto is_ascii = [](char letter) { return static_cast<unsigned char>(letter) < 0x80; };
  return word.size() < 20 && is_digit(word.front()) && std::ranges::all_of(word, is_ascii);
}

/// Appends `word` and a space. Returns whether it is a finite number.
bool append_number(std::string_view word, std::size_t line, std::string& tidy) {
  const std::optional<double> value = parse_number(word);
  if (!value && word.find(',') != std::string_view::npos) {
    refuse_line(line, quote(word.substr(0, 40)) + " has a comma" + kCommaAdvice);
  }
  tidy.append(!value || is_plain(word) ? std::string(word) : number(*value, 17)).push_back(' ');
  return value.has_value();
}

/// Moves `count` numbers from `words` to a line of `tidy`.
void append_vertex(std::string_view& words, int count, std::size_t line, std::string& tidy) {
  for (; count > 0; --count) {
    const std::string_view word = take_word(words);
    if (word.empty()) refuse_line(line, "the file is damaged or cut short: a vertex needs 3 numbers");
    if (!append_number(word, line, tidy))
      refuse_line(line, quote(word.substr(0, 40)) + " is not finite, or not a number");
  }
  tidy.back() = '\n';
}

std::size_t count_words(std::string_view text) {
  std::size_t count = 0;
  while (!take_word(text).empty()) ++count;
  return count;
}

/// Removes a statement from `text`, joining lines that end in a backslash, and returns it without its comment.
std::string take_obj_statement(std::string_view& text, std::size_t& line) {
  std::string statement;
  while (!text.empty()) {
    ++line;
    const std::string_view part = take_line(text);
    const std::size_t comment = part.find('#');
    statement += part.substr(0, comment);
    if (comment != std::string_view::npos || !part.ends_with('\\')) break;
    statement.back() = ' ';
  }
  return statement;
}

/// Returns how many triangles the face makes.
std::size_t append_obj_face(std::string_view words, std::size_t line, std::string& tidy) {
  std::size_t corners = 0;
  for (std::string_view word = take_word(words); !word.empty(); word = take_word(words), ++corners) {
    const std::optional<double> index = parse_number(word.substr(0, word.find('/')));
    if (!index || std::abs(*index) > 2e9 || *index != std::floor(*index)) {
      refuse_line(line, "the file is damaged: " + quote(word.substr(0, 40)) + " is not the number of a vertex");
    }
    tidy.append(std::to_string(static_cast<int>(*index))).push_back(' ');
  }
  tidy.back() = '\n';
  return std::max<std::size_t>(corners, 2) - 2;
}
}  // namespace

std::size_t tidy_stl(std::string_view text, std::string& tidy) {
  tidy.clear();
  std::size_t vertices = 0;
  bool ended = false;
  for (std::size_t line = 1; !text.empty(); ++line) {
    std::string_view words = take_line(text);
    for (std::string word; !(word = lower_case(take_word(words))).empty();) {
      ended = word.starts_with("endsolid");
      if (ended || word.starts_with("solid")) {
        tidy += ended ? "endsolid part\n" : "solid part\n";
        break;  // The rest is its name.
      }
      if (word == "facet") tidy += "facet normal 0 0 0\n";
      if (word != "vertex") continue;
      check_triangle_count((++vertices + 2) / 3);
      append_vertex(words, 3, line, tidy += "vertex ");
    }
  }
  if (!ended) throw InputError("the STL file is cut short: its last line is not 'endsolid'");
  return (vertices + 2) / 3;
}

std::string join_words(std::string_view text, char separator) {
  std::string joined(take_word(text));
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) (joined += separator) += word;
  return joined;
}

std::string tidy_obj(std::string_view text, std::vector<std::string>* libraries) {
  std::string tidy;
  std::size_t triangles = 0;
  for (std::size_t line = 0; !text.empty();) {
    const std::string statement = take_obj_statement(text, line);
    std::string_view words = statement;
    const std::string_view keyword = take_word(words);
    // A fourth number is a weight, but more are a colour.
    if (keyword == "v") append_vertex(words, count_words(words) == 4 ? 4 : 3, line, tidy += "v ");
    if (keyword == "f") check_triangle_count(triangles += append_obj_face(words, line, tidy += "f "));
    if (libraries != nullptr && keyword == "usemtl") tidy += "usemtl " + join_words(words, '_') + '\n';
    if (libraries != nullptr && keyword == "mtllib") libraries->push_back(join_words(words, ' '));
    if (keyword == "surf") refuse_line(line, "free-form surfaces are not supported; export the mesh as polygons");
  }
  if (triangles == 0) throw InputError("the OBJ file has no triangles");
  return tidy;
}

std::string tidy_ply(std::string_view text) {
  std::string tidy;
  bool in_header = true;
  for (std::size_t line = 1; !text.empty(); ++line) {
    std::string_view words = take_line(text);
    const bool is_data = !in_header;
    const std::size_t start = tidy.size();
    for (std::string_view word = take_word(words); !word.empty(); word = take_word(words)) {
      if (is_data) {
        append_number(word, line, tidy);  // A normal need not be finite.
      } else {
        in_header = in_header && (word != "end_header" || tidy.size() > start);
        tidy.append(word).push_back(' ');
      }
    }
    if (tidy.size() > start) tidy.back() = '\n';
  }
  return tidy;
}
}  // namespace clearway::detail
