#include <numbers>

#include "clearway/core/internal/random.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "clearway/core/pose.hpp"
#include "clearway/core/shape.hpp"
#include "tests/support/input_error.hpp"

namespace clearway {
namespace {
using Eigen::Vector3d;
using test::input_error_of;
using test::mentions;
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

TEST(Pose, RollComesBeforeYawAboutFixedAxes) {
  const Pose pose = make_pose({1, 2, 3}, {std::numbers::pi / 2, 0, std::numbers::pi / 2});
  EXPECT_TRUE((pose * Vector3d(1, 0, 0)).isApprox(Vector3d(1, 3, 3)));
  EXPECT_TRUE((pose * Vector3d(0, 1, 0)).isApprox(Vector3d(1, 2, 4)));
}

TEST(Mesh, JoinsEqualVerticesAndDropsUnusedOnes) {
  const Mesh mesh({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {9, 9, 9}, {-0.0, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                  {{0, 1, 2}, {4, 5, 6}});
  EXPECT_THAT(mesh.vertices(),
              testing::ElementsAre(Vector3d(0, 0, 0), Vector3d(1, 0, 0), Vector3d(0, 1, 0), Vector3d(0, 0, 1)));
  EXPECT_THAT(mesh.triangles(), testing::ElementsAre(Mesh::Triangle{0, 1, 2}, Mesh::Triangle{0, 2, 3}));
}

TEST(Mesh, RefusesWhatIsNotGeometry) {
  const std::vector<Vector3d> vertices{{0, 0, 0}, {1, 0, 0}, {0, kNan, 0}};
  EXPECT_THAT(input_error_of([&] { return Mesh(vertices, {}); }), mentions("no triangles"));
  EXPECT_THAT(input_error_of([&] { return Mesh(vertices, {{0, 1, 3}}); }), mentions("vertex 3"));
  EXPECT_THAT(input_error_of([&] { return Mesh(vertices, {{0, 1, 2}}); }), mentions("vertex 2", "not finite"));
}

TEST(Validate, TellsRigidPosesAndRealSizesFromOthers) {
  Pose pose = make_pose({1, 2, 3}, {0.1, 0.2, 0.3});
  EXPECT_EQ(detail::fault_of(pose), nullptr);
  pose.linear() *= -1;
  EXPECT_THAT(detail::fault_of(pose), mentions("not a rotation"));
  EXPECT_THAT(detail::fault_of(make_pose({kNan, 0, 0})), mentions("not finite"));
  EXPECT_EQ(detail::fault_of(Shape(Sphere{0})), nullptr);
  EXPECT_NE(detail::fault_of(Shape(Cylinder{1, -1})), nullptr);
  EXPECT_NE(detail::fault_of(Shape(Box{{1, kNan, 1}})), nullptr);
}

TEST(Text, SpellsNumbersAndNames) {
  EXPECT_EQ(detail::number(1.23456789), "1.23457");
  EXPECT_EQ(detail::millimetres(0.0042), "4.2 mm");
  EXPECT_EQ(detail::quote_all({"a", "b"}), "'a', 'b'");
  EXPECT_THAT(detail::quote_all(std::vector<std::string>(23, "a")), testing::EndsWith("and 3 more"));
  EXPECT_EQ(detail::did_you_mean("elbwo", {"wrist", "elbow", "el"}), "; did you mean 'elbow'?");
  EXPECT_EQ(detail::did_you_mean("elbow", {}), "");
}

TEST(Random, RepeatsForASeedAndFillsItsRangeEvenly) {
  EXPECT_EQ(detail::Random(7).next(), detail::Random(7).next());
  EXPECT_NE(detail::Random(7).next(), detail::Random(8).next());
  detail::Random random(1);
  std::vector<int> counts(10);
  for (int i = 0; i < 10'000; ++i) {
    ++counts.at(static_cast<std::size_t>(random.below(10)));
    ++counts.at(static_cast<std::size_t>(random.uniform(0, 10)));
  }
  EXPECT_THAT(counts, testing::Each(testing::AllOf(testing::Gt(1'800), testing::Lt(2'200))));
}
}  // namespace
}  // namespace clearway
