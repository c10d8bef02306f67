// PLY, PCD and XYZ files.
#include <lzf.h>

#include "tests/clouds/files.hpp"

namespace clearway::test {
namespace {
using testing::ElementsAre;
using testing::IsEmpty;
using Points = std::vector<Eigen::Vector3d>;

Points both() { return {{0.5, -1.25, 2}, {3, 4.5, -6}}; }

/// With an element before the vertices and one after, lists, and coordinates of three types out of order.
std::string ply(const std::string& format) {
  std::string text = "ply\nformat " + format +
                     " 1.0\ncomment a test\nelement range 1\nproperty list uchar int cells\nelement vertex 2\n"
                     "property short z\nproperty uchar red\nproperty float x\nproperty list ushort float32 extra\n"
                     "property double y\nelement face 0\nproperty list uchar int vertex_indices\n"
                     "element camera 1\nproperty float x\nend_header\n";
  if (format == "ascii") return text + "2 7 8\n2 255 0.5 1 9 -1.25\n-6 0 3 0 4.5\n1\n";
  const auto put = [&](auto... values) {
    ((text += bytes_of(values, format == "binary_big_endian" ? std::endian::big : std::endian::little)), ...);
  };
  put('\2', 7, 8, short{2}, '\xFF', 0.5F, short{1}, 9.0F, -1.25, short{-6}, '\0', 3.0F, short{0}, 4.5, 1.0F);
  return text;
}

/// An image of three pixels, of which the second saw nothing.
std::string pcd(const std::string& encoding) {
  const std::string header =
      "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\nFIELDS normal x y _ z\nSIZE 4 4 8 1 4\nTYPE F F F U F\n"
      "COUNT 2 1 1 4 1\nWIDTH 1\nHEIGHT 3\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 3\nDATA " +
      encoding + "\n";
  if (encoding == "ascii") return header + "9 9 0.5 -1.25 0 0 0 0 2\n9 9 nan nan 0 0 0 0 -nan\n9 9 3 4.5 0 0 0 0 -6\n";
  std::string data;
  const auto put = [&](auto... values) { ((data += bytes_of(values)), ...); };
  if (encoding == "binary") {
    put(9.F, 9.F, 0.5F, -1.25, 0, 2.F, 9.F, 9.F, NAN, 0.0, 0, NAN, 9.F, 9.F, 3.F, 4.5, 0, -6.F);
    return header + data;
  }
  put(9.F, 9.F, 9.F, 9.F, 9.F, 9.F, 0.5F, NAN, 3.F, -1.25, 0.0, 4.5, 2.F, NAN, -6.F);
  std::string packed(200, '\0');
  const auto size = static_cast<unsigned>(data.size());
  packed.resize(lzf_compress(data.data(), size, packed.data(), 200));
  return header + bytes_of(static_cast<unsigned>(packed.size())) + bytes_of(size) + packed;
}

std::string with_crlf(const std::string& text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : text) saved += c == '\n' ? "\r\n" : std::string(1, c);
  return saved;
}

TEST_F(CloudFiles, PlyIsReadInEachFormatAndRefusedIfCut) {
  for (const std::string format : {"ascii", "binary_little_endian", "binary_big_endian"}) {
    SCOPED_TRACE(format);
    const PointCloud cloud = load("a.ply", ply(format));
    EXPECT_EQ(cloud.points(), both());
    EXPECT_EQ(cloud.radius(), 0.01);
    EXPECT_THAT(cloud.sides(), IsEmpty());
    EXPECT_THAT(warnings, IsEmpty());
    expect_cuts_refused("a.ply", ply(format), format == "ascii" ? 1 : 0);
    expect_damage_survived("a.ply", ply(format));
    EXPECT_THAT(error("a.ply", ply(format) + "1 2 3\n"), mentions("more data than its header counts"));
  }
  EXPECT_EQ(load("A.PLY", with_crlf(ply("ascii"))).points(), both());
  EXPECT_EQ(load("misnamed.dat", ply("binary_big_endian")).points(), both());
}

TEST_F(CloudFiles, PlyFaultsAreExplained) {
  const auto fault = [&](const char* from, const char* to) { return error("a.ply", replaced(ply("ascii"), from, to)); };
  EXPECT_THAT(fault("double y", "double w"), mentions("property 'y'"));
  EXPECT_THAT(fault("double y", "real y"), mentions("a.ply:11", "'real'"));
  EXPECT_THAT(fault("vertex 2", "vertex -2"), mentions("a.ply:6", "not a count"));
  EXPECT_THAT(fault("vertex 2", "vertex 4000000000"), mentions("limit of 20000000"));
  EXPECT_THAT(fault("4.5", "4.5 1"), mentions("a.ply:19", "6 values"));
  EXPECT_THAT(fault("4.5", "4,5"), mentions("a.ply:19", "not a comma"));
  EXPECT_THAT(fault("ascii", "text"), mentions("'format'"));
  load("a.ply", replaced(replaced(ply("ascii"), "face 0", "face 1"), "4.5\n", "4.5\n3 0 1 0\n"));
  EXPECT_THAT(warnings, ElementsAre(mentions("faces", "'mesh'")));
}

TEST_F(CloudFiles, PcdIsReadInEachEncodingAndRefusedIfCut) {
  for (const std::string encoding : {"ascii", "binary", "binary_compressed"}) {
    SCOPED_TRACE(encoding);
    EXPECT_EQ(load("a.pcd", pcd(encoding)).points(), both());
    EXPECT_THAT(warnings, ElementsAre(mentions("a.pcd", "1 of 3 points are not finite")));
    expect_cuts_refused("a.pcd", pcd(encoding), encoding == "ascii" ? 1 : 0);
    expect_damage_survived("a.pcd", pcd(encoding));
    EXPECT_THAT(error("a.pcd", pcd(encoding) + "1 2 3\n"), mentions("more data than its header counts"));
  }
  EXPECT_EQ(load("a.pcd", pcd("binary") + std::string(4000, '\0')).points(), both()) << "PCL pads to a page";
  EXPECT_EQ(load("a.pcd", with_crlf(pcd("ascii"))).points(), both());
}

TEST_F(CloudFiles, PcdViewpointIsReportedButNotApplied) {
  EXPECT_EQ(load("a.pcd", replaced(pcd("binary"), "0 0 0 1 0 0 0", "1 2 3 0.6 0.8 0 0")).points(), both());
  EXPECT_THAT(warnings, testing::Contains(mentions("VIEWPOINT", "xyz [1, 2, 3], quat_xyzw [0.8, 0, 0, 0.6]")));
}

TEST_F(CloudFiles, PcdFaultsAreExplained) {
  const auto fault = [&](const char* from, const char* to) {
    return error("a.pcd", replaced(pcd("binary_compressed"), from, to));
  };
  EXPECT_THAT(fault("x y _", "x w _"), mentions("field 'y'"));
  EXPECT_THAT(fault("POINTS 3", "POINTS 2"), mentions("'WIDTH' times its 'HEIGHT'"));
  EXPECT_THAT(fault("SIZE 4 4 8", "SIZE 4 3 8"), mentions("field 'x'", "SIZE"));
  EXPECT_THAT(fault("SIZE 4 4 8", "SIZE 4 8"), mentions("a.pcd:4", "each of the 5 fields"));
  EXPECT_THAT(fault("COUNT 2", "COUNT 3"), mentions("damaged"));
  EXPECT_THAT(fault("COUNT 2", "COUNT 4000000000"), mentions("'COUNT'"));
  EXPECT_THAT(fault("binary_compressed", "binary_zipped"), mentions("a.pcd:11", "'DATA'"));
}

TEST_F(CloudFiles, XyzIsReadAsPeopleSaveIt) {
  for (const std::string& text : std::vector<std::string>{
           "0.5 -1.25 2\n3 4.5 -6\n",
           "  .5\t-1.25\t2e0\r\r+3 4.5 -6. # the last",
           with_crlf("X,Y,Z,label\n0.5, -1.25, 2,top shelf\n3,4.5,-6,\n,,,\n"),
           "0.5;-1.25;2;\n3;4.5;-6;\n",
           "Scan of cell 3\n# x y z in metres\n0.5 -1.25 2 255 0 0\n// more\n3 4.5 -6 0 0 0\n",
           ",z (m),\"x\",y\n0,2,\"0.5\",-1.25\n1,-6,3,4.5\n",
           "//id X Y Z\n2\n7 0.5 -1.25 2\n8 3 4.5 -6\n",
           "name,x,y,z\nA,0.5,-1.25,2\nB,3,4.5,-6\n",
       }) {
    EXPECT_EQ(load("a.csv", text).points(), both()) << text;
    EXPECT_THAT(warnings, IsEmpty());
  }
  EXPECT_EQ(load("a.xyz", "NaN NaN NaN\n0.5 -1.25 2\n0 0 inf\n3 4.5 -6\n").points(), both());
  EXPECT_THAT(warnings, ElementsAre(mentions("2 of 4 points")));
}

TEST_F(CloudFiles, XyzNeverLosesARow) {
  EXPECT_THAT(error("a.xyz", "1 2 3\n4 5"), mentions("a.xyz:2", "cut short"));
  EXPECT_THAT(error("a.xyz", "1 2 3 9\n4 5 6"), mentions("a.xyz:2", "cut short"));
  EXPECT_THAT(error("a.xyz", "1 2\n4 5 6\n"), mentions("a.xyz:1", "3 values"));
  EXPECT_THAT(error("a.xyz", "O.1 2 3\n4 5 6\n"), mentions("a.xyz:1", "'O.1' is not a number"));
  EXPECT_THAT(error("a.xyz", "1 2 3\nx y z\n"), mentions("a.xyz:2", "'x' is not a number"));
  EXPECT_THAT(error("a.csv", "0,5;1,5;2\n"), mentions("a.csv:1", "not a comma"));
  EXPECT_THAT(error("a.xyz", "0,5 1,5 2,5\n"), mentions("a.xyz:1", "not a comma"));
  EXPECT_THAT(error("a.csv", "\"0,5\",\"1,5\",\"2,5\"\n"), mentions("a.csv:1", "not a comma"));
  EXPECT_THAT(error("a.csv", "id,x,y,z\n1,2,3\n"), mentions("a.csv:2", "4 columns"));
  EXPECT_THAT(error("a.csv", "x,y,z\n0,5,1,5,2,5\n"), mentions("a.csv:2", "3 columns"));
  EXPECT_THAT(error("a.csv", "1,2,3\n#DIV/0!,5,6\n"), mentions("a.csv:2", "#DIV/0!"));
  EXPECT_THAT(error("a.pts", "3\n1 2 3\n4 5 6\n"), mentions("2 points", "counts 3"));
}

TEST_F(CloudFiles, NeedPointsARadiusAndAKnownFormat) {
  EXPECT_THAT(error("a.xyz", "x y z\n"), mentions("a.xyz", "no points"));
  EXPECT_THAT(error("a.xyz", "nan nan nan\n"), mentions("is finite"));
  EXPECT_THAT(error("a.xyz", "1e9 0 0\n"), mentions("a.xyz", "1e7 m"));
  EXPECT_THAT(error("a.las", "LASF"), mentions("convert it"));
  EXPECT_THAT(input_error_of([&] { return load("a.xyz", "1 2 3\n", {}); }), mentions("need a 'radius'"));
  EXPECT_THAT(input_error_of([&] { return load_point_cloud(folder.path() / "no.ply"); }), mentions("no such file"));
}

TEST_F(CloudFiles, InMillimetresAreScaledOrDoubted) {
  const std::string text = "500 -1250 2000\n3000 4500 -6000\n";
  load("a.xyz", text);
  EXPECT_THAT(warnings, ElementsAre(mentions("millimetres", "'scale'")));
  const PointCloud cloud = load("a.xyz", text, {.radius = 0.01, .scale = 0.001});
  EXPECT_TRUE(cloud.points().at(1).isApprox(both()[1]));
  EXPECT_EQ(cloud.radius(), 0.01);
  EXPECT_THAT(warnings, IsEmpty());
}
}  // namespace
}  // namespace clearway::test
