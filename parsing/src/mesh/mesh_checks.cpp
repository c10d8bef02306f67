#include "parsing/src/mesh/mesh_checks.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/mesh/tidy_mesh.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/words.hpp"
#include "parsing/src/xml.hpp"

namespace clearway::detail {
namespace {
std::uint64_t unsigned_of(std::string_view bytes, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8U | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

enum class PlyFormat { kText, kLittleEndian, kBigEndian };

struct PlyProperty {
  std::size_t count_size = 0;  ///< In bytes. Zero unless it is a list.
  std::size_t value_size = 0;
};

struct PlyElement {
  std::uint64_t count = 0;
  std::vector<PlyProperty> properties{};
};

struct PlyHeader {
  PlyFormat format = PlyFormat::kText;
  std::vector<PlyElement> elements;
};

std::size_t size_of_type(std::string_view type) {
  const auto among = [type](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, type) != names.end();
  };
  if (among({"char", "uchar", "int8", "uint8"})) return 1;
  if (among({"short", "ushort", "int16", "uint16"})) return 2;
  if (among({"int", "uint", "float", "int32", "uint32", "float32"})) return 4;
  if (among({"double", "float64"})) return 8;
  throw InputError("the PLY header has the unknown type " + quote(type));
}

std::uint64_t count_of(std::string_view word) {
  const std::optional<double> count = parse_number(word);
  if (!count || *count < 0 || *count > 4e9 || *count != std::floor(*count)) {
    throw InputError("the PLY file is damaged or cut short: a count is missing or is not a whole number");
  }
  return static_cast<std::uint64_t>(*count);
}

PlyFormat format_of(std::string_view word) {
  if (word == "ascii") return PlyFormat::kText;
  if (word == "binary_little_endian") return PlyFormat::kLittleEndian;
  if (word == "binary_big_endian") return PlyFormat::kBigEndian;
  throw InputError("the PLY header has the unknown format " + quote(word));
}

PlyProperty property_of(std::string_view line) {
  const std::string_view type = take_word(line);
  if (type != "list") return {.value_size = size_of_type(type)};
  return {.count_size = size_of_type(take_word(line)), .value_size = size_of_type(take_word(line))};
}

/// Leaves the body in `bytes`.
PlyHeader take_ply_header(std::string_view& bytes) {
  if (!bytes.starts_with("ply") && !bytes.starts_with("PLY")) throw InputError("the file does not begin with 'ply'");
  PlyHeader header;
  while (bytes.find('\n') != std::string_view::npos) {
    std::string_view line = take_line(bytes);
    const std::string_view keyword = take_word(line);
    if (keyword == "end_header") return header;
    if (keyword == "format") header.format = format_of(take_word(line));
    if (keyword == "element") {
      const bool of_faces = take_word(line) == "face";
      header.elements.push_back({.count = count_of(take_word(line))});
      if (of_faces) check_triangle_count(header.elements.back().count);
    }
    if (keyword == "property") {
      if (header.elements.empty()) throw InputError("the PLY header has a property before any element");
      header.elements.back().properties.push_back(property_of(line));
    }
  }
  throw InputError("the PLY file is cut short: it has no 'end_header' line");
}

[[noreturn]] void refuse_short_ply() {
  throw InputError("the PLY file is damaged or cut short: it holds less than its header promises");
}

void skip_text_row(const PlyElement& element, std::string_view& body) {
  std::string_view line;
  while (line.find_first_not_of(" \t\r") == std::string_view::npos && !body.empty()) line = take_line(body);
  for (const PlyProperty& property : element.properties) {
    for (std::uint64_t left = property.count_size == 0 ? 1 : count_of(take_word(line)); left > 0; --left) {
      if (take_word(line).empty()) refuse_short_ply();
    }
  }
}

void skip_binary_row(const PlyElement& element, bool big_endian, std::string_view& body) {
  for (const PlyProperty& property : element.properties) {
    if (body.size() < property.count_size) refuse_short_ply();
    const std::uint64_t count =
        property.count_size == 0 ? 1 : unsigned_of(body.substr(0, property.count_size), big_endian);
    body.remove_prefix(property.count_size);
    if (count > body.size() / property.value_size) refuse_short_ply();
    body.remove_prefix(count * property.value_size);
  }
}

/// A binary STL file may begin with "solid" too, but the count of its triangles holds a zero byte.
std::string text_or_nothing(const std::string& bytes) {
  try {
    return normalize_lines(bytes, "");
  } catch (const InputError&) {
    return {};
  }
}

bool begins_as_stl(std::string_view text) { return lower_case(take_word(text)).starts_with("solid"); }

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// The parts of a COLLADA file by "#id". assimp copies a node for each place, and follows a loop for ever.
class ColladaParts {
 public:
  explicit ColladaParts(const XmlElement& root) {
    std::uint64_t faces = 0;
    std::vector<const XmlElement*> queue{&root};
    for (std::size_t i = 0; i < queue.size(); ++i) {
      const XmlElement& element = *queue[i];
      name(element);
      refuse_commas(element);
      const std::string* count = find_attribute(element, "count");
      if (count != nullptr && is_among(element.tag, {"triangles", "polylist", "polygons"})) {
        check_triangle_count(faces +=
                             static_cast<std::uint64_t>(std::clamp(parse_number(*count).value_or(0), 0.0, 1e12)));
      }
      for (const XmlElement& child : element.children) queue.push_back(&child);
    }
  }

