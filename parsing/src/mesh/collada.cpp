// COLLADA files. assimp reads them, once what it would misread or hang on has been refused.
#include <algorithm>
#include <map>

#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/mesh/assimp_scene.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/records.hpp"
#include "parsing/src/xml.hpp"

namespace clearway::detail {
namespace {
bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// assimp takes a comma for a decimal point in some places, and for the end of a number in others.
void refuse_commas(const XmlElement& element) {
  const std::string* unit = element.tag == "unit" ? find_attribute(element, "meter") : nullptr;
  if (unit == nullptr && !is_among(element.tag, {"float_array", "matrix", "translate", "rotate", "scale"})) return;
  if ((unit != nullptr ? *unit : element.text).find(',') == std::string::npos) return;
  refuse(element, "<" + element.tag +
                      "> has a comma, which is ambiguous; write decimals with a point, or export the mesh again under "
                      "an English locale");
}

/// Refuses what assimp would leave out of a part, or put in the wrong place.
void require_supported(const XmlElement& element) {
  static const std::map<std::string_view, const char*> kUnsupported{{"trifans", "a triangle fan"},
                                                                    {"ph", "a polygon with holes"},
                                                                    {"convex_mesh", "a convex hull"},
                                                                    {"brep", "a boundary representation"},
                                                                    {"skew", "a skew transform"},
                                                                    {"lookat", "a camera's transform"},
                                                                    {"instance_controller", "a skin or a morph"}};
  if (const auto found = kUnsupported.find(element.tag); found != kUnsupported.end()) {
    refuse(element,
           "<" + element.tag + ">, " + found->second +
               ", is not supported; export the mesh as plain triangles, with its transforms and modifiers applied");
  }
}

/// assimp trusts a count over the lists that follow it: it drops faces if that is too low, and aborts if it is too
/// high.
void require_counted_lists(const XmlElement& primitives) {
  // Some exporters write -1 for a missing texture coordinate, which is harmless.
  const auto inputs = std::ranges::count(primitives.children, "input", &XmlElement::tag);
  double lists = 0;
  for (const XmlElement& child : primitives.children) {
    if (child.tag == "ph") require_supported(child);
    if (child.tag != "p" || child.text.find_first_not_of(" \t\n") == std::string::npos) continue;
    if (child.text.find('-') != std::string::npos && inputs == 1)
      refuse(child, "the file is damaged: a vertex has a negative number");
    ++lists;
  }
  const double count = required_number(primitives, "count");
  if (primitives.tag == "polygons" ? lists == count : (lists > 0) == (count > 0)) return;
  refuse(primitives, "the file is damaged: <" + primitives.tag + "> does not hold as many faces as its count says");
}

/// assimp turns about an axis as it is given, which stretches the part unless its length is 1.
void require_unit_axis(const XmlElement& rotate) {
  constexpr double kRounding = 1e-3;  // Lets 0.707 stand for the square root of a half.
  const std::vector<double> turn = parse_numbers(rotate.text).value_or(std::vector<double>());
  if (turn.size() != 4 || turn[3] == 0 || std::abs(std::hypot(turn[0], turn[1], turn[2]) - 1) <= kRounding) return;
  refuse(rotate, "the axis of <rotate> must have a length of 1");
}

/// Metres for a unit, if the element's own <asset> says.
std::optional<double> unit_of(const XmlElement& element) {
  const XmlElement* asset = find_child(element, "asset");
  const XmlElement* unit = asset == nullptr ? nullptr : find_child(*asset, "unit");
  if (unit == nullptr) return std::nullopt;
  refuse_commas(*unit);
  return find_number(*unit, "meter");
}

bool holds_geometry(const XmlElement& element) {
  return is_among(element.tag, {"instance_geometry", "instance_node"}) ||
         std::ranges::any_of(element.children, holds_geometry);
}

/// The parts of a COLLADA file by "#id". assimp copies a node for each place, and follows a loop for ever.
class ColladaParts {
 public:
  explicit ColladaParts(const XmlElement& root) {
    const double unit = unit_of(root).value_or(1);
    std::uint64_t faces = 0;
    std::vector<const XmlElement*> queue{&root};
    for (std::size_t i = 0; i < queue.size(); ++i) {
      const XmlElement& element = *queue[i];
      name(element);
      refuse_commas(element);
      // Cameras and lights may be placed in any way.
      if (!is_among(element.tag, {"skew", "lookat"})) require_supported(element);
      if (element.tag == "node" && holds_geometry(element)) std::ranges::for_each(element.children, require_supported);
      if (is_among(element.tag, {"triangles", "polylist", "polygons", "tristrips"})) require_counted_lists(element);
      if (element.tag == "rotate") require_unit_axis(element);
      if (is_among(element.tag, {"geometry", "node", "visual_scene"}) && unit_of(element).value_or(unit) != unit) {
        refuse(element,
               "<" + element.tag + "> has a unit of its own, which is not supported; export the file in one unit");
      }
      const std::string* count = find_attribute(element, "count");
      if (count != nullptr && is_among(element.tag, {"triangles", "polylist", "polygons"})) {
        faces += static_cast<std::uint64_t>(std::clamp(parse_number(*count).value_or(0), 0.0, 1e12));
        require_few_triangles(faces, *root.file);
      }
      // Neither holds anything that is drawn.
      if (is_among(element.tag, {"extra", "library_physics_models"})) continue;
      for (const XmlElement& child : element.children) queue.push_back(&child);
    }
  }

  void place(const XmlElement& element, std::size_t depth) {
    if (depth > kMaxDepth) refuse(element, "this places a node within itself, or nests nodes too deeply");
    if (++placed_ > kMaxXmlElements) {
      refuse(element, "with every copy of its nodes, the file has more than " + std::to_string(kMaxXmlElements) +
                          " elements, the most that clearway reads");
    }
    const std::string* url = find_attribute(element, "url");
    if (url != nullptr && is_among(element.tag, {"instance_geometry", "instance_node"})) {
      const auto part = parts_.find(*url);
      if (part == parts_.end())
        refuse(element,
               "this places " + quote(*url) + ", which is not in the file; export the whole model as one file");
      if (element.tag == "instance_node") place(*part->second, depth + 1);
    }
    for (const XmlElement& child : element.children) place(child, depth + 1);
  }

 private:
  static constexpr std::size_t kMaxDepth = 180;  // More takes more of the stack, here and in assimp.

  void name(const XmlElement& element) {
    for (const auto& [key, value] : element.attributes) {
      if (key == "id" && is_among(element.tag, {"node", "geometry"})) {
        const auto [part, added] = parts_.try_emplace("#" + value, &element);
        if (element.tag == "node") part->second = &element;  // An id comes before a name.
      }
      if (key == "name" && element.tag == "node") parts_.try_emplace("#" + value, &element);
    }
  }

  std::map<std::string, const XmlElement*> parts_;
  std::size_t placed_ = 0;
};
}  // namespace

void read_collada(std::string bytes, TriangleSoup& soup) {
  bytes = normalize_lines(std::move(bytes), soup.file);
  {
    const XmlElement root = parse_xml(bytes, soup.file);
    ColladaParts(root).place(root, 0);
    if (const double unit = unit_of(root).value_or(1); std::abs(unit - 1) > 1e-6) {
      soup.assumption = "its unit of " + number(unit) + " m is applied, as in RViz; MoveIt would ignore it";
    }
  }
  read_with_assimp(bytes, SceneFormat::kCollada, soup);
}
}  // namespace clearway::detail
