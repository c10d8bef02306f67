#include "clearway/parsing/load_mesh.hpp"

#include <assimp/DefaultIOSystem.h>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <assimp/Importer.hpp>
#include <map>
#include <span>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/mesh/mesh_checks.hpp"
#include "parsing/src/mesh/mesh_colours.hpp"
#include "parsing/src/mesh/tidy_mesh.hpp"
#include "parsing/src/words.hpp"

namespace clearway {
namespace {
/// The file's extension in lower case, without the dot.
std::string format_of(const std::filesystem::path& file) {
  std::string format = detail::lower_case(file.extension().string());
  format.erase(0, 1);
  for (const char* known : {"stl", "obj", "dae", "ply", "gltf", "glb"}) {
    if (format == known) return format;
  }
  throw InputError("a mesh file must end in .stl, .obj, .dae, .ply, .gltf or .glb; convert it to one of those");
}

bool is_gltf(const std::string& format) { return format == "gltf" || format == "glb"; }

/// Gives assimp a glTF file as we have read it, and of the files that it names only plain ones within the limit.
class GltfFiles : public Assimp::DefaultIOSystem {
 public:
  GltfFiles(std::string name, const std::string& bytes) : name_(std::move(name)), bytes_(bytes) {}

  bool Exists(const char* name) const override {
    std::error_code error;  // Anything but a plain file has no size.
    return name == name_ || std::filesystem::file_size(name, error) <= detail::kMostFileBytes;
  }

  Assimp::IOStream* Open(const char* name, const char* mode) override {
    if (name != name_) return Exists(name) ? DefaultIOSystem::Open(name, mode) : nullptr;
    return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(bytes_.data()), bytes_.size());
  }

 private:
  std::string name_;
  const std::string& bytes_;
};

const aiScene& read_scene(Assimp::Importer& importer, const std::filesystem::path& file, const std::string& format,
                          const std::string& bytes) {
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);  // Or a file with no mesh is given one.
  constexpr unsigned kSteps = aiProcess_ValidateDataStructure | aiProcess_Triangulate;
  // Only glTF keeps geometry in files beside its own.
  if (is_gltf(format)) importer.SetIOHandler(new GltfFiles(file.string(), bytes));  // The importer owns it.
  const aiScene* scene = is_gltf(format)
                             ? importer.ReadFile(file.string(), kSteps)
                             : importer.ReadFileFromMemory(bytes.data(), bytes.size(), kSteps, format.c_str());
  if (scene == nullptr || scene->mRootNode == nullptr) {
    const std::string cause = importer.GetErrorString();
    throw InputError("the mesh is damaged or has no triangles (" + cause + ")" +
                     (cause.ends_with("contains no faces") ? "; give a point cloud as 'points', not as a 'mesh'" : ""));
  }
  return *scene;
}

Eigen::Affine3d transform_of(const aiNode& node) {
  Eigen::Affine3d transform = Eigen::Affine3d::Identity();
  for (unsigned row = 0; row < 3; ++row) {
    for (unsigned column = 0; column < 4; ++column) transform(row, column) = node.mTransformation[row][column];
  }
  return transform;
}

struct Soup {
  std::vector<Eigen::Vector3d> vertices;
  std::vector<Mesh::Triangle> triangles;
};

void append(const aiMesh& mesh, const Eigen::Affine3d& transform, Soup& soup) {
  const auto first = static_cast<std::uint32_t>(soup.vertices.size());
  for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices)) {
    soup.vertices.emplace_back(transform * Eigen::Vector3d(vertex.x, vertex.y, vertex.z));
  }
  const bool mirrored = transform.linear().determinant() < 0;
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    if (face.mNumIndices != 3) continue;  // A point or a line.
    Mesh::Triangle triangle{first + face.mIndices[0], first + face.mIndices[1], first + face.mIndices[2]};
    if (mirrored) std::swap(triangle[1], triangle[2]);  // Keeps the outside out.
    soup.triangles.push_back(triangle);
  }
}

using PlacedMeshes = std::vector<std::pair<const aiMesh*, Eigen::Affine3d>>;

