// STL files, binary and text.
#include <algorithm>

#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/mesh/triangle_soup.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/records.hpp"

namespace clearway::detail {
namespace {
constexpr std::size_t kCountAt = 80;
constexpr std::size_t kHeaderBytes = 84;
constexpr std::size_t kFacetBytes = 50;

void add_last_three_vertices(TriangleSoup& soup) {
  const auto end = static_cast<std::uint32_t>(soup.vertices.size());
  soup.add_polygon(std::array{end - 3, end - 2, end - 1});
}

/// Whether what follows the counted facets may be more of them. Padding is zeros or text, and facets mix zeros with
/// other bytes.
bool may_hold_facets(std::string_view tail) {
  return tail.size() >= kFacetBytes - 2 && tail.find_first_not_of('\0', tail.find('\0')) != std::string_view::npos;
}

void read_binary(std::string_view facets, TriangleSoup& soup) {
  constexpr BinaryType kFloat{'F', 4};
  require_few_triangles(facets.size() / kFacetBytes, soup.file);
  soup.vertices.reserve(facets.size() / kFacetBytes * 3);
  for (; !facets.empty(); facets.remove_prefix(kFacetBytes)) {
    for (const std::size_t at : {12U, 24U, 36U}) {  // The normal comes first.
      soup.vertices.emplace_back(kFloat.read(&facets[at]), kFloat.read(&facets[at + 4]), kFloat.read(&facets[at + 8]));
    }
    add_last_three_vertices(soup);
  }
  soup.single_precision = true;
}

void read_text(std::string_view text, TriangleSoup& soup) {
  LineReader lines(text, soup.file);
  std::size_t facets = 0;
  bool ended = false;
  const auto require_whole_facets = [&] {
    if (soup.vertices.size() != 3 * facets)
      lines.refuse("the file is damaged: the facet before this does not have 3 vertices");
  };
  while (lines.next()) {
    const std::vector<std::string_view>& words = lines.words();
    for (std::size_t i = 0; i < words.size(); ++i) {
      std::string word = lower_case(words[i]);
      if (word == "end" && i + 1 < words.size()) word += lower_case(words[++i]);
      if (word.starts_with("solid") || word.starts_with("endsolid")) {
        require_whole_facets();
        ended = word.starts_with("end");
        break;  // The rest is its name.
      }
      if (word == "facet") {
        require_whole_facets();
        ++facets;
        ended = false;
      } else if (word == "vertex") {
        Eigen::Vector3d& vertex = soup.vertices.emplace_back();
        for (double& coordinate : vertex) coordinate = lines.finite(lines.word(++i));
        if (i + 1 < words.size() && parse_number(words[i + 1])) lines.refuse("a vertex has more than 3 numbers");
        if (soup.vertices.size() % 3 == 0) add_last_three_vertices(soup);
        ended = false;
      }
    }
  }
  if (!ended) soup.refuse("the file is cut short: it does not end with 'endsolid'");
}
}  // namespace

void read_stl(std::string bytes, TriangleSoup& soup) {
  // A binary file may begin with "solid" too. But text in the place of the count makes it more than any file holds.
  const auto count =
      static_cast<std::size_t>(bytes.size() < kHeaderBytes ? 0 : BinaryType{'U', 4}.read(&bytes[kCountAt]));
  const std::size_t size = kHeaderBytes + kFacetBytes * count;
  const std::string mismatch = "its header counts " + std::to_string(count) + " triangles, which take " +
                               std::to_string(size) + " bytes, but it has " + std::to_string(bytes.size());
  if (bytes.size() >= size && (count > 0 || may_hold_facets(std::string_view(bytes).substr(size)))) {
    if (may_hold_facets(std::string_view(bytes).substr(size)))
      soup.refuse("the file is damaged: " + mismatch + ", and the rest is not padding");
    return read_binary(std::string_view(bytes).substr(kHeaderBytes, kFacetBytes * count), soup);
  }
  bytes.erase(bytes.find_last_not_of('\0') + 1);
  if (bytes.find('\0') == std::string::npos) {
    const std::string text = normalize_lines(std::move(bytes), soup.file);
    std::string_view front = text;
    if (lower_case(take_word(front)).starts_with("solid")) return read_text(text, soup);
  }
  if (count > 0)
    soup.refuse("the file is damaged or cut short: it is no UTF-8 text that begins with 'solid', and " + mismatch);
}
}  // namespace clearway::detail
