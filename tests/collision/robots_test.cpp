// Whole robots at rest: which pairs are checked, and what is said of them.
#include <gmock/gmock.h>

#include <future>
#include <numbers>

#include "clearway/core/error.hpp"
#include "tests/collision/agreement.hpp"

namespace clearway::test {
namespace {
using Eigen::Vector3d;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using enum JointType;

std::vector<Config> configs_to_try(const JointGroup& group, const World& world, Random& random, int count) {
  std::vector<Config> configs(count);
  for (Config& q : configs) q = random_config(group, random);
  add_grazing(ReferenceScene(group, world), count / 10, configs);
  return configs;
}

/// Compares random robots in random worlds, at configurations that `adjust` may change.
void compare_random_robots(int first_seed, const Pose& X_WR, const std::function<void(Config&)>& adjust = {}) {
  Tally tally;
  for (int seed = first_seed; seed < first_seed + 10; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random = seeded(seed);
    const JointGroup group = random_robot(random, X_WR);
    World world = random_world(group, random, 8, 1.3);
    world.set_margin(seed % 2 == 0 ? 0 : 0.02);
    std::vector<Config> configs = configs_to_try(group, world, random, 50);
    if (adjust) std::ranges::for_each(configs, adjust);
    expect_agreement(Subject(group), world, configs, tally);
  }
  EXPECT_GT(tally.free, 50);
  EXPECT_GT(tally.touching, 50);
}

TEST(RandomRobots, AgreeWithBruteForce) { compare_random_robots(0, Pose::Identity()); }

TEST(RandomRobots, AgreeWithBruteForceFarFromTheOrigin) {
  compare_random_robots(100, make_pose({41'000, -73'000, 900}, {0.3, -1.1, 2}));
}

TEST(RandomRobots, AgreeWithBruteForceOutsideTheirLimits) {
  compare_random_robots(200, Pose::Identity(), [](Config& q) { q *= 3; });
}

TEST(RandomRobots, AgreeWithBruteForceAmongHundredsOfObstacles) {
  Tally tally;
  for (const int count : {31, 33, 64, 65, 129, 257, 700}) {  // About the sizes at which a mask or a batch fills up.
    SCOPED_TRACE(std::to_string(count) + " obstacles");
    Random random = seeded(count);
    const JointGroup group = random_robot(random);
    const World world = random_world(group, random, count, 0.75 * std::cbrt(count));
    expect_agreement(Subject(group), world, configs_to_try(group, world, random, 30), tally);
  }
  EXPECT_GT(tally.free, 20);
  EXPECT_GT(tally.touching, 20);
}

TEST(LongChain, OfSeventyLinksAgreesWithBruteForce) {
  RobotDescription robot = bare_robot();
  for (int i = 0; i < 70; ++i) {
    const std::string parent = robot.links.back().name;
    Joint& joint =
        add_link(robot, "link_" + std::to_string(i), parent, kRevolute, Vector3d::Unit(i % 2), make_pose({0, 0, 0.1}));
    std::tie(joint.lower, joint.upper) = std::pair(-1.6, 1.6);
    add_shape(robot, Capsule{0.025, 0.06}, make_pose({0, 0, 0.05}));
    robot.disabled_pairs->emplace_back(parent, joint.child);
  }
  const JointGroup group{Robot(robot)};
  Random random = seeded(1);
  const World world = random_world(group, random, 10, 1.5);
  Tally tally;
  expect_agreement(Subject(group), world, configs_to_try(group, world, random, 40), tally);
  EXPECT_GT(tally.free, 5);
  EXPECT_GT(tally.touching, 5);
}

TEST(ContinuousJoints, AgreeWithBruteForceAfterManyTurns) {
  RobotDescription robot = bare_robot();
  add_link(robot, "boom", "base", kContinuous);
  add_shape(robot, Box{{2, 0.1, 0.1}}, make_pose({1, 0, 0}));
  const JointGroup group{Robot(robot)};
  World world;
  world.add({"post", Cylinder{0.05, 1}, make_pose({1.9, 0, 0})});
  Tally tally;
  for (const double turns : {-20.0, 500.0, 15'000.0}) {
    const double wound = 2 * std::numbers::pi * turns;
    std::vector configs{config_of({wound - 0.5}), config_of({wound}), config_of({wound + 0.5})};
    add_grazing(ReferenceScene(group, world), 2, configs);
    expect_agreement(Subject(group), world, configs, tally);
  }
  EXPECT_GE(tally.free, 18);
  EXPECT_GE(tally.touching, 18);
}

void compare_problems(const std::vector<Problem>& problems) {
  const Subject subject(problems[0].group);
  Random random = seeded(1);
  Tally tally;
  for (const Problem& problem : problems) {
    SCOPED_TRACE(problem.name);
    std::vector<Config> configs{problem.start, problem.goal};
    for (int i = 0; i < 24; ++i) {  // Goals are close to obstacles, so half of these are close to the goal.
      const double share = i < 12 ? 0.1 : 1;
      configs.emplace_back(problem.goal + share * (random_config(problem.group, random) - problem.goal));
    }
    add_grazing(ReferenceScene(problem.group, problem.world), 2, configs);
    expect_agreement(subject, problem.world, configs, tally);
  }
  EXPECT_GT(tally.free, 15);
  EXPECT_GT(tally.touching, 15);
}

TEST(ExampleArm, AgreesWithBruteForce) { compare_problems(example_problems()); }

class RealRobot : public testing::TestWithParam<std::string> {};

TEST_P(RealRobot, AgreesWithBruteForce) {
  const std::vector<Problem> problems = shared_problems(GetParam());
  if (problems.empty()) GTEST_SKIP() << "CLEARWAY_DATA has no problems for " << GetParam();
  compare_problems(problems);
}

INSTANTIATE_TEST_SUITE_P(Shared, RealRobot, testing::Values("panda", "ur5", "fetch", "baxter"),
                         [](const auto& one) { return one.param; });

/// Every link is the same ball, so the pairs that touch are the pairs that are checked.
class PairRules : public testing::Test {
 protected:
  PairRules() {
    add_shape(robot, ball);
    for (const auto& [name, parent, type] :
         {std::tuple("plinth", "base", kFixed), std::tuple("arm", "plinth", kRevolute),
          std::tuple("hand", "arm", kFixed)}) {
      add_link(robot, name, parent, type);
      add_shape(robot, ball);
    }
  }
  [[nodiscard]] std::vector<std::string> touching() const {
    const JointGroup group{Robot(robot)};
    CollisionWorkspace workspace;
    std::vector<std::string> pairs;
    for (const Proximity& contact :
         CollisionChecker(CollisionModel(group), world).contacts(Config::Zero(group.size()), workspace)) {
      EXPECT_NE(contact.first, "table") << "the first of a pair is on the robot";
      const NamePair pair = sorted_pair(contact.first, contact.second);
      pairs.push_back(pair.first + " " + pair.second);
    }
    return pairs;
  }

  const Sphere ball{0.1};
  RobotDescription robot = bare_robot();
  World world;
};

TEST_F(PairRules, LinksJoinedRigidlyAndBodiesFixedInTheWorldAreNeverChecked) {
  world.add({"table", ball});
  EXPECT_THAT(touching(),
              UnorderedElementsAre("arm base", "arm plinth", "base hand", "hand plinth", "arm table", "hand table"));
}

TEST_F(PairRules, DisabledAndAllowedPairsAreLeftOutInEitherOrder) {
  robot.disabled_pairs = {{"base", "arm"}, {"hand", "plinth"}};
  world.add({"table", ball});
  world.allow_collision("table", "hand");
  world.allow_collision("arm", "plinth");
  EXPECT_THAT(touching(), UnorderedElementsAre("base hand", "arm table"));
}

TEST_F(PairRules, AnAttachedBodyMayTouchOnlyItsRigidLinksAndItsTouchLinks) {
  robot.disabled_pairs = {{"arm", "base"}, {"arm", "plinth"}, {"hand", "base"}, {"hand", "plinth"}};
  world.attach({.name = "part", .shape = ball, .link = "hand", .touch_links = {"plinth"}});
  world.attach({.name = "sign", .shape = ball, .link = "base", .touch_links = {"arm"}});
  EXPECT_THAT(touching(), UnorderedElementsAre("base part", "hand sign", "part sign"));
  world.allow_collision("sign", "part");
  world.add({"table", ball});
  EXPECT_THAT(touching(), UnorderedElementsAre("base part", "hand sign", "arm table", "hand table", "part table"));
}

TEST(NoSrdf, LeavesOutNeighboursAndPairsThatAlwaysCollideAndWarnsOfTheLatter) {
  RobotDescription robot = bare_robot();
  robot.disabled_pairs.reset();
  add_shape(robot, Box{{0.2, 0.2, 0.2}});
  add_link(robot, "neighbour", "base", kRevolute);
  add_shape(robot, Sphere{0.05});
  add_link(robot, "sometimes", "neighbour", kPrismatic, Vector3d::UnitY());
  add_shape(robot, Sphere{0.05});
  add_link(robot, "gimbal", "base", kRevolute);
  add_link(robot, "always", "gimbal", kRevolute, Vector3d::UnitX(), make_pose({0, 0, 0.14}));
  add_shape(robot, Sphere{0.05});
  const JointGroup group(Robot(robot), {"neighbour", "sometimes", "gimbal", "always"});
  const CollisionModel model(group);

  std::vector<NamePair> disabled;
  for (const auto& [a, b] : model.disabled_pairs()) disabled.push_back(sorted_pair(a, b));
  EXPECT_THAT(disabled, testing::IsSupersetOf({NamePair("always", "base"), NamePair("base", "neighbour")}));
  EXPECT_THAT(model.warnings(), testing::Contains(testing::AllOf(HasSubstr("'always'"), HasSubstr("'base'"))));
  const CollisionChecker checker(model, World());
  CollisionWorkspace workspace;
  EXPECT_THAT(checker.contacts(config_of({0, 1, 0, 0}), workspace), IsEmpty());
  std::vector<NamePair> touching;
  for (const Proximity& contact : checker.contacts(config_of({0, 0, 0, 0}), workspace))
    touching.push_back(sorted_pair(contact.first, contact.second));
  // The second are neighbours too, but are usually far apart.
  EXPECT_THAT(touching, UnorderedElementsAre(NamePair("base", "sometimes"), NamePair("neighbour", "sometimes")));
}

TEST(Checker, KeepsASnapshotOfTheWorld) {
  RobotDescription robot = floating_robot();
  add_shape(robot, Sphere{0.1});
  const CollisionModel model{JointGroup(Robot(robot))};
  World world;
  const CollisionChecker before(model, world);
  world.add({"box", Box{{1, 1, 1}}});
  CollisionWorkspace workspace;
  EXPECT_TRUE(before.is_free(Config::Zero(6), workspace));
  EXPECT_FALSE(before.clearance(Config::Zero(6), workspace));
  EXPECT_FALSE(CollisionChecker(model, world).is_free(Config::Zero(6), workspace));
}

TEST(Checker, RefusesMalformedInput) {
  RobotDescription robot = floating_robot();
  const CollisionModel model{JointGroup(Robot(robot))};
  World world;
  const CollisionChecker checker(model, world);
  CollisionWorkspace workspace;
  const Config zero = Config::Zero(6);
  EXPECT_THROW((void)checker.is_free(Config::Zero(5), workspace), InputError);
  EXPECT_THROW((void)checker.contacts(Config::Constant(6, NAN), workspace), InputError);
  EXPECT_THROW((void)checker.first_contact(zero, Config::Constant(6, HUGE_VAL), workspace), InputError);
  const Trajectory out_of_order({"y", "x", "z", "yaw", "pitch", "body"}, {{0, zero, zero, zero}});
  EXPECT_THROW((void)checker.first_contact(out_of_order, workspace), InputError);

  EXPECT_THROW(world.add({"", Sphere{1}}), InputError);
  EXPECT_THROW(world.add({"ball", Sphere{-1}}), InputError);
  EXPECT_THROW(world.add({"ball", Sphere{1}, make_pose({NAN, 0, 0})}), InputError);
  EXPECT_THROW(world.set_margin(-0.01), InputError);
  World misspelt_link;
  misspelt_link.attach({"part", Sphere{1}, "bodu"});
  EXPECT_THROW(CollisionChecker(model, misspelt_link), InputError);
  World misspelt_pair;
  misspelt_pair.allow_collision("body", "tabel");
  EXPECT_THROW(CollisionChecker(model, misspelt_pair), InputError);

  robot.links.back().collisions.push_back({.file = MeshFile{"unread.stl"}});
  const JointGroup without_its_mesh{Robot(robot)};
  EXPECT_THROW((void)CollisionModel(without_its_mesh), InputError);
}

TEST(Checker, GivesManyThreadsTheAnswersThatItGivesOne) {
  const Problem problem = example_problems()[2];
  const auto answers = [&problem](const CollisionChecker& checker) {
    CollisionWorkspace workspace;
    Random random = seeded(1);
    std::vector<double> values;
    for (int i = 0; i < 100; ++i) {
      const Config q = random_config(problem.group, random);
      values.push_back(checker.is_free(q, workspace) ? 1 : 0);
      values.push_back(checker.clearance(q, workspace).value().distance);
      values.push_back(checker.first_contact(problem.start, q, workspace).value_or(TimedProximity{{}, -1}).time);
    }
    return values;
  };
  // The threads come first, so that they race for anything that is made on first use.
  const CollisionChecker shared(CollisionModel(problem.group), problem.world);
  std::vector<std::future<std::vector<double>>> threads(8);
  for (auto& thread : threads) thread = std::async(std::launch::async, answers, std::cref(shared));
  const std::vector<double> alone = answers(CollisionChecker(CollisionModel(problem.group), problem.world));
  for (auto& thread : threads) EXPECT_EQ(thread.get(), alone);
}
}  // namespace
}  // namespace clearway::test
