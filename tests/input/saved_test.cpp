#include <algorithm>
#include <clocale>
#include <locale>

#include "clearway/parsing/load_mesh.hpp"
#include "clearway/parsing/load_world.hpp"
#include "clearway/scenes/results.hpp"
#include "clearway/scenes/scene.hpp"
#include "tests/support/data.hpp"
#include "tests/support/input_error.hpp"

// Each kind of file, saved and typed in many ways, gives the values that are written out here.
namespace clearway {
namespace {
using Eigen::Vector3d;
using test::mentions;
using Edits = std::vector<std::pair<std::u32string, std::u32string>>;

const std::u32string kUrdf =
    UR"(<?xml version="1.0"?>
<robot name="r"><link name="socle"/><link name="épaule droite"/>
<joint name="Gelenk Ü" type="revolute"><parent link="socle"/><child link="épaule droite"/>
<origin xyz="0.5 -1.25 1000"/><limit lower="-1.25" upper="1" velocity="0.5"/></joint></robot>
)";
const std::u32string kScene =
    UR"({
"name": "étagère // 2,5 # /*", "robot": {"model": "bras à moi/r.urdf"},
"obstacles": [{"name": "b", "box": {"size": [1, 1, 1]}, "pose": {"xyz": [0.5, -1.25, 1000]}}],
"start": {"Gelenk Ü": -1.25}, "goal": {"joints": {"Gelenk Ü": 0.5}}
}
)";
const std::u32string kTrajectory =
    UR"({"joint_names": ["Gelenk Ü"], "points": [
{"time_from_start": 0.5, "positions": [-1.25], "velocities": [1000], "accelerations": [0]}]}
)";
const std::u32string kCorners = U"0.5 -1.25 1000\n1 0 0\n0 1 0\n";
const std::vector<std::pair<std::string, std::u32string>> kMeshes{
    {"stl",
     U"solid pièce\nfacet normal 0 0 0\nouter loop\nvertex 0.5 -1.25 1000\nvertex 1 0 0\nvertex 0 1 0\nendloop\n"
     U"endfacet\nendsolid pièce\n"},
    {"obj", U"v 0.5 -1.25 1000\n# pièce\nv 1 0 0\nv 0 1 0\nv 9 9 9\nf 1 2 3\n"},
    {"ply",
     U"ply\nformat ascii 1.0\ncomment pièce\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
     U"element face 1\nproperty list uchar int vertex_indices\nend_header\n" +
         kCorners + U"3 0 1 2\n"}};
const std::u32string kCollada =
    UR"(<?xml version="1.0"?><COLLADA version="1.4.1"><library_geometries>
<geometry id="g" name="pièce"><mesh><source id="p"><float_array id="a" count="9">)" +
    kCorners +
    UR"(</float_array>
<technique_common><accessor source="#a" count="3" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices><triangles count="1">
<input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><instance_geometry url="#g"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>)";
const std::u32string kGltf =
    UR"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
"nodes": [{"name": "pièce", "mesh": 0, "translation": [0.5, -1.25, 1000]}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "bufferViews": [{"buffer": 0, "byteLength": 36}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
"buffers": [{"uri": "les zéros.bin", "byteLength": 36}]})";
const Vector3d kPoint(0.5, -1.25, 1000);

const std::vector<Edits> kSpellings{{{U"0.5", U".5"}, {U"1000", U"1E3"}},
                                    {{U"0.5", U"+0.5"}, {U"1000", U"1000."}},
                                    {{U"0.5", U"5.e-1"}, {U"1000", U"01e+003"}, {U"-1.25", U"-.125e1"}}};

std::u32string edited(std::u32string text, const Edits& edits) {
  for (const auto& [from, to] : edits) {
    for (std::size_t at = text.find(from); at != std::u32string::npos; at = text.find(from, at + to.size())) {
      text.replace(at, from.size(), to);
    }
  }
  return text;
}

