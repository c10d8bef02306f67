#include <Eigen/Geometry>
#include <algorithm>
#include <bit>

#include "clearway/parsing/load_mesh.hpp"
#include "tests/support/data.hpp"
#include "tests/support/input_error.hpp"

// Every file here holds the tetrahedron with corners at the origin and at 1, 2 and 3 along the axes. Its volume is 1.
namespace clearway {
namespace {
using Eigen::Vector3d;
using test::mentions;

constexpr std::array<std::array<float, 3>, 4> kCorners{{{0, 0, 0}, {1, 0, 0}, {0, 2, 0}, {0, 0, 3}}};
constexpr std::array<std::array<std::uint32_t, 3>, 4> kFaces{{{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}};
constexpr const char* kCornerText = "0 0 0\n1 0 0\n0 2 0\n0 0 3\n";

template <class Value>
std::string bytes_of(const Value& value) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(Value)>>(value);
  return {bytes.begin(), bytes.end()};
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string ascii_stl() {
  const std::array<const char*, 4> corners{"0 0 0", "1 0 0", "0 2 0", "0 0 3"};
  std::string text = "solid part\n";
  for (const auto& face : kFaces) {
    text += "facet normal 0 0 0\n outer loop\n";
    for (const std::uint32_t corner : face) text.append("  vertex ").append(corners.at(corner)).append("\n");
    text += " endloop\nendfacet\n";
  }
  return text + "endsolid part\n";
}

std::string binary_stl(std::string bytes) {
  bytes.resize(80, ' ');
  bytes += bytes_of(std::uint32_t{4});
  for (const auto& face : kFaces) {
    bytes.append(12, '\0');
    for (const std::uint32_t corner : face) bytes += bytes_of(kCorners.at(corner));
    bytes.append(2, '\0');
  }
  return bytes;
}

std::string obj() {
  return "mtllib absent.mtl\nv 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nv 9 9 9\n"
         "usemtl a\nf 1 3 2\nf 1 2 4\nl 1 5\nusemtl b\nf 1 4 3\nf 2 3 4\n";
}

std::string ply_header(const std::string& format) {
  return "ply\nformat " + format +
         " 1.0\ncomment a part\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
         "element face 4\nproperty list uchar int vertex_indices\nend_header\n";
}

std::string ascii_ply() { return ply_header("ascii") + kCornerText + "3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n"; }

std::string binary_ply(bool big_endian) {
  const auto ordered = [big_endian](std::string words) {
    for (auto word = words.begin(); big_endian && word != words.end(); word += 4) std::reverse(word, word + 4);
    return words;
  };
  std::string bytes = ply_header(big_endian ? "binary_big_endian" : "binary_little_endian");
  bytes += ordered(bytes_of(kCorners));
  for (const auto& face : kFaces) bytes += "\3" + ordered(bytes_of(face));
  return bytes;
}

std::string collada(const std::string& asset = "", const std::string& nodes = R"(<instance_geometry url="#g"/>)") {
  return R"(<?xml version="1.0"?><COLLADA version="1.4.1"><asset>)" + asset + R"(</asset>
<library_geometries><geometry id="g"><mesh><source id="p"><float_array id="a" count="12">)" +
         kCornerText + R"(</float_array><technique_common><accessor source="#a" count="4" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common>
</source><vertices id="v"><input semantic="POSITION" source="#p"/></vertices><triangles count="4">
<input semantic="VERTEX" source="#v" offset="0"/><p>0 2 1 0 1 3 0 3 2 1 2 3</p></triangles></mesh></geometry>
</library_geometries><library_visual_scenes><visual_scene id="s"><node id="n">)" +
         nodes + R"(</node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>)";
}

std::string gltf_buffer() { return bytes_of(kCorners) + bytes_of(kFaces); }

std::string gltf(const std::string& uri, const std::string& nodes = R"({"mesh": 0})") {
  return R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [)" + nodes + R"(],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
              {"bufferView": 1, "componentType": 5125, "count": 12, "type": "SCALAR"}],
"bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 48}],
"buffers": [{)" +
         uri + R"("byteLength": 96}]})";
}

std::string glb() {
  const auto size = [](std::size_t count) { return bytes_of(static_cast<std::uint32_t>(count)); };
  std::string json = gltf("");
  json.resize((json.size() + 3) / 4 * 4, ' ');
  const std::string chunks = size(json.size()) + "JSON" + json + size(96) + std::string("BIN\0", 4) + gltf_buffer();
  return "glTF" + size(2) + size(12 + chunks.size()) + chunks;
}

double volume_of(const Mesh& mesh) {
  double volume = 0;
  for (const auto& [a, b, c] : mesh.triangles()) {
    volume += mesh.vertices()[a].dot(mesh.vertices()[b].cross(mesh.vertices()[c])) / 6;
  }
  return volume;
}

void expect_solid(const Mesh& mesh, const Vector3d& low, const Vector3d& high, double volume) {
  Eigen::AlignedBox3d bounds;
  for (const Vector3d& vertex : mesh.vertices()) bounds.extend(vertex);
  EXPECT_LT((bounds.min() - low).norm(), 1e-6 * (high - low).norm()) << bounds.min().transpose();
  EXPECT_LT((bounds.max() - high).norm(), 1e-6 * (high - low).norm()) << bounds.max().transpose();
  EXPECT_NEAR(volume_of(mesh), volume, 1e-5 * volume);
}

std::vector<std::pair<std::string, std::string>> files_that_know_their_length() {
  return {{"ascii.stl", ascii_stl()},
          {"binary.STL", binary_stl("part")},
          {"solid.stl", binary_stl("solid part")},
          {"ascii.ply", ascii_ply()},
          {"little.ply", binary_ply(false)},
          {"big.ply", binary_ply(true)},
          {"part.dae", collada()},
          {"part.glb", glb()}};
}

class LoadMesh : public testing::Test {
 protected:
  std::string error_of(const std::string& name, const std::string& bytes, const Vector3d& scale = Vector3d::Ones()) {
    return test::input_error_of([&] { return load_mesh(folder.write(name, bytes), scale); });
  }
  test::TempDir folder;
};

TEST_F(LoadMesh, EveryFormatGivesTheSameSolid) {
  auto files = files_that_know_their_length();
  files.emplace_back("part.obj", obj());
  files.emplace_back("part.gltf", gltf(R"("uri": "part.bin",)"));
  folder.write("part.bin", gltf_buffer());
  for (const auto& [name, bytes] : files) {
    SCOPED_TRACE(name);
    const Mesh mesh = load_mesh(folder.write(name, bytes));
    EXPECT_EQ(mesh.vertices().size(), 4);
    EXPECT_EQ(mesh.triangles().size(), 4);
    expect_solid(mesh, {0, 0, 0}, {1, 2, 3}, 1);
  }
}

TEST_F(LoadMesh, WindowsLineEndsAndNoLastOneChangeNothing) {
  for (const auto& [name, text] : {std::pair{"a.stl", ascii_stl()}, {"a.ply", ascii_ply()}, {"a.obj", obj()}}) {
    SCOPED_TRACE(name);
    std::string windows;
    for (const char letter : text) windows += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
    expect_solid(load_mesh(folder.write(name, windows)), {0, 0, 0}, {1, 2, 3}, 1);
    expect_solid(load_mesh(folder.write(name, text.substr(0, text.size() - 1))), {0, 0, 0}, {1, 2, 3}, 1);
  }
}

TEST_F(LoadMesh, AMirroringScaleKeepsTheOutsideOut) {
  const auto file = folder.write("part.stl", ascii_stl());
  expect_solid(load_mesh(file, {-2, 1, 0.5}), {-2, 0, 0}, {0, 2, 1.5}, 1);
  expect_solid(load_mesh(file, {-1, -1, 1}), {-1, -2, 0}, {0, 0, 3}, 1);
}

TEST_F(LoadMesh, AConcavePolygonKeepsItsNotch) {
  const Mesh mesh =
      load_mesh(folder.write("l.obj", "v 2 1 3\nv 1 1 3\nv 1 2 3\nv 0 2 3\nv 0 0 3\nv 2 0 3\nf 1 2 3 4 5 6\n"));
  double area = 0;
  const std::vector<Vector3d>& p = mesh.vertices();
  for (const auto& [a, b, c] : mesh.triangles()) area += (p[b] - p[a]).cross(p[c] - p[a]).norm() / 2;
  EXPECT_NEAR(area, 3, 1e-9);
}

TEST_F(LoadMesh, ColladaUnitAppliesAndUpAxisDoesNot) {
  for (const std::string axis : {"X_UP", "Y_UP", "Z_UP"}) {
    std::vector<std::string> warnings;
    const auto file = folder.write("mm.dae", collada(R"(<unit meter="0.001"/><up_axis>)" + axis + "</up_axis>"));
    expect_solid(load_mesh(file, Vector3d::Ones(), &warnings), {0, 0, 0}, {0.001, 0.002, 0.003}, 1e-9);
    EXPECT_THAT(warnings, testing::ElementsAre(mentions("mm.dae", "0.001")));
  }
}

TEST_F(LoadMesh, NodeTransformsApplyInOrderAndBeforeTheScale) {
  const auto dae = folder.write("two.dae", collada("", R"(<translate>10 0 0</translate><instance_geometry url="#g"/>
      <node><rotate>0 0 1 90</rotate><instance_geometry url="#g"/></node>)"));
  expect_solid(load_mesh(dae, {2, 1, 1}), {16, 0, 0}, {22, 2, 3}, 4);
  folder.write("part.bin", gltf_buffer());
  const auto file =
      folder.write("moved.gltf", gltf(R"("uri": "part.bin",)", R"({"translation": [0, 5, 0], "children": [1]},
      {"scale": [-1, 2, 1], "mesh": 0})"));
  expect_solid(load_mesh(file), {-1, 5, 0}, {0, 9, 3}, 2);
}

TEST_F(LoadMesh, AFileCutAnywhereIsRefusedOrStillWhole) {
  for (const auto& [name, bytes] : files_that_know_their_length()) {
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      SCOPED_TRACE(name + " cut to " + std::to_string(size));
      try {
        expect_solid(load_mesh(folder.write(name, bytes.substr(0, size))), {0, 0, 0}, {1, 2, 3}, 1);
      } catch (const InputError& error) {
        EXPECT_THAT(error.what(), mentions(name));
      }
    }
  }
}

TEST_F(LoadMesh, DamageIsNamed) {
  EXPECT_THAT(error_of("a.stl", binary_stl("solid").substr(0, 283)), mentions("a.stl", "4 triangles", "283"));
  EXPECT_THAT(error_of("a.stl", binary_stl("") + binary_stl("")), mentions("4 triangles", "not padding"));
  EXPECT_THAT(error_of("a.stl", replaced(binary_stl(""), "\4", "\3")), mentions("3 triangles", "not padding"));
  EXPECT_THAT(error_of("a.stl", binary_stl("").substr(0, 80)), mentions("no triangles"));
  EXPECT_THAT(error_of("a.stl", "solid a\nendsolid a\n"), mentions("no triangles"));
  EXPECT_THAT(error_of("a.stl", replaced(ascii_stl(), "0 0 3", "0 nan 3")), mentions("not finite"));
  EXPECT_THAT(error_of("a.stl", replaced(ascii_stl(), "endloop", "vertex 5 5 5\nendloop")), mentions("damaged"));
  EXPECT_THAT(error_of("a.stl", "version https://git-lfs.github.com/spec/v1\n"), mentions("git lfs pull"));
  EXPECT_THAT(error_of("a.ply", replaced(ascii_ply(), "3 1 2 3", "3 1 2 4")), mentions("damaged"));
  EXPECT_THAT(error_of("a.ply", replaced(ply_header("ascii"), "face 4", "face 0") + kCornerText),
              mentions("no triangles", "points"));
  EXPECT_THAT(error_of("a.ply", replaced(ascii_ply(), "vertex 4", "vertex 4000000000")), mentions("limit"));
  EXPECT_THAT(error_of("a.obj", replaced(obj(), "f 2 3 4", "f 2 3 6")), mentions("damaged"));
  EXPECT_THAT(error_of("a.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nl 1 2 3\n"), mentions("no triangles"));
  EXPECT_THAT(error_of("a.dae", collada("", "")), mentions("no triangles"));
  EXPECT_THAT(error_of("a.gltf", gltf(R"("uri": "absent.bin",)")), mentions("a.gltf", "absent.bin"));
  EXPECT_THAT(error_of("a.step", "solid"), mentions("a.step", ".stl"));
  EXPECT_THAT(error_of("a.stl", ascii_stl(), {1, 0, 1}), mentions("scale"));
  EXPECT_THAT(test::input_error_of([&] { return load_mesh(folder.path() / "b.stl"); }), mentions("b.stl", "no such"));
  EXPECT_THAT(test::input_error_of([&] { return load_mesh(folder.path()); }), mentions("folder"));
}

TEST_F(LoadMesh, AnStlFileMayBePadded) {
  for (const std::string& tail :
       {std::string("x"), std::string("\r\n"), std::string(512, '\0'), std::string(99, ' ')}) {
    expect_solid(load_mesh(folder.write("a.stl", binary_stl("solid") + tail)), {0, 0, 0}, {1, 2, 3}, 1);
  }
  for (const std::string& text :
       {replaced(ascii_stl(), "endsolid part", "end solid"), ascii_stl() + std::string(9, '\0')}) {
    expect_solid(load_mesh(folder.write("a.stl", text)), {0, 0, 0}, {1, 2, 3}, 1);
  }
}

/// A COLLADA file with other vertices and primitives.
std::string collada_of(const std::string& corners, std::size_t count, const std::string& tag, const std::string& body,
                       int primitives = 1) {
  std::string text =
      replaced(collada(), std::string("12\">") + kCornerText, std::to_string(3 * count) + "\">" + corners);
  text = replaced(text, R"(count="4" stride)", "count=\"" + std::to_string(count) + "\" stride");
  text = replaced(text, R"(<triangles count="4">)", "<" + tag + " count=\"" + std::to_string(primitives) + "\">");
  return replaced(text, "<p>0 2 1 0 1 3 0 3 2 1 2 3</p></triangles>", body + "</" + tag + ">");
}

TEST_F(LoadMesh, AConcavePolygonIsCoveredExactlyInEveryFormatFromEveryCorner) {
  using Outline = std::vector<std::array<int, 2>>;
  const std::vector<std::pair<Outline, double>> outlines{
      {{{0, 0}, {2, 1}, {4, 0}, {2, 3}}, 4},
      {{{0, 0}, {3, 0}, {5, 0}, {5, 3}, {4, 3}, {4, 1}, {3, 1}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}}, 11},
      {{{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}}, 8}};  // With a hole.
  for (auto [outline, area] : outlines) {
    const std::string count = std::to_string(outline.size());
    for (std::size_t turn = 0; turn < outline.size(); ++turn) {
      std::rotate(outline.begin(), outline.begin() + 1, outline.end());
      std::string corners;
      std::string indices;
      std::string obj_vertices;
      std::string obj_face = "f";
      for (std::size_t i = 0; i < outline.size(); ++i) {
        // In the plane z = 2x + 1, with a normal of (-2, 0, 1).
        const std::string corner = std::to_string(outline[i][0]) + " " + std::to_string(outline[i][1]) + " " +
                                   std::to_string(2 * outline[i][0] + 1) + "\n";
        corners += corner;
        indices += " " + std::to_string(i);
        obj_vertices += "v " + corner;
        obj_face += " " + std::to_string(i + 1);
      }
      const std::string header =
          replaced(replaced(ply_header("ascii"), "vertex 4", "vertex " + count), "face 4", "face 1");
      for (const auto& [name, text] : std::vector<std::pair<std::string, std::string>>{
               {"a.obj", obj_vertices + obj_face},
               {"a.ply", header + corners + count + indices},
               {"a.dae", collada_of(corners, outline.size(), "polygons", "<p>" + indices + "</p>")},
               {"b.dae", collada_of(corners, outline.size(), "polylist",
                                    "<vcount>" + count + "</vcount><p>" + indices + "</p>")}}) {
        const Mesh mesh = load_mesh(folder.write(name, text));
        const std::vector<Vector3d>& p = mesh.vertices();
        Vector3d sum = Vector3d::Zero();
        double size = 0;
        for (const auto& [a, b, c] : mesh.triangles()) {
          sum += (p[b] - p[a]).cross(p[c] - p[a]) / 2;
          size += (p[b] - p[a]).cross(p[c] - p[a]).norm() / 2;
        }
        EXPECT_LT((sum - area * Vector3d(-2, 0, 1)).norm(), 1e-9) << text;
        EXPECT_NEAR(size, area * std::sqrt(5.0), 1e-9) << text;
      }
    }
  }
}

TEST_F(LoadMesh, StripsAreReadWhole) {
  const std::string header = replaced(ply_header("ascii"), "face 4", "tristrips 1");
  for (const char* strips : {"6 0 2 1 3 0 2\n", "10 0 2 1 3 -1 1 3 0 2 -1\n"}) {
    const Mesh mesh = load_mesh(folder.write("a.ply", header + kCornerText + strips));
    EXPECT_EQ(mesh.triangles().size(), 4);
    expect_solid(mesh, {0, 0, 0}, {1, 2, 3}, 1);
  }
  const Mesh mesh =
      load_mesh(folder.write("a.dae", collada_of(kCornerText, 4, "tristrips", "<p>0 2 1 3</p><p>1 3 0 2</p>", 2)));
  EXPECT_EQ(mesh.triangles().size(), 4);
  expect_solid(mesh, {0, 0, 0}, {1, 2, 3}, 1);
}

TEST_F(LoadMesh, GltfStripsFansAndSparseAccessorsAreRead) {
  const auto load = [&](const std::array<std::uint32_t, 12>& indices, const std::string& count,
                        const std::string& mode) {
    folder.write("part.bin", bytes_of(kCorners) + bytes_of(indices));
    const std::string text = replaced(gltf(R"("uri": "part.bin",)"), "\"count\": 12", "\"count\": " + count);
    return load_mesh(folder.write("a.gltf", replaced(text, "\"indices\"", "\"mode\": " + mode + ", \"indices\"")));
  };
  const Mesh strip = load({0, 2, 1, 3, 0, 2}, "6", "5");
  EXPECT_EQ(strip.triangles().size(), 4);
  expect_solid(strip, {0, 0, 0}, {1, 2, 3}, 1);
  const Mesh fan = load({3, 0, 1, 2, 0}, "5", "6");
  EXPECT_EQ(fan.triangles().size(), 3);
  expect_solid(fan, {0, 0, 0}, {1, 2, 3}, 1);
  EXPECT_THAT(test::input_error_of([&] { return load({0, 1, 2, 0, 1, 9}, "6", "4"); }), mentions("a.gltf", "damaged"));

  folder.write("part.bin", gltf_buffer() + bytes_of(3U) + bytes_of(std::array{0.F, 0.F, 6.F}));
  std::string sparse = replaced(gltf(R"("uri": "part.bin",)"), "96}", "112}");
  sparse = replaced(
      sparse, "48}],",
      R"(48}, {"buffer": 0, "byteOffset": 96, "byteLength": 4}, {"buffer": 0, "byteOffset": 100, "byteLength": 12}],)");
  sparse = replaced(
      sparse, "\"VEC3\"",
      R"("VEC3", "sparse": {"count": 1, "indices": {"bufferView": 2, "componentType": 5125}, "values": {"bufferView": 3}})");
  expect_solid(load_mesh(folder.write("a.gltf", sparse)), {0, 0, 0}, {1, 2, 6}, 2);
}

TEST_F(LoadMesh, WhatWouldBeMisreadIsRefusedByName) {
  folder.write("part.bin", gltf_buffer());
  const std::string plain = gltf(R"("uri": "part.bin",)");
  const auto fault = [&](const char* from, const char* to) { return error_of("a.gltf", replaced(plain, from, to)); };
  EXPECT_THAT(fault("\"scene\"", R"("extensionsRequired": ["EXT_meshopt_compression"], "scene")"),
              mentions("a.gltf", "EXT_meshopt_compression"));
  EXPECT_THAT(fault("5126", "5123"), mentions("KHR_mesh_quantization"));
  EXPECT_THAT(fault("\"mesh\": 0", R"("mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {}})"),
              mentions("EXT_mesh_gpu_instancing"));
  EXPECT_THAT(fault("\"mesh\": 0", R"("mesh": 0, "skin": 0)"), mentions("a skin"));
  EXPECT_THAT(fault("\"primitives\"", R"("weights": [0, 0.5], "primitives")"), mentions("morph"));
  EXPECT_THAT(fault("\"mesh\": 0", R"("mesh": 0, "children": [0])"), mentions("within itself"));
  const std::string painted = replaced(plain, "\"scene\"", R"("extensionsRequired": ["KHR_materials_unlit"], "scene")");
  expect_solid(load_mesh(folder.write("a.gltf", painted)), {0, 0, 0}, {1, 2, 3}, 1);

