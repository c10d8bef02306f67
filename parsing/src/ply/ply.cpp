#include "parsing/src/ply/ply.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "clearway/core/error.hpp"
#include "parsing/src/records.hpp"

namespace clearway::detail {
namespace {
struct Property {
  BinaryType type;
  std::optional<BinaryType> length{};  ///< For a list.
  int axis = -1;                       ///< Of a vertex's coordinate.
  bool is_corners = false;             ///< It lists the vertices of a face or of triangle strips.
};

struct Element {
  std::string_view name;
  std::uint64_t count;
  std::vector<Property> properties{};

  [[nodiscard]] bool is_vertex() const { return name == "vertex"; }
  [[nodiscard]] bool is_surface() const { return name == "face" || name == "tristrips"; }
};

BinaryType read_type(const LineReader& lines, std::size_t index) {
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

Property read_property(const LineReader& lines, const Element& element) {
  if (lines.word(1) == "list") {
    const BinaryType length = read_type(lines, 2);
    if (length.kind == 'F') lines.refuse("the length of a list must have a type of whole numbers");
    const bool is_corners =
        element.is_surface() && (lines.word(4) == "vertex_indices" || lines.word(4) == "vertex_index");
    return {.type = read_type(lines, 3), .length = length, .is_corners = is_corners};
  }
  const std::string name = lower_case(lines.word(2));
  const bool is_axis = element.is_vertex() && (name == "x" || name == "y" || name == "z");
  return {.type = read_type(lines, 1), .axis = is_axis ? name[0] - 'x' : -1};
}

class PlyReader {
 public:
  PlyReader(std::string_view bytes, const std::string& file, PlyUse use)
      : file_(file), use_(use), lines_(bytes, file, use == PlyUse::kCloud ? kLongestCloudLine : kMaxFileBytes) {}

  PlyData read() && {
    read_header();
    const bool text = format_ == "ascii";
    if (!text && format_ != "binary_little_endian" && format_ != "binary_big_endian") {
      refuse("the header's 'format' must be ascii, binary_little_endian or binary_big_endian");
    }
    for (const Element& element : elements_) check(element);
    if (std::ranges::count_if(elements_, &Element::is_vertex) != 1) refuse("the header must have one 'element vertex'");
    binary_ = lines_.rest();
    for (const Element& element : elements_) {
      if (element.properties.empty()) continue;
      std::vector<double>& corners = element.name == "face" ? data_.faces : data_.strips;
      for (std::uint64_t row = 0; row < element.count; ++row) {
        const Eigen::Vector3d point = text ? read_text(element, row, corners) : read_binary(element, row, corners);
        if (element.is_vertex()) data_.vertices.push_back(point);
      }
    }
    if (text ? lines_.next() : !is_padding(binary_)) refuse("the file holds more data than its header counts");
    return std::move(data_);
  }

 private:
  void read_header() {
    if (!lines_.next() || lower_case(lines_.word(0)) != "ply") refuse("the file does not begin with 'ply'");
    while (lines_.next()) {
      const std::string_view key = lines_.word(0);
      if (key == "end_header") return;
      if (key == "format") {
        format_ = lines_.word(1);
      } else if (key == "element") {
        elements_.push_back({lines_.word(1), lines_.count(2)});
      } else if (key == "property" && !elements_.empty()) {
        elements_.back().properties.push_back(read_property(lines_, elements_.back()));
      } else if (key != "comment" && key != "obj_info" && (key == "property" || !elements_.empty())) {
        // Before the first element, some exporters sign their name with no 'comment'.
        lines_.refuse(show_word(key) + " has no place here in a PLY header" + non_ascii_hint(key));
      }
    }
    refuse("the file is cut short: its header has no 'end_header'");
  }

  void check(const Element& element) {
    if (element.is_surface() && element.count > 0) {
      data_.has_faces = true;
      if (use_ == PlyUse::kCloud) return;
      require_few_triangles(element.count, file_);
      if (std::ranges::count_if(element.properties, &Property::is_corners) != 1) {
        refuse("the element " + show_word(element.name) + " must have exactly one list 'vertex_indices'");
      }
    }
    if (!element.is_vertex()) return;
    if (const std::size_t most = use_ == PlyUse::kCloud ? kMaxCloudPoints : 3 * kMaxTriangles; element.count > most) {
      refuse("the file has more than the limit of " + std::to_string(most) + " points; crop it or thin it out");
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (std::ranges::count(element.properties, axis, &Property::axis) != 1) {
        refuse(std::string("a vertex must have exactly one property '") + "xyz"[axis] + "'");
      }
      const BinaryType& type = std::ranges::find(element.properties, axis, &Property::axis)->type;
      if (format_ != "ascii" && type.is_single()) data_.single_precision = true;
    }
  }

  [[nodiscard]] bool keeps(const Property& property) const { return property.is_corners && use_ == PlyUse::kMesh; }

  /// These two read a row, and return it as a point if it is a vertex.
  Eigen::Vector3d read_text(const Element& element, std::uint64_t row, std::vector<double>& corners) {
    if (!lines_.next()) refuse_as_short(element, row);
    Eigen::Vector3d point = Eigen::Vector3d::Zero();
    std::size_t words = 0;
    for (const Property& property : element.properties) {
      if (property.axis >= 0) point[property.axis] = lines_.coordinate(lines_.word(words));
      const std::uint64_t items = property.length ? lines_.count(words) : 0;
      if (keeps(property)) {
        corners.push_back(static_cast<double>(items));
        for (std::size_t i = 1; i <= items; ++i) corners.push_back(lines_.finite(lines_.word(words + i)));
      }
      words += 1 + items;
    }
    if (words != lines_.words().size()) {
      lines_.refuse("the line has " + std::to_string(lines_.words().size()) + " values, but the header calls for " +
                    std::to_string(words));
    }
    return point;
  }

  Eigen::Vector3d read_binary(const Element& element, std::uint64_t row, std::vector<double>& corners) {
    const bool big_endian = format_ == "binary_big_endian";
    const auto take = [&](double size) {
      if (size < 0) refuse("the file is damaged: a list has a negative length");
      if (size > static_cast<double>(binary_.size())) refuse_as_short(element, row);
      const char* bytes = binary_.data();
      binary_.remove_prefix(static_cast<std::size_t>(size));
      return bytes;
    };
    Eigen::Vector3d point = Eigen::Vector3d::Zero();
    for (const Property& property : element.properties) {
      const auto& length = property.length;
      const double items = length ? length->read(take(static_cast<double>(length->size)), big_endian) : 1;
      const char* bytes = take(items * static_cast<double>(property.type.size));
      if (property.axis >= 0) point[property.axis] = property.type.read(bytes, big_endian);
      if (!keeps(property)) continue;
      corners.push_back(items);
      for (; bytes != binary_.data(); bytes += property.type.size)
        corners.push_back(property.type.read(bytes, big_endian));
    }
    return point;
  }

  [[noreturn]] void refuse(const std::string& problem) const { throw InputError(file_, problem); }
  [[noreturn]] void refuse_as_short(const Element& element, std::uint64_t done) const {
    refuse("the file is cut short: it holds " + std::to_string(done) + " of the " + std::to_string(element.count) +
           " " + show_word(element.name) + " elements that its header counts");
  }

  const std::string& file_;
  PlyUse use_;
  LineReader lines_;
  std::string_view binary_;  // What is left of a binary body.
  std::string_view format_;
  std::vector<Element> elements_;
  PlyData data_;
};
}  // namespace

PlyData read_ply(std::string_view bytes, const std::string& file, PlyUse use) {
  return PlyReader(bytes, file, use).read();
}
}  // namespace clearway::detail