std::u32string with_quotes(std::u32string text, char32_t opening, char32_t closing) {
  bool inside = false;
  for (char32_t& letter : text) {
    if (letter == U'"') letter = (inside = !inside) ? opening : closing;
  }
  return text;
}

std::string utf8(const std::u32string& text) { return std::filesystem::path(text).string(); }

/// Each character as `width` bytes: Latin-1, UTF-16 or UTF-32.
std::string units(const std::u32string& text, unsigned width, bool big_endian = false) {
  std::string bytes;
  for (const char32_t letter : text) {
    for (unsigned i = 0; i < width; ++i) bytes += static_cast<char>(letter >> 8 * (big_endian ? width - 1 - i : i));
  }
  return bytes;
}

std::vector<std::string> saved_every_way(const std::u32string& text) {
  const std::u32string windows = edited(text, {{U"\n", U"\r\n"}});
  return {utf8(text), utf8(windows), utf8(U"\uFEFF" + windows), utf8(edited(text, {{U"\n", U"\r"}}))};
}

std::vector<std::string> saved_and_spelt_every_way(const std::u32string& text) {
  std::vector<std::string> files = saved_every_way(text);
  for (const Edits& edits : kSpellings) files.push_back(utf8(edited(text, edits)));
  return files;
}

class SavedFiles : public testing::Test {
 protected:
  std::filesystem::path write(const std::string& extension, const std::string& bytes) {
    return folder.write("mes pièces/une pièce." + extension, bytes);
  }

  void expect_robot(const std::string& bytes) {
    SCOPED_TRACE(testing::PrintToString(bytes));
    const Joint joint = load_robot(write("urdf", bytes)).joints().at(0);
    EXPECT_EQ(joint.name, "Gelenk Ü");
    EXPECT_EQ(joint.child, "épaule droite");
    EXPECT_EQ(Vector3d(joint.X_PJ.translation()), kPoint);
    EXPECT_EQ(joint.lower, -1.25);
    EXPECT_THAT(joint.source, testing::EndsWith("une pièce.urdf:3"));
  }

  void expect_scene(const std::string& bytes) {
    SCOPED_TRACE(testing::PrintToString(bytes));
    const Scene scene = read_scene(write("json", bytes));
    EXPECT_EQ(scene.name, "étagère // 2,5 # /*");
    EXPECT_EQ(scene.model, folder.path() / "mes pièces/bras à moi/r.urdf");
    EXPECT_EQ(Vector3d(scene.obstacles.at(0).X_WB.translation()), kPoint);
    EXPECT_EQ(std::get<JointValues>(scene.start).at("Gelenk Ü"), -1.25);
  }

  void expect_trajectory(const std::string& bytes) {
    SCOPED_TRACE(testing::PrintToString(bytes));
    const Trajectory trajectory = read_trajectory(write("json", bytes));
    const TrajectoryPoint& point = trajectory.points().at(0);
    EXPECT_EQ(trajectory.joint_names().at(0), "Gelenk Ü");
    EXPECT_EQ(Vector3d(point.time, point.positions[0], point.velocities[0]), kPoint);
  }

  void expect_mesh(const std::string& extension, const std::string& bytes) {
    SCOPED_TRACE(testing::PrintToString(bytes));
    const Mesh mesh = load_mesh(write(extension, bytes));
    EXPECT_EQ(mesh.triangles().size(), 1);
    EXPECT_LT((mesh.vertices().at(0) - kPoint).norm(), 1e-6);
  }

  std::string robot_error(const std::string& bytes) {
    return test::input_error_of([&] { return load_robot(write("urdf", bytes)); });
  }
  std::string scene_error(const Edits& edits) {
    return test::input_error_of([&] { return read_scene(write("json", utf8(edited(kScene, edits)))); });
  }

  test::TempDir folder;
};

