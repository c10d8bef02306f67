// Tables of poses as people save them.
#include <gmock/gmock.h>

#include <numbers>

#include "clearway/parsing/load_tool_path.hpp"
#include "tests/support/data.hpp"
#include "tests/support/input_error.hpp"

namespace clearway::test {
namespace {
std::vector<Pose> load(const std::string& text) { return load_tool_path(TempDir().write("seam.csv", text)); }

TEST(PathFile, IsReadHoweverItWasSaved) {
  for (const char* text :
       {"x,y,z,qx,qy,qz,qw\n1,2,3,0,0,0,1\n0.5,0,0,1,0,0,0\n",
        "\xEF\xBB\xBFX;Y;Z;QX;QY;QZ;QW\r\n1;2;3;0;0;0;1\r\n\r\n5e-1;0;0;1;0;0;0\r\n;;;;;;\r\n",
        "# from CAM\nindex\tqw\tqx\tqy\tqz\tx\ty\tz\n0\t1\t0\t0\t0\t1\t2\t3\n1\t0\t1\t0\t0\t.5\t0\t0",
        "\"x\", \"y\", \"z\", \"qx\", \"qy\", \"qz\", \"qw\",\n1, 2, 3, 0, 0, 0, 1,\n0.5, 0, 0, 0.999, 0, 0, 0,\n"}) {
    const std::vector<Pose> poses = load(text);
    ASSERT_EQ(poses.size(), 2) << text;
    EXPECT_TRUE(poses[0].isApprox(make_pose({1, 2, 3}))) << text;
    EXPECT_TRUE(poses[1].isApprox(make_pose({0.5, 0, 0}, {std::numbers::pi, 0, 0}))) << text;
  }
}

TEST(PathFile, NamesTheLineAndTheCause) {
  const auto error_of = [](const std::string& text) { return input_error_of([&text] { return load(text); }); };
  const std::string start = "x,y,z,qx,qy,qz,qw\n0,0,0,0,0,0,1\n";
  EXPECT_THAT(error_of("0,0,0,0,0,0,1\n1,0,0,0,0,0,1\n"), mentions("seam.csv:1", "no header"));
  EXPECT_THAT(error_of("x,y,z,i,j,k\n"), mentions("seam.csv:1", "no column 'qx'"));
  EXPECT_THAT(error_of("x,y,z,qx,qy,qz,qw,feed\n"), mentions("seam.csv:1", "'feed'"));
  EXPECT_THAT(error_of(start + "0,5,0,0,0,0,0,1\n"), mentions("seam.csv:3", "comma"));
  EXPECT_THAT(error_of(start + "1,0,0,0,0"), mentions("seam.csv:3", "cut short"));
  EXPECT_THAT(error_of(start + "#N/A,0,0,0,0,0,1\n"), mentions("seam.csv:3", "#N/A"));
  EXPECT_THAT(error_of(start + "1,0,0,0,0,90,1\n"), mentions("seam.csv:3", "unit quaternion"));
  EXPECT_THAT(error_of(start), mentions("1 poses"));
}
}  // namespace
}  // namespace clearway::test
