// The least that the usual recipe does to load a robot: assimp reads each mesh file, and FCL builds a tree for it.
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/math/bv/OBBRSS.h>

#include <assimp/Importer.hpp>
#include <chrono>
#include <deque>
#include <iostream>
#include <span>

namespace {
using Tree = fcl::BVHModel<fcl::OBBRSSd>;

void add_mesh(const aiMesh& mesh, Tree& tree) {
  std::vector<fcl::Vector3d> vertices;
  vertices.reserve(mesh.mNumVertices);
  for (const aiVector3D& v : std::span(mesh.mVertices, mesh.mNumVertices)) vertices.emplace_back(v.x, v.y, v.z);
  std::vector<fcl::Triangle> triangles;
  triangles.reserve(mesh.mNumFaces);
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    if (face.mNumIndices == 3) triangles.emplace_back(face.mIndices[0], face.mIndices[1], face.mIndices[2]);
  }
  tree.addSubModel(vertices, triangles);
}
}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << "usage: load_meshes FILE...\n";
    return 2;
  }
  const auto began = std::chrono::steady_clock::now();
  Assimp::Importer importer;
  std::deque<Tree> trees;
  int triangles = 0;
  for (const char* file : std::span(argv + 1, argc - 1)) {
    const aiScene* scene = importer.ReadFile(file, aiProcess_Triangulate);
    if (scene == nullptr) {
      std::cerr << "load_meshes: " << file << ": " << importer.GetErrorString() << '\n';
      return 2;
    }
    Tree& tree = trees.emplace_back();
    tree.beginModel();
    for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) add_mesh(*mesh, tree);
    if (tree.endModel() != fcl::BVH_OK) {
      std::cerr << "load_meshes: " << file << ": holds no triangles\n";
      return 2;
    }
    triangles += tree.num_tris;
  }
  const auto taken = std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - began);
  std::cout << R"({"load_us": )" << taken.count() << R"(, "triangles": )" << triangles << "}\n";
}
