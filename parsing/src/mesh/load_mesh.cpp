#include "clearway/parsing/load_mesh.hpp"

#include <map>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "clearway/parsing/internal/units.hpp"
#include "parsing/src/mesh/triangle_soup.hpp"
#include "parsing/src/words.hpp"

namespace clearway {
namespace {
using detail::TriangleSoup;

/// Metres that reading may move a vertex. More lets in files that lie farther from their origin.
constexpr double kMaxRounding = 2e-4;

TriangleSoup read_soup(const std::filesystem::path& file, const Eigen::Vector3d& scale, bool with_colours) {
  TriangleSoup soup{.file = file.string()};
  std::string bytes = detail::read_file(file);
  if (!scale.allFinite() || (scale.array() == 0).any()) soup.refuse("a mesh's scale must be finite and not zero");
  if (bytes.empty()) soup.refuse("the file is empty");
  if (bytes.starts_with("version https://git-lfs"))
    soup.refuse("the file is a Git LFS pointer, not a mesh; run 'git lfs pull'");
  const std::string extension = detail::lower_case(file.extension().string());
  if (extension == ".stl") {
    read_stl(std::move(bytes), soup);
  } else if (extension == ".obj") {
    read_obj(std::move(bytes), with_colours, soup);
  } else if (extension == ".ply") {
    read_ply_mesh(std::move(bytes), soup);
  } else if (extension == ".dae") {
    read_collada(std::move(bytes), soup);
  } else if (extension == ".gltf" || extension == ".glb") {
    read_gltf(std::move(bytes), soup);
  } else {
    soup.refuse("a mesh file must end in .stl, .obj, .dae, .ply, .gltf or .glb; convert it to one of those");
  }
  if (soup.triangles.empty()) soup.refuse("the mesh has no triangles");
  for (Eigen::Vector3d& vertex : soup.vertices) vertex.array() *= scale.array();
  if (scale.prod() < 0) {  // A mirror image, whose outside is kept out.
    for (Mesh::Triangle& triangle : soup.triangles) std::swap(triangle[1], triangle[2]);
  }
  return soup;
}

Mesh make_mesh(const TriangleSoup& soup, std::vector<Mesh::Triangle> triangles) {
  try {
    return {soup.vertices, std::move(triangles)};
  } catch (const InputError& error) {
    soup.refuse(error.what());
  }
}
}  // namespace

Mesh load_mesh(const std::filesystem::path& file, const Eigen::Vector3d& scale, std::vector<std::string>* warnings) {
  TriangleSoup soup = read_soup(file, scale, false);
  Mesh mesh = make_mesh(soup, std::move(soup.triangles));
  const Eigen::AlignedBox3d bounds = detail::bounds_of(mesh);
  if (soup.single_precision) detail::require_unrounded(bounds, soup.file);
  if (const double moved = soup.rounding.cwiseProduct(scale.cwiseAbs()).maxCoeff(); moved > kMaxRounding) {
    soup.refuse("it lies so far from its origin that reading it in single precision would move it by up to " +
                detail::millimetres(moved) +
                "; export it about a nearby origin and give it a pose, or as OBJ. If it is in millimetres, give it a "
                "scale of 0.001");
  }
  if (warnings == nullptr) return mesh;
  if (!soup.assumption.empty()) warnings->push_back(soup.file + ": " + soup.assumption);
  if (const std::string doubt = detail::doubt_of_units(bounds); !doubt.empty() && scale.cwiseAbs().isOnes()) {
    warnings->push_back(soup.file + ": the mesh " + doubt + "; if so, give it a scale of 0.001");
  }
  return mesh;
}

std::vector<detail::ColouredMesh> detail::load_coloured_meshes(const std::filesystem::path& file,
                                                               const Eigen::Vector3d& scale) {
  TriangleSoup soup = read_soup(file, scale, true);
  soup.paint(std::nullopt);  // Marks the end of the last colour.
  std::map<std::optional<Rgb>, TriangleSoup> parts;
  for (std::size_t i = 0; i + 1 < soup.paints.size(); ++i) {
    for (std::size_t k = soup.paints[i].first; k < soup.paints[i + 1].first; ++k) {
      TriangleSoup& part = parts[soup.paints[i].colour];
      const auto first = static_cast<std::uint32_t>(part.vertices.size());
      for (const std::uint32_t corner : soup.triangles[k]) part.vertices.push_back(soup.vertices[corner]);
      part.triangles.push_back({first, first + 1, first + 2});
    }
  }
  std::vector<ColouredMesh> meshes;
  for (auto& [colour, part] : parts) {
    part.file = soup.file;
    meshes.push_back({make_mesh(part, std::move(part.triangles)), colour});
  }
  return meshes;
}
}  // namespace clearway
