#include "clearway/kinematics/forward.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "clearway/core/error.hpp"
#include "clearway/kinematics/internal/frame_tree.hpp"
#include "clearway/parsing/load_robot.hpp"
#include "tests/support/data.hpp"
#include "tests/support/robots.hpp"

namespace clearway {
namespace {
TEST(Forward, MatchesThePlanarArmsClosedForm) {
  const JointGroup arm = test::all_joints(test::planar_arm());
  detail::Random random(1);
  for (int i = 0; i < 100; ++i) {
    const Config q = test::random_config(arm, random);
    const Pose expected =
        make_pose({0.5 * std::cos(q[0]) + 0.3 * std::cos(q.sum()), 0.5 * std::sin(q[0]) + 0.3 * std::sin(q.sum()), 0},
                  {0, 0, q.sum()});
    ASSERT_TRUE(link_pose(arm, "tool", q).isApprox(expected, 1e-14)) << q.transpose();
  }
}

TEST(Forward, UsesTheRootsPoseAndHeldJoints) {
  RobotDescription description = test::gantry();
  description.X_WR = make_pose({0, 0, 2}, {0, 0, std::numbers::pi / 2});
  const JointGroup group(Robot(description), {"slide_y"}, {.held = {{"slide_x", 0.25}}});
  EXPECT_TRUE(
      link_pose(group, "tool", Config::Constant(1, 0.5)).translation().isApprox(Eigen::Vector3d(-0.5, 0.25, 2)));
}

TEST(Forward, MatchesPinocchioOnRealRobots) {
  const auto data = test::shared_data();
  if (!data) GTEST_SKIP() << "CLEARWAY_DATA is absent";
  const std::filesystem::path folder = *data / "urdf";
  std::ifstream file(folder / "expected.json");
  const nlohmann::json expected = nlohmann::json::parse(file);
  int compared = 0;
  for (const auto& [name, entry] : expected.at("files").items()) {
    if (!entry.at("valid").get<bool>()) continue;
    SCOPED_TRACE(name);
    try {
      const JointGroup group(load_robot(folder / name, {.read_meshes = false}));
      for (const auto& sample : entry.at("fk")) {
        const Config q = group.config(sample.at("q").get<JointValues>());
        for (const auto& [link, numbers] : sample.at("poses").items()) {
          const auto x = numbers.get<std::array<double, 7>>();
          const Pose X_WL = link_pose(group, link, q);
          EXPECT_LT((X_WL.translation() - Eigen::Vector3d(x[0], x[1], x[2])).norm(), 1e-9) << link;
          EXPECT_LT((X_WL.linear() - Eigen::Quaterniond(x[6], x[3], x[4], x[5]).matrix()).norm(), 1e-9) << link;
          ++compared;
        }
      }
    } catch (const InputError& error) {
      ADD_FAILURE() << error.what();
    }
  }
  EXPECT_GT(compared, 400);
}

TEST(Forward, JacobianMatchesFiniteDifferences) {
  const JointGroup group = test::all_joints(test::branching_robot());
  detail::Random random(2);
  constexpr double kStep = 1e-6;
  for (const Link& link : group.robot().links()) {
    const Config q = test::random_config(group, random);
    const Jacobian jacobian = link_jacobian(group, link.name, q);
    ASSERT_EQ(jacobian.cols(), group.size());
    for (Eigen::Index i = 0; i < q.size(); ++i) {
      const Pose before = link_pose(group, link.name, q - kStep / 2 * Config::Unit(q.size(), i));
      const Pose after = link_pose(group, link.name, q + kStep / 2 * Config::Unit(q.size(), i));
      const Eigen::AngleAxisd turn(Eigen::Matrix3d(after.linear() * before.linear().transpose()));
      EXPECT_LT((jacobian.col(i).head<3>() - (after.translation() - before.translation()) / kStep).norm(), 1e-8);
      EXPECT_LT((jacobian.col(i).tail<3>() - turn.angle() / kStep * turn.axis()).norm(), 1e-8);
    }
  }
}

TEST(Forward, FrameTreeAndLinkPosesAgreeWithLinkPose) {
  const Robot robot(test::branching_robot());
  detail::Random random(3);
  for (const JointGroup& group :
       {JointGroup(robot), JointGroup(robot, {"roll", "waist"}, {.held = {{"bend", 0.4}, {"extend", 0.3}}})}) {
    const detail::FrameTree tree(group);
    std::vector<detail::Rigid> X_RF(tree.frames.size());
    for (int trial = 0; trial < 20; ++trial) {
      const Config q = test::random_config(group, random);
      tree.forward(q.data(), X_RF.data());
      const std::vector<Pose> X_WL = link_poses(group, q);
      ASSERT_EQ(X_WL.size(), robot.links().size());
      for (std::size_t i = 0; i < X_WL.size(); ++i) {
        EXPECT_TRUE(X_WL[i].isApprox(link_pose(group, robot.links()[i].name, q), 1e-14));
        const detail::Rigid a = detail::to_rigid(X_WL[i]);
        const detail::Rigid b =
            detail::to_rigid(robot.description().X_WR) * X_RF[tree.links[i].frame] * tree.links[i].X_FL;
        EXPECT_LT(norm(a.x - b.x) + norm(a.y - b.y) + norm(a.z - b.z) + norm(a.p - b.p), 1e-13);
      }
    }
  }
}

TEST(Forward, RefusesBadInput) {
  const JointGroup arm = test::all_joints(test::planar_arm());
  EXPECT_THROW((void)link_pose(arm, "toll", Config::Zero(2)), InputError);
  EXPECT_THROW((void)link_pose(arm, "tool", Config::Zero(3)), InputError);
  EXPECT_THROW((void)link_poses(arm, Config::Constant(2, NAN)), InputError);
  EXPECT_THROW((void)link_jacobian(arm, "tool", Config::Zero(1)), InputError);
}
}  // namespace
}  // namespace clearway
