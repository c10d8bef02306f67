// The vertices of a PLY file. Every other element is read through too, so that a file that is cut short is noticed.
#include <algorithm>
#include <array>

#include "parsing/src/cloud/cloud_file.hpp"

namespace clearway::detail {
namespace {
struct Property {
  BinaryType type;
  std::optional<BinaryType> length;  ///< For a list.
  int axis;                          ///< Of a vertex's coordinate, or -1.
};

struct Element {
  std::string_view name;
  std::uint64_t count;
  std::vector<Property> properties{};

  [[nodiscard]] bool is_vertex() const { return name == "vertex"; }
};

struct Header {
  std::string_view format;
  std::vector<Element> elements;
};

BinaryType read_type(const CloudLines& lines, std::size_t index) {
  struct Known {
    std::string_view name;
    std::string_view alias;
    BinaryType type;
  };
  static constexpr std::array<Known, 10> kTypes{{{"char", "int8", {'I', 1}},
                                                 {"uchar", "uint8", {'U', 1}},
                                                 {"short", "int16", {'I', 2}},
                                                 {"ushort", "uint16", {'U', 2}},
                                                 {"int", "int32", {'I', 4}},
                                                 {"uint", "uint32", {'U', 4}},
                                                 {"int64", "int64", {'I', 8}},
                                                 {"uint64", "uint64", {'U', 8}},
                                                 {"float", "float32", {'F', 4}},
                                                 {"double", "float64", {'F', 8}}}};
  const std::string_view word = lines.word(index);
  for (const Known& known : kTypes) {
    if (word == known.name || word == known.alias) return known.type;
  }
  lines.refuse(show_word(word) + " is not a type of PLY");
}

Property read_property(const CloudLines& lines, const Element& element) {
  if (lines.word(1) == "list") {
    const BinaryType length = read_type(lines, 2);
    if (length.kind == 'F') lines.refuse("the length of a list must have a type of whole numbers");
    return {read_type(lines, 3), length, -1};
  }
  const std::string name = lower_case(lines.word(2));
  const bool is_axis = element.is_vertex() && (name == "x" || name == "y" || name == "z");
  return {read_type(lines, 1), std::nullopt, is_axis ? name[0] - 'x' : -1};
}

Header read_header(CloudLines& lines, const CloudFile& cloud) {
  Header header;
  while (lines.next()) {
    const std::string_view key = lines.word(0);
    if (key == "end_header") return header;
    if (key == "format") {
      header.format = lines.word(1);
    } else if (key == "element") {
      header.elements.push_back({lines.word(1), lines.count(2)});
    } else if (key == "property" && !header.elements.empty()) {
      header.elements.back().properties.push_back(read_property(lines, header.elements.back()));
    } else if (key != "ply" && key != "comment" && key != "obj_info") {
      lines.refuse(show_word(key) + " has no place here in a PLY header");
    }
  }
  cloud.refuse("the file is cut short: its header has no 'end_header'");
}

void check_header(const Header& header, CloudFile& cloud) {
  if (header.format != "ascii" && header.format != "binary_little_endian" && header.format != "binary_big_endian") {
    cloud.refuse("the header's 'format' must be ascii, binary_little_endian or binary_big_endian");
  }
  if (std::ranges::none_of(header.elements, &Element::is_vertex)) cloud.refuse("the header has no 'element vertex'");
  for (const Element& element : header.elements) {
    if (element.name == "face" && element.count > 0) {
      cloud.warn("only the vertices are read, and its faces are no obstacle; to keep them, give the file as a 'mesh'");
    }
    if (!element.is_vertex()) continue;
    cloud.require_room(element.count);
    for (int axis = 0; axis < 3; ++axis) {
      if (std::ranges::count(element.properties, axis, &Property::axis) == 1) continue;
      cloud.refuse(std::string("a vertex must have exactly one property '") + "xyz"[axis] + "'");
    }
  }
}

[[noreturn]] void refuse_as_short(const Element& element, std::uint64_t done, const CloudFile& cloud) {
  cloud.refuse("the file is cut short: it holds " + std::to_string(done) + " of the " + std::to_string(element.count) +
               " " + show_word(element.name) + " elements that its header counts");
}

void read_text(const Element& element, CloudLines& lines, CloudFile& cloud) {
  for (std::uint64_t i = 0; i < element.count; ++i) {
    if (!lines.next()) refuse_as_short(element, i, cloud);
    Eigen::Vector3d point = Eigen::Vector3d::Zero();
    std::size_t words = 0;
    for (const Property& property : element.properties) {
      if (property.axis >= 0) point[property.axis] = lines.coordinate(lines.word(words));
      words += 1 + (property.length ? lines.count(words) : 0);
    }
    if (words != lines.words().size()) {
      lines.refuse("the line has " + std::to_string(lines.words().size()) + " values, but the header calls for " +
                   std::to_string(words));
    }
    if (element.is_vertex()) cloud.add(point);
  }
}

void read_binary(const Element& element, bool big_endian, std::string_view& data, CloudFile& cloud) {
  for (std::uint64_t i = 0; i < element.count; ++i) {
    const auto take = [&](double size) {
      if (size < 0) cloud.refuse("the file is damaged: a list has a negative length");
      if (size > static_cast<double>(data.size())) refuse_as_short(element, i, cloud);
      const char* bytes = data.data();
      data.remove_prefix(static_cast<std::size_t>(size));
      return bytes;
    };
    Eigen::Vector3d point = Eigen::Vector3d::Zero();
    for (const auto& [type, length, axis] : element.properties) {
      const double items = length ? length->read(take(static_cast<double>(length->size)), big_endian) : 1;
      const char* bytes = take(items * static_cast<double>(type.size));
      if (axis >= 0) point[axis] = type.read(bytes, big_endian);
    }
    if (element.is_vertex()) cloud.add(point);
  }
}
}  // namespace

void read_ply(std::string_view bytes, CloudFile& cloud) {
  CloudLines lines(bytes, cloud);
  const Header header = read_header(lines, cloud);
  check_header(header, cloud);
  const bool text = header.format == "ascii";
  std::string_view data = lines.rest();
  for (const Element& element : header.elements) {
    if (element.properties.empty()) continue;
    if (text) {
      read_text(element, lines, cloud);
    } else {
      read_binary(element, header.format == "binary_big_endian", data, cloud);
    }
  }
  if (text ? lines.next() : !is_padding(data)) cloud.refuse("the file holds more data than its header counts");
}
}  // namespace clearway::detail