TEST_F(SavedFiles, ARobot) {
  for (const std::string& bytes : saved_and_spelt_every_way(kUrdf)) expect_robot(bytes);
  expect_robot(utf8(edited(kUrdf, {{U"é", U"&#233;"}, {U"Ü", U"&#xDC;"}})));
  expect_robot(utf8(edited(kUrdf, {{U"?>", U" encoding='ISO-8859-1'?><!-- © &#top -->"}})));
}

TEST_F(SavedFiles, AnotherEncodingIsRefusedAtItsLine) {
  EXPECT_THAT(robot_error(units(kUrdf, 1)), mentions("pièce.urdf:2:", "save the file as UTF-8"));
  for (const char* bytes : {"\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82"}) {
    EXPECT_THAT(robot_error(utf8(kUrdf) + bytes), mentions("pièce.urdf:5:", "not valid UTF-8"));
  }
  for (const unsigned width : {2U, 4U}) {
    for (const bool big_endian : {false, true}) {
      EXPECT_THAT(robot_error(units(kUrdf, width, big_endian)), mentions("urdf:1:", "UTF-16", "as UTF-8"));
      EXPECT_THAT(robot_error(units(U"\uFEFF" + kUrdf, width, big_endian)), mentions("urdf:1:", "as UTF-8"));
    }
  }
}

TEST_F(SavedFiles, ATypographicCharacterInMarkupIsNamed) {
  const auto error = [this](const Edits& edits) { return robot_error(utf8(edited(kUrdf, edits))); };
  EXPECT_THAT(robot_error(utf8(with_quotes(kUrdf.substr(kUrdf.find(U'\n')), U'“', U'”'))),
              mentions("urdf:2:", "U+201C"));
  EXPECT_THAT(error({{U"0.5 -1.25", U"0.5 \u22121.25"}}), mentions("urdf:4:", "U+2212"));
  EXPECT_THAT(error({{U"0.5 -1.25", U"0.5\u00A0-1.25"}}), mentions("urdf:4:", "U+00A0"));
  // tinyxml2 takes these for other names, so the origin would be lost.
  EXPECT_THAT(error({{U" xyz", U" \u00A0xyz"}}), mentions("urdf:4:", "U+00A0"));
  EXPECT_THAT(error({{U"<origin ", U"<origin\u202F "}}), mentions("urdf:4:", "U+202F"));
  EXPECT_THAT(scene_error({{U"\"start\"", U"“start”"}}), mentions("json:4:", "\\u201cstart"));
  EXPECT_THAT(scene_error({{U" 1000", U"\u00A01000"}}), mentions("json:3:", "\\u00a0"));
}

TEST_F(SavedFiles, AScene) {
  for (const std::string& bytes : saved_every_way(kScene)) expect_scene(bytes);
  for (const std::string& bytes : saved_every_way(edited(kScene, {{U"\n", U" // \"it's\", [\n/* one\ntwo, */"}}))) {
    expect_scene(bytes);
  }
  EXPECT_THAT(scene_error({{U"1]", U"1, ]"}}), mentions("json:3:", "remove the comma"));
}

TEST_F(SavedFiles, ValidJsonAndXmlKeepTheirTypographicCharacters) {
  EXPECT_EQ(parse_scene(utf8(edited(kScene, {{U"étagère // 2,5 # /*", U"“a”\u00A0−1,] \\\" \\\\"}})), "").name,
            "“a”\u00A0−1,] \" \\");
  EXPECT_EQ(load_robot(write("urdf", utf8(edited(kUrdf, {{U"\"r\"", U"\"“r”\u00A0'>\""}})))).description().name,
            "“r”\u00A0'>");
}

TEST_F(SavedFiles, ATrajectory) {
  for (const std::string& bytes : saved_every_way(kTrajectory)) expect_trajectory(bytes);
}