PlacedMeshes place_meshes(const aiScene& scene, const Eigen::Vector3d& scale) {
  PlacedMeshes placed;
  std::uint64_t faces = 0;
  std::vector<std::pair<const aiNode*, Eigen::Affine3d>> pending;
  pending.emplace_back(scene.mRootNode, Eigen::Affine3d(scale.asDiagonal()));
  while (!pending.empty()) {
    const aiNode& node = *pending.back().first;
    const Eigen::Affine3d transform = pending.back().second * transform_of(node);
    pending.pop_back();
    for (const unsigned mesh : std::span(node.mMeshes, node.mNumMeshes)) {
      placed.emplace_back(scene.mMeshes[mesh], transform);
      detail::check_triangle_count(faces += scene.mMeshes[mesh]->mNumFaces);
    }
    for (unsigned i = node.mNumChildren; i-- > 0;) pending.emplace_back(node.mChildren[i], transform);
  }
  return placed;
}

Soup flatten(const aiScene& scene, const Eigen::Vector3d& scale) {
  Soup soup;
  for (const auto& [mesh, transform] : place_meshes(scene, scale)) append(*mesh, transform, soup);
  return soup;
}

/// What other programs would do differently with this file, or nothing.
std::string assumption_of(const aiScene& scene, const std::string& format) {
  if (is_gltf(format)) return "its axes are used as they are, though some viewers turn glTF from Y-up to Z-up";
  const double unit = scene.mRootNode->mTransformation.a1;
  if (format != "dae" || std::abs(unit - 1) < 1e-6) return {};
  return "its unit of " + detail::number(unit) + " m is applied, as in RViz; MoveIt would ignore it";
}

/// Checks and reads a file, and returns what `use` makes of its scene, its format and the least count of triangles.
/// @param libraries  If given, it gets the names of an OBJ file's material files.
template <class Use>
auto with_scene(const std::filesystem::path& file, const Eigen::Vector3d& scale, std::vector<std::string>* libraries,
                const Use& use) {
  std::string bytes = detail::read_file(file);
  try {
    if (!scale.allFinite() || (scale.array() == 0).any())
      throw InputError("a mesh's scale must be finite and not zero");
    const std::string format = format_of(file);
    if (bytes.empty()) throw InputError("the file is empty");
    if (bytes.starts_with("version https://git-lfs")) {
      throw InputError("the file is a Git LFS pointer, not a mesh; run 'git lfs pull'");
    }
    const std::size_t promised = format == "stl" ? detail::check_stl(bytes) : 0;
    if (format == "ply") detail::check_ply(bytes);
    if (format == "dae") detail::check_collada(bytes);
    if (format == "obj") bytes = detail::tidy_obj(detail::normalize_lines(std::move(bytes), ""), libraries);
    if (format == "gltf" && !bytes.starts_with("glTF")) bytes = detail::normalize_lines(std::move(bytes), "");

    Assimp::Importer importer;
    return use(read_scene(importer, file, format, bytes), format, promised);
  } catch (const InputError& error) {
    throw InputError(file.string(), error.what());
  }
}
}  // namespace

Mesh load_mesh(const std::filesystem::path& file, const Eigen::Vector3d& scale, std::vector<std::string>* warnings) {
  return with_scene(file, scale, nullptr, [&](const aiScene& scene, const std::string& format, std::size_t promised) {
    Soup soup = flatten(scene, scale);
    if (soup.triangles.size() < promised)
      throw InputError("the STL file is damaged: not all of its facets can be read");
    Mesh mesh(soup.vertices, std::move(soup.triangles));
    if (const std::string assumption = assumption_of(scene, format); warnings != nullptr && !assumption.empty()) {
      warnings->push_back(file.string() + ": " + assumption);
    }
    return mesh;
  });
}

std::vector<detail::ColouredMesh> detail::load_coloured_meshes(const std::filesystem::path& file,
                                                               const Eigen::Vector3d& scale) {
  std::vector<std::string> names;
  return with_scene(file, scale, &names, [&](const aiScene& scene, const std::string& format, std::size_t) {
    std::vector<std::filesystem::path> libraries;
    libraries.reserve(names.size());
    for (const std::string& name : names) libraries.push_back(file.parent_path() / name);
    const std::vector<std::optional<Rgb>> colours = material_colours(scene, format, libraries);
    std::map<std::optional<Rgb>, Soup> soups;
    for (const auto& [mesh, transform] : place_meshes(scene, scale)) {
      append(*mesh, transform, soups[colours.at(mesh->mMaterialIndex)]);
    }
    std::vector<ColouredMesh> meshes;
    for (auto& [colour, soup] : soups) {
      if (!soup.triangles.empty()) meshes.push_back({Mesh(soup.vertices, std::move(soup.triangles)), colour});
    }
    if (meshes.empty()) throw InputError("the mesh has no triangles");
    return meshes;
  });
}
}  // namespace clearway
