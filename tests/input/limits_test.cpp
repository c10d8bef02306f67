#include "clearway/core/internal/limits.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "clearway/parsing/internal/read_file.hpp"
#include "clearway/parsing/load_mesh.hpp"
#include "parsing/src/xml.hpp"
#include "scenes/src/json.hpp"
#include "tests/support/data.hpp"
#include "tests/support/input_error.hpp"

namespace clearway::detail {
namespace {
using namespace std::chrono_literals;
using test::input_error_of;
using test::mentions;

std::string repeated(std::string_view part, std::size_t count) {
  std::string text;
  text.reserve(part.size() * count);
  for (; count > 0; --count) text += part;
  return text;
}

std::string xml_error(const std::string& text) {
  return input_error_of([&] { return parse_xml(text, "f"); });
}

std::string json_error(const std::string& text) {
  return input_error_of([&] { return parse_json(text, "f"); });
}

class Limits : public testing::Test {
 protected:
  std::filesystem::path pipe() {
    std::filesystem::path path = folder.path() / "pipe";
    EXPECT_EQ(::mkfifo(path.c_str(), 0600), 0);
    return path;
  }
  std::string mesh_error(const std::string& name, const std::string& bytes) {
    return input_error_of([&] { return load_mesh(folder.write(name, bytes)); });
  }
  test::TempDir folder;
};

TEST_F(Limits, ALargeFileIsRefusedByItsSize) {
  const auto file = folder.write("big.stl", "12345");
  EXPECT_EQ(read_file(file, 5), "12345");
  EXPECT_THAT(input_error_of([&] { return read_file(file, 4); }), mentions("larger than"));
  std::filesystem::resize_file(file, kMaxDocumentBytes + 1);  // It is sparse, and takes no room.
  EXPECT_THAT(input_error_of([&] { return read_xml(file); }), mentions("big.stl", "256 MiB"));
  std::filesystem::resize_file(file, kMaxFileBytes + 1);
  EXPECT_THAT(input_error_of([&] { return load_mesh(file); }), mentions("big.stl", "1024 MiB"));
}

TEST_F(Limits, ADeviceIsRefused) {
  EXPECT_THAT(input_error_of([] { return read_text_file("/dev/zero"); }), mentions("/dev/zero", "device"));
}

TEST_F(Limits, APipeIsReadToItsEnd) {
  const auto path = pipe();
  const std::string text = repeated("a line\n", 50'000);
  const std::jthread writer([&] { std::ofstream(path) << text; });
  EXPECT_EQ(read_text_file(path), text);
}

TEST_F(Limits, APipeWithNoWriterOrASilentOneIsGivenUp) {
  const auto path = pipe();
  const auto read = [&] { return read_file(path, 1000, 20ms); };
  EXPECT_THAT(input_error_of(read), mentions("pipe", "not ended"));
  const int writer = ::open(path.c_str(), O_RDWR);
  ASSERT_EQ(::write(writer, "{", 1), 1);
  EXPECT_THAT(input_error_of(read), mentions("pipe", "not ended"));
  ::close(writer);
}

TEST_F(Limits, APipeThatNeverEndsIsCutOff) {
  const auto path = pipe();
  const std::jthread writer([&path](const std::stop_token& stop) {
    const int end = ::open(path.c_str(), O_RDWR | O_NONBLOCK);
    const std::string block(4096, ' ');
    while (!stop.stop_requested()) {
      if (::write(end, block.data(), block.size()) < 0) std::this_thread::yield();
    }
    ::close(end);
  });
  EXPECT_THAT(input_error_of([&] { return read_text_file(path, 1U << 20U); }), mentions("larger than 1 MiB"));
}

TEST_F(Limits, Xml) {
  const auto nested = [](std::size_t depth) {
    return repeated("<a x='>'><b/>\n", depth - 1) + repeated("</a>", depth - 1);
  };
  EXPECT_EQ(parse_xml(nested(kDeepestXml), "f").children.size(), 2);
  EXPECT_THAT(xml_error(nested(1000)), mentions("f:", "nested too deeply"));
  EXPECT_THAT(xml_error("<a>" + repeated("<b/>", kMaxXmlElements) + "</a>"), mentions("more than 2000000 elements"));
  std::string attributes;
  for (std::size_t i = 0; i < kMaxXmlAttributes; ++i) attributes += " a" + std::to_string(i) + "='='";
  EXPECT_EQ(parse_xml("<a" + attributes + "/>", "f").attributes.size(), kMaxXmlAttributes);
  EXPECT_THAT(xml_error("<a b=''" + attributes + "/>"), mentions("more than 200 attributes"));
}

TEST_F(Limits, Json) {
  const auto nested = [](std::size_t depth) { return repeated("[", depth) + repeated("]", depth); };
  EXPECT_EQ(parse_json(nested(kDeepestJson), "f").children.size(), 1);
  EXPECT_THAT(json_error(nested(kDeepestJson + 1)), mentions("f: [0]", "nested more than 64 deep"));
  const std::string items = repeated("0,", kMaxTrajectoryPoints);
  EXPECT_EQ(parse_json("[" + items.substr(0, items.size() - 1) + "]", "f").children.size(), kMaxTrajectoryPoints);
  EXPECT_THAT(json_error("[" + items + "0]"), mentions("more than 500000 points"));
  EXPECT_THAT(json_error("[" + repeated("[" + items + "],", kMaxJsonValues / kMaxTrajectoryPoints) + "]"),
              mentions("more than 16000000 values"));
}

std::string collada(const std::string& library, const std::string& placed) {
  return R"(<COLLADA version="1.4.1"><library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="a" count="9">0 0 0 1 0 0 0 1 0</float_array><technique_common>
<accessor source="#a" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source><vertices id="v">
<input semantic="POSITION" source="#p"/></vertices><triangles count="5000">
<input semantic="VERTEX" source="#v" offset="0"/><p>)" +
         repeated("0 1 2 ", 5000) + "</p></triangles></mesh></geometry></library_geometries><library_nodes>" + library +
         R"(</library_nodes><library_visual_scenes><visual_scene id="s"><node>)" + placed +
         R"(</node></visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>)";
}

/// Node n places node n - 1 twice.
std::string doubling(int levels) {
  const auto instance = [](int level) { return "<instance_node url='#n" + std::to_string(level) + "'/>"; };
  std::string library = "<node id='n0'><instance_geometry url='#g'/></node>";
  for (int level = 1; level <= levels; ++level) {
    library += "<node id='n" + std::to_string(level) + "'>" + repeated(instance(level - 1), 2) + "</node>";
  }
  return collada(library, instance(levels));
}

TEST_F(Limits, TrianglesAreCountedWithEveryCopy) {
  EXPECT_EQ(load_mesh(folder.write("a.dae", doubling(2))).triangles().size(), 20'000);
  EXPECT_THAT(mesh_error("a.dae", doubling(11)), mentions("a.dae", "more than 10000000 triangles"));
  EXPECT_THAT(mesh_error("a.dae", doubling(40)), mentions("a.dae", "more than 2000000 elements"));
  EXPECT_THAT(
      mesh_error("a.dae", collada("<node id='n'><instance_node url='#n'/></node>", "<instance_node url='#n'/>")),
      mentions("within itself"));
  EXPECT_THAT(mesh_error("a.dae", collada("", repeated("<node>", 50'000) + repeated("</node>", 50'000))),
              mentions("nested too deeply"));
  EXPECT_THAT(mesh_error("a.ply", "ply\nformat ascii 1.0\nelement face 10000001\nend_header\n"),
              mentions("more than 10000000 triangles"));
}
}  // namespace
}  // namespace clearway::detail
