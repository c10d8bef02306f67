#include "clearway/parsing/load_mesh.hpp"

#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <assimp/Importer.hpp>
#include <span>

#include "clearway/core/error.hpp"
#include "core/src/text.hpp"
#include "parsing/src/mesh_checks.hpp"
#include "parsing/src/text_file.hpp"

namespace clearway {
namespace {
/// The file's extension in lower case, without the dot.
std::string format_of(const std::filesystem::path& file) {
  std::string format = file.extension().string();
  format.erase(0, 1);
  for (char& letter : format) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  for (const char* known : {"stl", "obj", "dae", "ply", "gltf", "glb"}) {
    if (format == known) return format;
  }
  throw InputError("a mesh file must end in .stl, .obj, .dae, .ply, .gltf or .glb; convert it to one of those");
}

bool is_gltf(const std::string& format) { return format == "gltf" || format == "glb"; }

/// Turns an OBJ file's "mtllib" lines into comments, so that no fault in a material file can matter.
void drop_material_files(std::string& obj) {
  for (std::size_t at = obj.find("mtllib"); at != std::string::npos; at = obj.find("mtllib", at + 1)) {
    if (at == 0 || obj[at - 1] == '\n') obj[at] = '#';
  }
}

const aiScene& read_scene(Assimp::Importer& importer, const std::filesystem::path& file, const std::string& format,
                          const std::string& bytes) {
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);  // Or a file with no mesh is given one.
  constexpr unsigned kSteps = aiProcess_ValidateDataStructure | aiProcess_Triangulate;
  // Only glTF keeps geometry in files beside its own. The rest are read from the very bytes that were checked.
  const aiScene* scene = is_gltf(format)
                             ? importer.ReadFile(file.string(), kSteps)
                             : importer.ReadFileFromMemory(bytes.data(), bytes.size(), kSteps, format.c_str());
  if (scene == nullptr || scene->mRootNode == nullptr) {
    throw InputError(std::string("the mesh is damaged or has no triangles (") + importer.GetErrorString() + ")");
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

Soup flatten(const aiScene& scene, const Eigen::Vector3d& scale) {
  Soup soup;
  std::vector<std::pair<const aiNode*, Eigen::Affine3d>> pending;
  pending.emplace_back(scene.mRootNode, Eigen::Affine3d(scale.asDiagonal()));
  while (!pending.empty()) {
    const aiNode& node = *pending.back().first;
    const Eigen::Affine3d transform = pending.back().second * transform_of(node);
    pending.pop_back();
    for (const unsigned mesh : std::span(node.mMeshes, node.mNumMeshes)) append(*scene.mMeshes[mesh], transform, soup);
    for (unsigned i = node.mNumChildren; i-- > 0;) pending.emplace_back(node.mChildren[i], transform);
  }
  return soup;
}

/// What other programs would do differently with this file, or nothing.
std::string assumption_of(const aiScene& scene, const std::string& format) {
  if (is_gltf(format)) return "its axes are used as they are, though some viewers turn glTF from Y-up to Z-up";
  const double unit = scene.mRootNode->mTransformation.a1;
  if (format != "dae" || std::abs(unit - 1) < 1e-6) return {};
  return "its unit of " + detail::number(unit) + " m is applied, as in RViz; MoveIt would ignore it";
}
}  // namespace

Mesh load_mesh(const std::filesystem::path& file, const Eigen::Vector3d& scale, std::vector<std::string>* warnings) {
  std::string bytes = detail::read_file(file);
  try {
    if (!scale.allFinite() || (scale.array() == 0).any())
      throw InputError("a mesh's scale must be finite and not zero");
    const std::string format = format_of(file);
    if (bytes.empty()) throw InputError("the file is empty");
    const std::size_t promised = format == "stl" ? detail::check_stl(bytes) : 0;
    if (format == "ply") detail::check_ply(bytes);
    if (format == "dae") detail::check_collada(bytes);
    if (format == "obj") drop_material_files(bytes);

    Assimp::Importer importer;
    const aiScene& scene = read_scene(importer, file, format, bytes);
    Soup soup = flatten(scene, scale);
    if (soup.triangles.size() < promised)
      throw InputError("the STL file is damaged: not all of its facets can be read");
    Mesh mesh(soup.vertices, std::move(soup.triangles));
    if (const std::string assumption = assumption_of(scene, format); warnings != nullptr && !assumption.empty()) {
      warnings->push_back(file.string() + ": " + assumption);
    }
    return mesh;
  } catch (const InputError& error) {
    throw InputError(file.string(), error.what());
  }
}
}  // namespace clearway
