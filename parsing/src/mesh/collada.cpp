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

bool holds_geometry(const XmlElement& element) {
  return is_among(element.tag, {"instance_geometry", "instance_node"}) ||
         std::ranges::any_of(element.children, holds_geometry);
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
      // Cameras and lights may be placed in any way.
      if (!is_among(element.tag, {"skew", "lookat"})) require_supported(element);
      if (element.tag == "node" && holds_geometry(element)) std::ranges::for_each(element.children, require_supported);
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
    if (++placed_ > kMostXmlElements) {
      refuse(element, "with every copy of its nodes, the file has more than " + std::to_string(kMostXmlElements) +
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

/// Metres for a unit of the file.
double unit_of(const XmlElement& root) {
  const XmlElement* asset = find_child(root, "asset");
  const XmlElement* unit = asset == nullptr ? nullptr : find_child(*asset, "unit");
  return unit == nullptr ? 1 : find_number(*unit, "meter").value_or(1);
}
}  // namespace

void read_collada(std::string bytes, TriangleSoup& soup) {
  bytes = normalize_lines(std::move(bytes), soup.file);
  {
    const XmlElement root = parse_xml(bytes, soup.file);
    ColladaParts(root).place(root, 0);
    if (const double unit = unit_of(root); std::abs(unit - 1) > 1e-6) {
      soup.assumption = "its unit of " + number(unit) + " m is applied, as in RViz; MoveIt would ignore it";
    }
  }
  read_with_assimp(bytes, SceneFormat::kCollada, soup);
}
}  // namespace clearway::detail