  EXPECT_THAT(error_of("a.dae", collada_of(kCornerText, 4, "trifans", "<p>3 0 1 2 0</p>")),
              mentions("a.dae:", "trifans"));
  EXPECT_THAT(error_of("a.dae", collada_of(kCornerText, 4, "polygons", "<ph><p>0 1 2</p></ph>")), mentions("holes"));
  EXPECT_THAT(error_of("a.dae", collada("", R"(<skew>45 0 1 0 1 0 0</skew><instance_geometry url="#g"/>)")),
              mentions("skew"));
  EXPECT_THAT(error_of("a.dae", collada("", R"(<instance_controller url="#c"/>)")), mentions("skin"));
  EXPECT_THAT(error_of("a.dae", collada_of(kCornerText, 4, "triangles", "")), mentions("its count"));
  EXPECT_THAT(error_of("a.dae", collada_of(kCornerText, 4, "triangles", "<p>0 1 2</p>", 0)), mentions("its count"));
  EXPECT_THAT(error_of("a.dae", collada_of(kCornerText, 4, "polygons", "<p>0 1 2</p>", 2)), mentions("its count"));
  EXPECT_THAT(error_of("a.dae", replaced(collada(), "2 3</p>", "2 -3</p>")), mentions("negative"));
  EXPECT_THAT(error_of("a.dae", collada("", "<rotate>0 0 2 90</rotate>")), mentions("length of 1"));
  EXPECT_THAT(error_of("a.dae", collada("", R"(<asset><unit meter="0.001"/></asset>)")), mentions("unit of its own"));
  EXPECT_THAT(fault("\"mesh\": 0", R"("mesh": 0, "translation": [1, 2])"), mentions("'translation'"));
  EXPECT_THAT(error_of("a.obj", replaced(obj(), "v 1 0 0", "V 1 0 0")), mentions("a.obj:3", "'V'"));
}

TEST_F(LoadMesh, SurveyCoordinatesAreExactOrRefused) {
  const Vector3d far(412000.125, 5400000.26, 0);
  const std::string corner = "412000.125 5400000.26 0";
  for (const auto& [name, text] : {std::pair{"a.stl", replaced(ascii_stl(), "vertex 0 0 0", "vertex " + corner)},
                                   {"a.ply", replaced(ascii_ply(), "0 0 0", corner)},
                                   {"a.obj", replaced(obj(), "0 0 0", corner)}}) {
    EXPECT_EQ(load_mesh(folder.write(name, text)).vertices().at(0), far) << name;
  }
  EXPECT_THAT(error_of("a.dae", replaced(collada(), "0 0 0", corner)), mentions("a.dae", "single precision"));
  folder.write("part.bin", gltf_buffer());
  EXPECT_THAT(error_of("a.gltf", gltf(R"("uri": "part.bin",)", R"({"mesh": 0, "translation": [0, 5400000.26, 0]})")),
              mentions("a.gltf", "single precision"));
  auto moved = kCorners;
  for (auto& one : moved) one[1] += 5.4e6F;
  EXPECT_THAT(error_of("a.ply", replaced(binary_ply(false), bytes_of(kCorners), bytes_of(moved))),
              mentions("a.ply", "single precision"));
}

TEST_F(LoadMesh, ADanglingColladaReferenceIsNotSkipped) {
  const std::string good = R"(<instance_geometry url="#g"/>)";
  EXPECT_THAT(error_of("a.dae", collada("", good + R"(<instance_geometry url="#lost"/>)")), mentions("a.dae", "lost"));
  EXPECT_THAT(error_of("a.dae", collada("", good + R"(<instance_node url="#lost"/>)")), mentions("a.dae", "lost"));
}
}  // namespace
}  // namespace clearway
