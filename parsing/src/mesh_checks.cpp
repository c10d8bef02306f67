#include "parsing/src/mesh_checks.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <set>
#include <string>
#include <vector>

#include "clearway/core/error.hpp"
#include "core/src/text.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/xml.hpp"

namespace clearway::detail {
namespace {
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::uint64_t unsigned_of(std::string_view bytes, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8U | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

std::size_t check_ascii_stl(std::string_view text) {
  std::size_t vertices = 0;
  std::string_view last;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    const std::string_view word = take_word(line);
    if (word == "vertex") ++vertices;
    if (!word.empty()) last = word;
  }
  if (!last.starts_with("endsolid")) throw InputError("the STL file is cut short: its last line is not 'endsolid'");
  return (vertices + 2) / 3;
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
      take_word(line);
      header.elements.push_back({.count = count_of(take_word(line))});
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
}  // namespace

std::size_t check_stl(std::string_view bytes) {
  constexpr std::size_t kHeader = 80;
  constexpr std::size_t kCount = 4;
  constexpr std::size_t kTriangle = 50;
  const bool has_count = bytes.size() >= kHeader + kCount;
  const std::uint64_t triangles = has_count ? unsigned_of(bytes.substr(kHeader, kCount), false) : 0;
  const std::uint64_t size = kHeader + kCount + kTriangle * triangles;
  if (bytes.size() == size && triangles > 0) return triangles;
  // A binary file may begin with "solid" too, but the count of its triangles holds a zero byte.
  std::string_view text = bytes;
  if (take_word(text).starts_with("solid") && bytes.find('\0') == std::string_view::npos) return check_ascii_stl(bytes);
  if (bytes.starts_with("version https://git-lfs")) {
    throw InputError("the file is a Git LFS pointer, not a mesh; run 'git lfs pull'");
  }
  if (triangles == 0) throw InputError("the STL file has no triangles");
  throw InputError("the STL file is damaged or cut short: its header promises " + std::to_string(triangles) +
                   " triangles, which take " + std::to_string(size) + " bytes, but it has " +
                   std::to_string(bytes.size()));
}

void check_ply(std::string_view bytes) {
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

void check_collada(std::string_view bytes) {
  XmlElement root;
  try {
    root = parse_xml(bytes, "");
  } catch (const InputError&) {
    return;  // Whether it is XML at all is for assimp to say, which takes more encodings.
  }
  std::set<std::string> parts;
  std::vector<const XmlElement*> instances;
  std::vector<const XmlElement*> queue{&root};
  for (std::size_t i = 0; i < queue.size(); ++i) {
    const XmlElement& element = *queue[i];
    const std::string& tag = element.tag;
    if (tag == "instance_geometry" || tag == "instance_controller" || tag == "instance_node") {
      instances.push_back(&element);
    }
    for (const auto& [key, value] : element.attributes) {
      const bool names_part =
          tag == "node" ? key == "id" || key == "name" : key == "id" && (tag == "geometry" || tag == "controller");
      if (names_part) parts.insert("#" + value);
    }
    for (const XmlElement& child : element.children) queue.push_back(&child);
  }
  for (const XmlElement* instance : instances) {
    const std::string* url = find_attribute(*instance, "url");
    if (url != nullptr && !parts.contains(*url)) {
      throw InputError("line " + std::to_string(instance->line) + " places " + quote(*url) +
                       ", which is not in the file; export the whole model as one file");
    }
  }
}
}  // namespace clearway::detail
