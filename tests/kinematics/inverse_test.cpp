#include "clearway/kinematics/inverse.hpp"

#include "clearway/core/error.hpp"
#include "clearway/kinematics/forward.hpp"
#include "clearway/kinematics/internal/ik_stream.hpp"
#include "tests/kinematics/on_each_target.hpp"
#include "tests/support/robots.hpp"

namespace clearway {
namespace {
using detail::IkStream;
using detail::Random;
using std::numbers::pi;
using test::all_joints;
using test::random_config;

using Ik = test::OnEachTarget;
CLEARWAY_ON_EACH_TARGET(Ik);

/// Judged by `link_pose`, which shares no arithmetic with the solver.
testing::AssertionResult solves(const JointGroup& group, const PoseGoal& goal, const std::optional<Config>& q) {
  if (!q) return testing::AssertionFailure() << "no solution";
  const Pose X_LG = link_pose(group, goal.link, *q).inverse() * goal.X_WL;
  const double distance = X_LG.translation().norm();
  const double angle = Eigen::AngleAxisd(X_LG.linear()).angle();
  const bool inside = (*q - group.limits().lower).minCoeff() >= 0 && (group.limits().upper - *q).minCoeff() >= 0;
  if (inside && distance <= goal.position_tolerance && angle <= goal.orientation_tolerance) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << q->transpose() << (inside ? "" : " is outside the limits and") << " misses by "
                                     << distance << " m and " << angle << " rad";
}

PoseGoal goal_at(const JointGroup& group, ConfigView q) { return {"tool", link_pose(group, "tool", q)}; }

Eigen::Vector3d random_direction(Random& random) {
  return Eigen::Vector3d{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)}.normalized();
}

TEST_P(Ik, ReachesReachablePosesWellInsideTolerance) {
  Random random(1);
  for (const RobotDescription& robot :
       {test::planar_arm(), test::gantry(), test::branching_robot(), test::serial_arm(5), test::serial_arm(6),
        test::serial_arm(7), test::serial_arm(7, 0.02), test::serial_arm(7, 30), test::serial_arm(20)}) {
    const JointGroup group = all_joints(robot);
    int exact = 0;
    for (int i = 0; i < 200; ++i) {
      PoseGoal goal = goal_at(group, random_config(group, random));
      const auto q = inverse_kinematics(group, goal, random_config(group, random), i);
      ASSERT_TRUE(solves(group, goal, q)) << robot.name << " with " << group.size() << " joints";
      goal.position_tolerance = goal.orientation_tolerance = 2e-9;
      if (solves(group, goal, q)) ++exact;
    }
    EXPECT_GE(exact, 198) << robot.name << " with " << group.size() << " joints";
  }
}

TEST_P(Ik, ReachesPosesOnLimitsAndNearSingularities) {
  Random random(2);
  for (const int count : {4, 6, 7}) {
    const JointGroup arm = all_joints(test::serial_arm(count));
    for (int i = 0; i < 300; ++i) {
      Config q = random_config(arm, random);
      for (int joint = 0; joint < count; ++joint) {
        const int kind = random.below(6);
        if (kind == 0) q[joint] = arm.limits().lower[joint];
        if (kind == 1) q[joint] = arm.limits().upper[joint];
        if (kind == 2) q[joint] *= std::pow(10, -random.uniform(1, 12));
      }
      if (i == 0) q.setZero();
      const PoseGoal goal = goal_at(arm, q);
      ASSERT_TRUE(solves(arm, goal, inverse_kinematics(arm, goal, random_config(arm, random), i))) << q.transpose();
    }
  }
}

TEST_P(Ik, ReachesPosesThatOnlyTheToleranceAllows) {
  Random random(3);
  const JointGroup arm = all_joints(test::serial_arm(4));
  for (const auto& [metres, radians] : {std::pair{1e-5, 1e-4}, {1e-5, 0.3}, {0.02, 1e-4}, {0.05, 0.2}, {1e-5, pi}}) {
    for (int i = 0; i < 100; ++i) {
      PoseGoal goal{"tool", link_pose(arm, "tool", random_config(arm, random)), metres, radians};
      goal.X_WL.translate(0.9 * metres * random_direction(random));
      goal.X_WL.rotate(Eigen::AngleAxisd(0.9 * radians, random_direction(random)));
      ASSERT_TRUE(solves(arm, goal, inverse_kinematics(arm, goal, random_config(arm, random), i)))
          << metres << " m, " << radians << " rad";
    }
  }
}

TEST_P(Ik, TellsJustInsideReachFromJustOutside) {
  const JointGroup arm = all_joints(test::planar_arm());
  const PoseGoal inside{"tool", make_pose({0.8 + 0.9e-5, 0, 0})};
  EXPECT_TRUE(solves(arm, inside, inverse_kinematics(arm, inside, Eigen::Vector2d(1, 1))));
  EXPECT_FALSE(inverse_kinematics(arm, {"tool", make_pose({0.8 + 1.1e-5, 0, 0})}, Eigen::Vector2d(1, 1)));
}

TEST_P(Ik, StaysOnTheBranchOfANearbyStart) {
  Random random(4);
  const JointGroup arm = all_joints(test::serial_arm(7));
  for (int i = 0; i < 200; ++i) {
    const Config q_goal = random_config(arm, random);
    const Config q_near = q_goal + 0.01 * random_config(arm, random);
    const auto q = inverse_kinematics(arm, goal_at(arm, q_goal), q_near, i);
    ASSERT_TRUE(q);
    EXPECT_LT((*q - q_near).norm(), 0.5) << q_goal.transpose();
  }
}

TEST_P(Ik, TakesTheWholeTurnNearestTheStartThatLimitsAllow) {
  const auto solve = [](JointType type, double start, double yaw) {
    RobotDescription robot = test::bare_base("turntable");
    test::add_joint(robot, "turn", type, "base", "tool", Pose::Identity(), {0, 0, 1}, -6.3, 6.3);
    const PoseGoal goal{"tool", make_pose({0, 0, 0}, {0, 0, yaw})};
    return inverse_kinematics(all_joints(robot), goal, Config::Constant(1, start)).value()[0];
  };
  EXPECT_NEAR(solve(JointType::kRevolute, 5.5, -0.5), 2 * pi - 0.5, 1e-8);
  EXPECT_NEAR(solve(JointType::kRevolute, 5.5, 0.5), 0.5, 1e-8);
  EXPECT_NEAR(solve(JointType::kRevolute, -6, -0.5), -0.5, 1e-8);
  EXPECT_NEAR(solve(JointType::kContinuous, 2000 * pi + 1, 0.5), 2000 * pi + 0.5, 1e-8);
  EXPECT_NEAR(std::abs(solve(JointType::kContinuous, 0, pi)), pi, 1e-8);
}

TEST_P(Ik, CrossesASlideWithHugeLimits) {
  RobotDescription robot = test::serial_arm(6);
  robot.links.front().name = "floor";
  test::add_joint(robot, "rail", JointType::kPrismatic, "floor", "base", Pose::Identity(), {1, 0, 0}, -1e6, 1e6);
  const JointGroup group = all_joints(robot);
  Random random(5);
  for (int i = 0; i < 50; ++i) {
    Config q = random_config(group, random);
    q[0] = random.uniform(-50, 50);
    ASSERT_TRUE(solves(group, goal_at(group, q), inverse_kinematics(group, goal_at(group, q), Config::Zero(7), i)));
  }
}

TEST_P(Ik, LeavesJointsThatDoNotMoveTheLink) {
  const JointGroup group = all_joints(test::branching_robot());
  Random random(6);
  const Config q_near = random_config(group, random);
  const Config q_other = random_config(group, random);

  const PoseGoal camera{"camera", link_pose(group, "camera", q_other)};
  const auto q = inverse_kinematics(group, camera, q_near);
  ASSERT_TRUE(solves(group, camera, q));
  for (Eigen::Index i = 0; i < group.size(); ++i) {
    const std::string& name = group.joint_names()[i];
    EXPECT_EQ((*q)[i] == q_near[i], name != "waist" && name != "pan") << name;
  }

  PoseGoal plate{"plate", link_pose(group, "plate", q_other)};
  EXPECT_EQ(inverse_kinematics(group, plate, q_near), q_near);
  plate.X_WL.translate(Eigen::Vector3d(0, 0, 1e-3));
  EXPECT_FALSE(inverse_kinematics(group, plate, q_near));
}

TEST_P(Ik, StreamsVariedSolutionsAndRepeatsThemForASeed) {
  const JointGroup arm = all_joints(test::serial_arm(7));
  Random random(7);
  const PoseGoal goal = goal_at(arm, 0.7 * random_config(arm, random));
  const auto stream = [&](std::uint64_t seed) {
    IkStream ik(arm, goal, Config::Zero(7), seed);
    std::vector<Config> solutions;
    for (int round = 0; round < 20; ++round) ik.next(solutions);
    EXPECT_LT(ik.nearest_miss().position, goal.position_tolerance);
    return solutions;
  };
  const std::vector<Config> solutions = stream(1);
  EXPECT_GT(solutions.size(), 40U);
  for (const Config& q : solutions) EXPECT_TRUE(solves(arm, goal, q));
  EXPECT_TRUE(std::ranges::any_of(solutions, [&](const Config& q) { return (q - solutions[0]).norm() > 2; }));
  EXPECT_EQ(solutions, stream(1));
  EXPECT_NE(solutions, stream(2));
}

TEST_P(Ik, LeavesAFreeAxisFree) {
  // With five joints, only a pose that is free to turn can be reached at all.
  const JointGroup arm = all_joints(test::serial_arm(5));
  detail::Random random(3);
  for (int i = 0; i < 50; ++i) {
    const Eigen::Vector3d axis(0.2, -1, 2);
    PoseGoal goal = goal_at(arm, test::random_config(arm, random));
    goal.X_WL.rotate(Eigen::AngleAxisd(random.uniform(0.5, 3), axis.normalized()));
    goal.free_axis = axis;
    const Pose X_WL = link_pose(arm, "tool", inverse_kinematics(arm, goal, Config::Zero(5)).value());
    EXPECT_LT((X_WL.translation() - goal.X_WL.translation()).norm(), 1e-5);
    EXPECT_LT(((X_WL.linear() - goal.X_WL.linear()) * axis.normalized()).norm(), 1e-4);
  }
}

TEST_P(Ik, KeepsLockedJointsWhereTheyAre) {
  const JointGroup arm = all_joints(test::serial_arm(7));
  const Config answer = Config::LinSpaced(7, 0.5, 1.5);
  IkStream ik(arm, goal_at(arm, answer), answer[0] * Config::Unit(7, 0), 1, Pose::Identity(), {0});
  std::vector<Config> solutions;
  for (int round = 0; round < 4; ++round) ik.next(solutions);
  EXPECT_GE(solutions.size(), 4U);
  for (const Config& q : solutions) {
    EXPECT_TRUE(solves(arm, goal_at(arm, answer), q));
    EXPECT_EQ(q[0], answer[0]);
  }
}

TEST_P(Ik, StreamsBothTheExactPoseAndOthersInsideALooseTolerance) {
  const JointGroup gantry = all_joints(test::gantry());
  const PoseGoal goal{"tool", make_pose({0.2, 0.1, 0}), 0.1};
  IkStream ik(gantry, goal, Eigen::Vector2d(-0.8, 0), 1);
  std::vector<Config> solutions;
  ik.next(solutions);
  ASSERT_EQ(solutions.size(), 1U);
  EXPECT_LT((solutions[0] - Eigen::Vector2d(0.2, 0.1)).norm(), 1e-8);
  ik.next(solutions);
  ASSERT_GT(solutions.size(), 2U);
  EXPECT_GT((solutions[1] - solutions[0]).norm(), 0.01);
  for (const Config& q : solutions) EXPECT_TRUE(solves(gantry, goal, q));
}

TEST_P(Ik, SaysHowFarOutOfReachAGoalIs) {
  for (const auto& [robot, miss] : {std::pair{test::gantry(), 2.0}, {test::planar_arm(), 2.2}}) {
    IkStream ik(all_joints(robot), {"tool", make_pose({3, 0, 0})}, Eigen::Vector2d(-0.8, 0.3), 1);
    std::vector<Config> solutions;
    for (int round = 0; round < 5; ++round) ik.next(solutions);
    EXPECT_TRUE(solutions.empty());
    EXPECT_NEAR(ik.nearest_miss().position, miss, 0.01) << robot.name;
    EXPECT_NEAR(ik.nearest_miss().orientation, 0, 0.1) << robot.name;
  }
}

TEST(IkInput, IsRefusedIfMalformed) {
  const JointGroup arm = all_joints(test::planar_arm());
  const Config q = Config::Zero(2);
  Pose stretched = Pose::Identity();
  stretched.linear() *= 2;
  for (const PoseGoal& goal : {PoseGoal{"toll"}, PoseGoal{"tool", stretched}, PoseGoal{"tool", make_pose({NAN, 0, 0})},
                               PoseGoal{"tool", Pose::Identity(), 0}, PoseGoal{"tool", Pose::Identity(), 1, NAN}}) {
    EXPECT_THROW((void)inverse_kinematics(arm, goal, q), InputError);
  }
  EXPECT_THROW((void)inverse_kinematics(arm, {"tool"}, Config::Zero(3)), InputError);
  EXPECT_THROW((void)inverse_kinematics(arm, {"tool"}, Config::Constant(2, INFINITY)), InputError);
  std::vector<Config> solutions;
  EXPECT_THROW(IkStream(arm, {.link = "tool", .free_axis = Eigen::Vector3d::Zero()}, q, 0).next(solutions), InputError);
}
}  // namespace
}  // namespace clearway