  void place(const XmlElement& element, std::size_t depth) {
    const std::string line = "line " + std::to_string(element.line);
    if (depth > 2 * kDeepestXml) throw InputError(line + " places a node within itself, or nests nodes too deeply");
    if (++placed_ > kMostXmlElements) {
      throw InputError("with every copy of its nodes, it has more than " + std::to_string(kMostXmlElements) +
                       " elements, the most that clearway reads");
    }
    const std::string* url = find_attribute(element, "url");
    if (url != nullptr && is_among(element.tag, {"instance_geometry", "instance_controller", "instance_node"})) {
      const auto part = parts_.find(*url);
      if (part == parts_.end()) {
        throw InputError(line + " places " + quote(*url) +
                         ", which is not in the file; export the whole model as one file");
      }
      if (element.tag == "instance_node") place(*part->second, depth + 1);
    }
    for (const XmlElement& child : element.children) place(child, depth + 1);
  }

 private:
  void name(const XmlElement& element) {
    for (const auto& [key, value] : element.attributes) {
      if (key == "id" && is_among(element.tag, {"node", "geometry", "controller"})) {
        const auto [part, added] = parts_.try_emplace("#" + value, &element);
        if (element.tag == "node") part->second = &element;  // An id comes before a name.
      }
      if (key == "name" && element.tag == "node") parts_.try_emplace("#" + value, &element);
    }
  }

  static void refuse_commas(const XmlElement& element) {
    const std::string* unit = element.tag == "unit" ? find_attribute(element, "meter") : nullptr;
    if (unit == nullptr && !is_among(element.tag, {"float_array", "matrix", "translate", "rotate", "scale"})) return;
    if ((unit != nullptr ? *unit : element.text).find(',') == std::string::npos) return;
    throw InputError("line " + std::to_string(element.line) + ": <" + element.tag + "> has a comma" + kCommaAdvice);
  }

  std::map<std::string, const XmlElement*> parts_;
  std::size_t placed_ = 0;
};
}  // namespace

void check_triangle_count(std::uint64_t count) {
  if (count <= kMostTriangles) return;
  throw InputError("the mesh has more than " + std::to_string(kMostTriangles) +
                   " triangles, the most that clearway reads; simplify it");
}

std::size_t check_stl(std::string& bytes) {
  constexpr std::size_t kHeader = 80;
  constexpr std::size_t kCount = 4;
  constexpr std::size_t kTriangle = 50;
  const bool has_count = bytes.size() >= kHeader + kCount;
  const std::uint64_t triangles = has_count ? unsigned_of(std::string_view(bytes).substr(kHeader, kCount), false) : 0;
  const std::uint64_t size = kHeader + kCount + kTriangle * triangles;
  if (bytes.size() == size && triangles > 0) {
    check_triangle_count(triangles);
    return triangles;
  }
  if (const std::string text = text_or_nothing(bytes); begins_as_stl(text)) return tidy_stl(text, bytes);
  if (triangles == 0) throw InputError("the STL file has no triangles");
  throw InputError("the STL file is damaged or cut short: its header promises " + std::to_string(triangles) +
                   " triangles, which take " + std::to_string(size) + " bytes, but it has " +
                   std::to_string(bytes.size()));
}

void check_ply(std::string& file) {
  const std::string_view front = std::string_view(file).substr(0, file.find("end_header"));
  const bool is_binary =
      front.find(" binary_") != std::string_view::npos && front.find("format ascii") == std::string_view::npos;
  if (!is_binary) file = tidy_ply(normalize_lines(std::move(file), ""));
  std::string_view bytes = file;
  const PlyHeader header = take_ply_header(bytes);
  for (const PlyElement& element : header.elements) {
    if (element.count > 0 && element.properties.empty()) {
      throw InputError("the PLY header has an element with no properties");
    }
    for (std::uint64_t row = 0; row < element.count; ++row) {
      if (header.format == PlyFormat::kText) {
        skip_text_row(element, bytes);
      } else {
        skip_binary_row(element, header.format == PlyFormat::kBigEndian, bytes);
      }
    }
  }
}

void check_collada(std::string& bytes) {
  bytes = normalize_lines(std::move(bytes), "");
  const XmlElement root = parse_xml(bytes, "");
  ColladaParts(root).place(root, 0);
}
}  // namespace clearway::detail
