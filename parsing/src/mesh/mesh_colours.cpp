#include "parsing/src/mesh/mesh_colours.hpp"

#include <assimp/scene.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "clearway/core/error.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/mesh/tidy_mesh.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/words.hpp"

namespace clearway::detail {
namespace {
using Palette = std::map<std::string, Rgb>;

void read_library(const std::filesystem::path& file, Palette& palette) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) return;
  std::string whole;
  try {
    whole = normalize_lines(read_file(file, kMostDocumentBytes), file.string());
  } catch (const InputError&) {
    return;  // The shape is still right.
  }
  std::string name;
  for (std::string_view text = whole; !text.empty();) {
    std::string_view words = take_line(text);
    const std::string_view keyword = take_word(words);
    if (keyword == "newmtl") name = join_words(words.substr(0, words.find('#')), '_');
    if (keyword != "Kd") continue;
    const std::optional<double> red = parse_number(take_word(words));
    const std::optional<double> green = parse_number(take_word(words));
    const std::optional<double> blue = parse_number(take_word(words));
    if (red) palette[name] = {*red, green.value_or(*red), blue.value_or(*red)};
  }
}

std::optional<Rgb> diffuse_colour(const aiMaterial& material) {
  aiColor4D colour;
  if (material.GetTextureCount(aiTextureType_DIFFUSE) > 0 ||
      material.GetName() == aiString(std::string(AI_DEFAULT_MATERIAL_NAME)) ||
      material.Get(AI_MATKEY_COLOR_DIFFUSE, colour) != aiReturn_SUCCESS) {
    return std::nullopt;
  }
  return Rgb{colour.r, colour.g, colour.b};
}
}  // namespace

std::vector<std::optional<Rgb>> material_colours(const aiScene& scene, const std::string& format,
                                                 const std::vector<std::filesystem::path>& libraries) {
  Palette palette;
  for (const std::filesystem::path& library : libraries) read_library(library, palette);
  const bool is_gltf = format == "gltf" || format == "glb";
  std::vector<std::optional<Rgb>> colours(scene.mNumMaterials);
  for (std::size_t i = 0; i < colours.size(); ++i) {
    const aiMaterial& material = *scene.mMaterials[i];
    std::optional<Rgb>& colour = colours[i];
    if (const auto named = palette.find(material.GetName().C_Str()); named != palette.end()) colour = named->second;
    // To those of a glTF file, assimp adds a last one for meshes that have none.
    if (format == "dae" || (is_gltf && i + 1 < colours.size())) colour = diffuse_colour(material);
    if (!colour) continue;
    for (double& channel : *colour) {
      channel = channel > 0 ? std::min(channel, 1.0) : 0;
      if (is_gltf) channel = std::pow(channel, 1 / 2.2);  // Its colours are linear.
    }
  }
  return colours;
}
}  // namespace clearway::detail
