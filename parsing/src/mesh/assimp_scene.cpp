#include "parsing/src/mesh/assimp_scene.hpp"

#include <assimp/DefaultIOSystem.h>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <assimp/Importer.hpp>
#include <limits>

#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/records.hpp"

namespace clearway::detail {
namespace {
/// Gives assimp a file as we have read it, and of the files that it names only plain ones within the limit.
class SceneFiles : public Assimp::DefaultIOSystem {
 public:
  SceneFiles(const std::string& name, const std::string& bytes) : name_(name), bytes_(bytes) {}

  bool Exists(const char* name) const override {
    std::error_code error;  // Anything but a plain file has no size.
    return name == name_ || std::filesystem::file_size(name, error) <= kMaxFileBytes;
  }

  Assimp::IOStream* Open(const char* name, const char* mode) override {
    if (name == name_)
      return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(bytes_.data()), bytes_.size());
    report_input(name);
    return Exists(name) ? DefaultIOSystem::Open(name, mode) : nullptr;
  }

 private:
  const std::string& name_;
  const std::string& bytes_;
};

std::optional<Rgb> colour_of(const aiScene& scene, const aiMesh& mesh, SceneFormat format) {
  const aiMaterial& material = *scene.mMaterials[mesh.mMaterialIndex];
  const bool is_gltf = format == SceneFormat::kGltf;
  // To those of a glTF file, assimp adds a last one for meshes that have none.
  const bool is_default = is_gltf ? mesh.mMaterialIndex + 1 == scene.mNumMaterials
                                  : material.GetName() == aiString(std::string(AI_DEFAULT_MATERIAL_NAME));
  aiColor4D diffuse;
  if (is_default || material.GetTextureCount(aiTextureType_DIFFUSE) > 0 ||
      material.Get(AI_MATKEY_COLOR_DIFFUSE, diffuse) != aiReturn_SUCCESS) {
    return std::nullopt;
  }
  Rgb colour{diffuse.r, diffuse.g, diffuse.b};
  for (double& channel : colour) {
    channel = channel > 0 ? std::min(channel, 1.0) : 0;
    if (is_gltf) channel = std::pow(channel, 1 / 2.2);  // Its colours are linear.
  }
  return colour;
}

/// Where a node (N) is in the file's frame (F).
struct Placement {
  const aiNode* node;
  Eigen::Affine3d X_FN = Eigen::Affine3d::Identity();
  /// The magnitudes of all the translations that add up to it. assimp rounds each, though they may cancel.
  Eigen::Vector3d travel = Eigen::Vector3d::Zero();

  [[nodiscard]] Placement of_child(const aiNode* child) const {
    Eigen::Affine3d X_NC = Eigen::Affine3d::Identity();
    for (unsigned row = 0; row < 3; ++row) {
      for (unsigned column = 0; column < 4; ++column) X_NC(row, column) = child->mTransformation[row][column];
    }
    return {child, X_FN * X_NC, travel + X_FN.linear().cwiseAbs() * X_NC.translation().cwiseAbs()};
  }
};

void append(const aiMesh& mesh, const Placement& place, TriangleSoup& soup) {
  const auto first = static_cast<std::uint32_t>(soup.vertices.size());
  Eigen::Vector3d farthest = Eigen::Vector3d::Zero();
  for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices)) {
    const Eigen::Vector3d p_NV(vertex.x, vertex.y, vertex.z);
    soup.vertices.emplace_back(place.X_FN * p_NV);
    farthest = farthest.cwiseMax(p_NV.cwiseAbs());
  }
  const Eigen::Vector3d magnitude = place.travel + place.X_FN.linear().cwiseAbs() * farthest;
  soup.rounding = soup.rounding.cwiseMax(magnitude * double{std::numeric_limits<float>::epsilon()});
  const bool mirrored = place.X_FN.linear().determinant() < 0;
  std::vector<std::uint32_t> corners;
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    corners.clear();
    for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) corners.push_back(first + index);
    if (mirrored) std::reverse(corners.begin(), corners.end());  // Keeps the outside out.
    soup.add_polygon(corners);
  }
}
}  // namespace

void read_with_assimp(const std::string& bytes, SceneFormat format, TriangleSoup& soup) {
  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);  // Or a file with no mesh is given one.
  importer.SetIOHandler(new SceneFiles(soup.file, bytes));              // The importer owns it.
  // Not aiProcess_Triangulate, which loses parts of concave polygons.
  const aiScene* scene = importer.ReadFile(soup.file, aiProcess_ValidateDataStructure);
  if (scene == nullptr || scene->mRootNode == nullptr) {
    soup.refuse(std::string("the mesh is damaged or has no triangles (") + importer.GetErrorString() + ")");
  }
  std::vector<Placement> places{Placement{nullptr}.of_child(scene->mRootNode)};
  std::uint64_t faces = 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const aiNode& node = *places[i].node;
    for (const unsigned mesh : std::span(node.mMeshes, node.mNumMeshes))
      require_few_triangles(faces += scene->mMeshes[mesh]->mNumFaces, soup.file);
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
      places.push_back(places[i].of_child(child));
  }
  for (const Placement& place : places) {
    for (const unsigned mesh : std::span(place.node->mMeshes, place.node->mNumMeshes)) {
      soup.paint(colour_of(*scene, *scene->mMeshes[mesh], format));
      append(*scene->mMeshes[mesh], place, soup);
    }
  }
}
}  // namespace clearway::detail