TEST_F(SavedFiles, AMesh) {
  for (const auto& [extension, text] : kMeshes) {
    for (const std::string& bytes : saved_and_spelt_every_way(text)) expect_mesh(extension, bytes);
    expect_mesh(extension, units(text, 1));  // Its comments are not read, so they may be in Latin-1.
    expect_mesh(extension, utf8(edited(text, {{U"\n", U" \n\n\t"}})));
  }
  folder.write("mes pièces/les zéros.bin", std::string(36, '\0'));
  for (const std::string& bytes : saved_every_way(kCollada)) expect_mesh("dae", bytes);
  for (const std::string& bytes : saved_every_way(kGltf)) expect_mesh("gltf", bytes);
  expect_mesh("STL", utf8(edited(kMeshes[0].second, {{U"solid", U"SOLID"}, {U"vertex", U"VERTEX"}})));
  expect_mesh("obj", "v 0.5 \\\n-1.25 1000 1 1 1 1 # RGBA\nv 1 0 0\nv 0 1 0\nvn nan 0 0\nf -3//1 -2//1 -1//1\n");
}

TEST_F(SavedFiles, ADecimalCommaIsNamed) {
  const Edits comma{{U"0.5", U"0,5"}};
  EXPECT_THAT(robot_error(utf8(edited(kUrdf, comma))), mentions("urdf:4:", "0,5", "comma", "point"));
  EXPECT_THAT(scene_error(comma), mentions("json:4:", "not valid JSON", "0,5"));
  EXPECT_THAT(scene_error({{U"[0.5", U"[0,5"}}), mentions("xyz", "list of 4", "decimal commas"));
  EXPECT_THAT(scene_error({{U"0.5, -1.25, 1000", U"0.5, 1,000"}}), mentions("json:3:", "not valid JSON", "1,000"));
  EXPECT_THAT(scene_error({{U"[0.5", U"[\"0,5\""}}), mentions("xyz[0]", "decimal point"));
  auto meshes = kMeshes;
  meshes.emplace_back("dae", kCollada);
  for (const auto& mesh : meshes) {
    EXPECT_THAT(test::input_error_of([&] { return load_mesh(write(mesh.first, utf8(edited(mesh.second, comma)))); }),
                mentions("pièce." + mesh.first + ":", "comma", "point"));
  }
}

TEST_F(SavedFiles, WhatOtherProgramsPutInJsonIsNamed) {
  EXPECT_THAT(scene_error({{U"1000", U"NaN"}}), mentions("json:3:", "NaN"));
  EXPECT_THAT(scene_error({{U"1000", U"Infinity"}}), mentions("json:3:", "Infinity"));
  EXPECT_THAT(scene_error({{U"{\n", U"```json\n{\n"}}), mentions("json:1:", "```json"));
}

TEST_F(SavedFiles, WhatCannotBeReadIsNamedAtItsOwnLine) {
  EXPECT_THAT(scene_error({{U"{\n", U"{/* one\ntwo */ oops"}}), mentions("json:2:", "column 8"));
  EXPECT_THAT(scene_error({{U"}}\n}", U"}} /* and\n}"}}), mentions("json:6:", "missing closing '*/'"));
  EXPECT_THAT(scene_error({{U"\"start\"", U"\"start”"}}), mentions("json:4:", "\\u201d"));
  EXPECT_THAT(scene_error({{U"moi/r", U"moi\\arm"}}), mentions("json:2:", "write a path with /"));
  EXPECT_THAT(scene_error({{U"[0.5", U"[\"0.5\""}}), mentions("xyz[0]", "remove the quotes"));
  for (const char32_t* number : {U"1+2", U"1.2.3", U"1 000", U"1/**/2", U".", U"-", U"+-1", U"0x10", U"NaN", U",1"}) {
    EXPECT_THAT(scene_error({{U"1000", number}}), mentions("json:3:", "not valid JSON")) << utf8(number);
  }
  EXPECT_THAT(robot_error(utf8(edited(kUrdf, {{U"revolute\"", U"revolute”"}}))), mentions("urdf:3:", "not valid XML"));
  EXPECT_THAT(robot_error(utf8(edited(kUrdf, {{U"1000", U"1\u202F000"}}))), mentions("urdf:4:", "3 finite numbers"));
  EXPECT_THAT(robot_error(utf8(edited(kUrdf, {{U"1000", U"1&#0;000"}}))), mentions("urdf:4:", "&#"));
  EXPECT_THAT(robot_error(utf8(kUrdf) + '\0'), mentions("urdf:5:", "zero byte"));
  EXPECT_THAT(robot_error("<!-- a licence -->\n" + utf8(kUrdf)), mentions("urdf:2:", "must come first"));
}

