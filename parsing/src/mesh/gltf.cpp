// glTF and GLB files. assimp reads them, once what it would misread has been refused.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/mesh/assimp_scene.hpp"
#include "parsing/src/records.hpp"

namespace clearway::detail {
namespace {
using Json = nlohmann::json;

/// A member that may be left out, and is then an empty list.
const Json& member(const Json& object, const char* key) {
  static const Json kNone = Json::array();
  return object.contains(key) ? object[key] : kNone;
}

[[noreturn]] void refuse_feature(const std::string& feature, const TriangleSoup& soup) {
  soup.refuse("it uses " + feature +
              ", which is not supported; export it as plain triangles, with no compression but Draco, and with its "
              "instances, skins and shape keys applied");
}

void require_known_extensions(const Json& document, const TriangleSoup& soup) {
  // All but the first change only how a surface looks.
  constexpr std::array kKnown{"KHR_draco_mesh_compression",
                              "KHR_materials_",
                              "KHR_texture_",
                              "EXT_texture_",
                              "MSFT_texture_",
                              "KHR_lights_",
                              "EXT_lights_"};
  if (member(document, "extensions").contains("CESIUM_RTC")) refuse_feature("the extension 'CESIUM_RTC'", soup);
  for (const Json& required : member(document, "extensionsRequired")) {
    const auto name = required.get<std::string>();
    if (std::ranges::none_of(kKnown, [&](const char* known) { return name.starts_with(known); }))
      refuse_feature("the extension " + quote(name), soup);
  }
}

/// assimp passes over a part of a transform that is malformed.
void require_whole_transform(const Json& node, const TriangleSoup& soup) {
  for (const auto& [key, size] : {std::pair{"translation", 3U}, {"rotation", 4U}, {"scale", 3U}, {"matrix", 16U}}) {
    if (node.contains(key) && node[key].get<std::vector<double>>().size() != size) {
      soup.refuse("the file is damaged: a node's " + quote(key) + " must have " + std::to_string(size) + " numbers");
    }
  }
}

std::uint64_t count_triangles(const Json& document, const Json& primitive, const TriangleSoup& soup) {
  constexpr int kTriangles = 4;  // The modes below it are points and lines; those above, strips and fans.
  constexpr int kFloat = 5126;
  const int mode = primitive.value("mode", kTriangles);
  if (mode < kTriangles) return 0;
  const auto accessor = [&](const Json& index) -> const Json& {
    return document.at("accessors").at(index.get<std::size_t>());
  };
  const Json& positions = accessor(primitive.at("attributes").at("POSITION"));
  if (positions.at("componentType") != kFloat)
    refuse_feature("whole numbers for positions (KHR_mesh_quantization)", soup);
  const auto corners =
      (primitive.contains("indices") ? accessor(primitive["indices"]) : positions).at("count").get<std::uint64_t>();
  require_few_triangles(std::max(corners, positions.at("count").get<std::uint64_t>()) / 3, soup.file);
  if (mode == kTriangles && corners % 3 != 0)
    soup.refuse("the file is damaged: the corners of its triangles do not come in threes");
  return mode == kTriangles ? corners / 3 : std::max<std::uint64_t>(corners, 2) - 2;
}

/// The triangles that the file's scene places.
std::uint64_t count_triangles(const Json& document, const TriangleSoup& soup) {
  if (!document.contains("scene") && member(document, "scenes").size() > 1)
    soup.refuse("it has several scenes, and no 'scene' that says which to use");
  const Json& scene = document.at("scenes").at(document.value("scene", std::size_t{0}));
  auto pending = member(scene, "nodes").get<std::vector<std::size_t>>();
  std::uint64_t triangles = 0;
  for (std::size_t placed = 1; !pending.empty(); ++placed) {
    if (placed > document.at("nodes").size())
      soup.refuse("the file is damaged: a node is within itself, or has two parents");
    const Json& node = document.at("nodes").at(pending.back());
    pending.pop_back();
    for (const Json& child : member(node, "children")) pending.push_back(child.get<std::size_t>());
    require_whole_transform(node, soup);
    if (!node.contains("mesh")) continue;
    const Json& mesh = document.at("meshes").at(node["mesh"].get<std::size_t>());
    if (member(node, "extensions").contains("EXT_mesh_gpu_instancing"))
      refuse_feature("the extension 'EXT_mesh_gpu_instancing'", soup);
    if (node.contains("skin")) refuse_feature("a skin", soup);
    for (const Json& weight : member(node.contains("weights") ? node : mesh, "weights")) {
      if (weight != 0) refuse_feature("morph targets with weights", soup);
    }
    for (const Json& primitive : mesh.at("primitives"))
      require_few_triangles(triangles += count_triangles(document, primitive, soup), soup.file);
  }
  return triangles;
}

/// A GLB file's first chunk.
std::string_view json_chunk(std::string_view bytes) {
  constexpr std::size_t kLengthAt = 12;
  constexpr std::size_t kTextAt = 20;
  if (bytes.size() < kTextAt) return {};
  return bytes.substr(kTextAt, static_cast<std::size_t>(BinaryType{'U', 4}.read(&bytes[kLengthAt])));
}
}  // namespace

void read_gltf(std::string bytes, TriangleSoup& soup) {
  const bool binary = bytes.starts_with("glTF");
  if (!binary) bytes = normalize_lines(std::move(bytes), soup.file);
  std::uint64_t expected = 0;
  try {
    const Json document = Json::parse(binary ? json_chunk(bytes) : std::string_view(bytes));
    require_known_extensions(document, soup);
    expected = count_triangles(document, soup);
  } catch (const Json::exception& error) {
    soup.refuse(std::string("the file is damaged, or is not glTF 2.0 with a scene: ") + error.what());
  }
  read_with_assimp(bytes, SceneFormat::kGltf, soup);
  // assimp drops a face whose index is out of range, and says nothing.
  if (soup.triangles.size() < expected) {
    soup.refuse("the file is damaged: only " + std::to_string(soup.triangles.size()) + " of its " +
                std::to_string(expected) + " triangles can be read");
  }
  soup.assumption = "its axes are used as they are, though some viewers turn glTF from Y-up to Z-up";
}
}  // namespace clearway::detail