/// Sets the C and the C++ locale, as a host program might. scripts/test builds the locale.
class GermanHost : public SavedFiles {
 protected:
  void SetUp() override {
    try {
      std::locale::global(std::locale("de_DE.UTF-8"));
    } catch (const std::runtime_error&) {
      if (std::getenv("LOCPATH") != nullptr) throw;
      GTEST_SKIP() << "there is no locale de_DE.UTF-8";
    }
    ASSERT_EQ(std::to_string(0.5), "0,500000");
  }
  void TearDown() override {
    if (!IsSkipped()) {
      EXPECT_EQ(std::to_string(0.5), "0,500000") << "the host's C locale was changed";
      EXPECT_EQ(std::locale().name(), "de_DE.UTF-8");
    }
    std::locale::global(std::locale::classic());
  }
};

TEST_F(GermanHost, ReadsAndWritesTheSameValues) {
  expect_robot(utf8(kUrdf));
  expect_scene(utf8(kScene));
  for (const auto& [extension, text] : kMeshes) expect_mesh(extension, utf8(edited(text, kSpellings[0])));
  expect_mesh("dae", utf8(kCollada));
  folder.write("mes pièces/les zéros.bin", std::string(36, '\0'));
  expect_mesh("gltf", utf8(kGltf));
  ScenePlanResult result;
  result.status = Status::kSuccess;
  result.trajectory = parse_trajectory(utf8(kTrajectory));
  result.joint_names = {"Gelenk Ü"};
  expect_trajectory(to_json(result));
  EXPECT_THAT(scene_error({{U"\"start\"", U"\"margin\": -1234.5, \"start\""}}), mentions("is -1234.5"));
}

TEST_F(GermanHost, ReadsXacroAndYaml) {
  folder.write("mes pièces/v.yaml", "\uFEFFx: 0.25\r\nz: 1000\r\n");
  const Edits computed{
      {U"0.5 -1.25 1000", U"${v['x'] * 2} ${float('-1.25')} ${v['z']}"},
      {U"name=\"r\">", U"name=\"r\"><xacro:property name=\"v\" value=\"${xacro.load_yaml('v.yaml')}\"/>"}};
  expect_robot(utf8(edited(kUrdf, computed)));
  const auto limits = write("yaml", "joint_limits:\n  Gelenk Ü: {has_velocity_limits: true, max_velocity: 0.125}\n");
  EXPECT_EQ(load_robot(write("urdf", utf8(kUrdf)), {.joint_limits = limits}).joints().at(0).velocity, 0.125);
}

TEST_F(GermanHost, ReadsWorlds) {
  const std::u32string world =
      UR"(<sdf version="1.7"><world name="w"><model name="étagère"><static>true</static>
<pose>0.5 -1.25 1000 0 0 0</pose><link name="l"><collision name="c"><geometry><sphere><radius>1.125</radius></sphere>
</geometry></collision></link></model></world></sdf>)";
  for (const std::string& bytes : saved_every_way(world)) {
    const WorldShape ball = load_world(write("sdf", bytes)).at(0);
    EXPECT_EQ(ball.name, "étagère");
    EXPECT_EQ(Vector3d(ball.X_FS.translation()), kPoint);
    EXPECT_EQ(std::get<Sphere>(ball.shape).radius, 1.125);
  }
}
}  // namespace
}  // namespace clearway
