#include "clearway/kinematics/dynamics.hpp"

#include <nlohmann/json.hpp>

#include "clearway/kinematics/forward.hpp"
#include "clearway/parsing/load_robot.hpp"
#include "tests/support/data.hpp"
#include "tests/support/input_error.hpp"
#include "tests/support/robots.hpp"

namespace clearway {
namespace {
using detail::Random;
using Eigen::Vector3d;
using test::add_joint;
using test::all_joints;
using test::input_error_of;
using test::mentions;

Config values(std::initializer_list<double> list) {
  return Eigen::Map<const Config>(list.begin(), static_cast<Eigen::Index>(list.size()));
}

Config random_values(Eigen::Index size, Random& random) {
  Config result(size);
  for (double& value : result) value = random.uniform(-2, 2);
  return result;
}

Vector3d random_vector(Random& random, double size) { return size / 2 * random_values(3, random); }

Pose random_pose(Random& random) {
  const Vector3d xyz = random_vector(random, 0.3);
  return make_pose(xyz, random_vector(random, 3));
}

Inertial random_inertial(Random& random) {
  Inertial inertial{random.uniform(0.2, 3), random_pose(random)};
  for (int i = 0; i < 3; ++i) inertial.inertia(i, i) = random.uniform(0.02, 0.04);
  inertial.inertia(0, 1) = inertial.inertia(1, 0) = 0.003;
  return inertial;
}

Payload payload_of(const std::string& link, const Inertial& inertial) {
  const Eigen::Matrix3d R_LI = inertial.X_LI.linear();
  return {link, inertial.mass, inertial.X_LI.translation(), R_LI * inertial.inertia * R_LI.transpose()};
}

/// Links "0" to "<count>" below "base", with every kind of joint. Joint "0" is revolute and mimics none.
RobotDescription random_tree(Random& random, int count, bool mimics) {
  RobotDescription robot = test::bare_base("tree");
  robot.X_WR = random_pose(random);
  constexpr std::array kTypes{JointType::kRevolute, JointType::kContinuous, JointType::kPrismatic, JointType::kFixed};
  for (int i = 0; i <= count; ++i) {
    const std::string parent = robot.links[std::max(0, i - random.below(3))].name;
    const JointType type = kTypes[i == 0 ? 0 : random.below(4)];
    const Pose X_PJ = random_pose(random);
    Joint& joint = add_joint(robot, std::to_string(i), type, parent, std::to_string(i), X_PJ, random_vector(random, 1));
    joint.damping = random.uniform();
    joint.friction = random.uniform();
    if (mimics && i > 0 && random.below(3) == 0) {
      joint.mimic = Mimic{std::to_string(random.below(i)), random.uniform(-1.5, 1.5), random.uniform(-0.3, 0.3)};
    }
    robot.links.back().inertial = random_inertial(random);
  }
  return robot;
}

/// Some of the joints, in reverse order, with the others held away from zero.
JointGroup random_group(const RobotDescription& description, Random& random) {
  const JointGroup all = all_joints(description);
  std::vector<std::string> names;
  GroupOptions options;
  for (const std::string& name : all.joint_names()) {
    if (name != "0" && random.below(4) == 0) {
      options.held[name] = random.uniform(-0.5, 0.5);
    } else {
      names.insert(names.begin(), name);
    }
  }
  return {all.robot(), names, options};
}

/// The terms of the Lagrangian, from the links' Jacobians alone.
struct Energies {
  MassMatrix mass;
  double potential = 0;
};

Energies energies_of(const JointGroup& group, const Config& q, const Vector3d& gravity) {
  Energies sum{MassMatrix::Zero(q.size(), q.size())};
  for (const Link& link : group.robot().links()) {
    if (!link.inertial) continue;
    const Pose X_WL = link_pose(group, link.name, q);
    const Pose X_WI = X_WL * link.inertial->X_LI;
    const Jacobian jacobian = link_jacobian(group, link.name, q);
    const auto spin = [&](Eigen::Index i) { return Vector3d(jacobian.col(i).tail<3>()); };
    const auto speed = [&](Eigen::Index i) {
      return Vector3d(jacobian.col(i).head<3>() + spin(i).cross(X_WI.translation() - X_WL.translation()));
    };
    const Eigen::Matrix3d R_WI = X_WI.linear();
    const Eigen::Matrix3d inertia = R_WI * link.inertial->inertia * R_WI.transpose();
    for (Eigen::Index i = 0; i < q.size(); ++i) {
      for (Eigen::Index j = 0; j < q.size(); ++j) {
        sum.mass(i, j) += link.inertial->mass * speed(i).dot(speed(j)) + spin(i).dot(inertia * spin(j));
      }
    }
    sum.potential -= link.inertial->mass * gravity.dot(X_WI.translation());
  }
  return sum;
}

/// Point masses of 2 kg at the elbow and 3 kg at the tool.
RobotDescription double_pendulum() {
  RobotDescription robot = test::planar_arm();
  robot.links[1].inertial = Inertial{2, make_pose({0.5, 0, 0})};
  robot.links[3].inertial = Inertial{3};
  return robot;
}

TEST(Dynamics, MatchesTheDoublePendulumsClosedForm) {
  RobotDescription robot = double_pendulum();
  robot.X_WR = make_pose({1, 2, 3}, {std::numbers::pi / 2, 0, 0});  // The root's y is up.
  const Dynamics dynamics(all_joints(robot));
  Random random(1);
  for (int i = 0; i < 50; ++i) {
    const Config q = random_values(2, random);
    const Config v = random_values(2, random);
    const Config a = random_values(2, random);
    const double outer = 3 * 0.3 * 0.3;
    const double mixed = 3 * 0.5 * 0.3 * std::cos(q[1]);
    const double whirl = 3 * 0.5 * 0.3 * std::sin(q[1]);
    const double weight = 3 * 9.81 * 0.3 * std::cos(q.sum());
    const Config tau = values({(5 * 0.5 * 0.5 + outer + 2 * mixed) * a[0] + (outer + mixed) * a[1] -
                                   whirl * v[1] * (2 * v[0] + v[1]) + 5 * 9.81 * 0.5 * std::cos(q[0]) + weight,
                               (outer + mixed) * a[0] + outer * a[1] + whirl * v[0] * v[0] + weight});
    ASSERT_LT((dynamics.inverse(q, v, a) - tau).norm(), 1e-12);
    ASSERT_LT((dynamics.forward(q, v, tau) - a).norm(), 1e-11);
    ASSERT_NEAR(dynamics.mass_matrix(q)(0, 1), outer + mixed, 1e-14);
  }
}

TEST(Dynamics, ACounterweightActsThroughItsRatioWithDampingAndFriction) {
  RobotDescription robot = test::bare_base("lift");
  Joint& lift = add_joint(robot, "lift", JointType::kPrismatic, "base", "car", Pose::Identity());
  lift.damping = 7;
  lift.friction = 11;
  Joint& rope = add_joint(robot, "rope", JointType::kPrismatic, "base", "weight", Pose::Identity());
  rope.damping = 0.5;
  rope.friction = 3;
  rope.mimic = Mimic{"lift", -2, 0.1};
  robot.links[1].inertial = Inertial{10};
  robot.links[2].inertial = Inertial{4};
  const auto force = [&](const DynamicsOptions& options, double v) {
    return Dynamics(all_joints(robot), options).inverse(values({0.2}), values({v}), values({1.5}))[0];
  };
  const double ideal = (10 + 4 * 4) * 1.5 + (10 - 2 * 4) * 9.81;
  EXPECT_NEAR(force({}, 0.3), ideal, 1e-12);
  EXPECT_NEAR(force({.gravity = {0, 0, 0}}, 0.3), (10 + 4 * 4) * 1.5, 1e-12);
  EXPECT_NEAR(force({.damping = true}, 0.3), ideal + (7 + 4 * 0.5) * 0.3, 1e-12);
  EXPECT_NEAR(force({.friction = true}, 0.3), ideal + 11 + 2 * 3, 1e-12);
  EXPECT_NEAR(force({.friction = true}, -0.3), ideal - 11 - 2 * 3, 1e-12);
  EXPECT_NEAR(force({.damping = true, .friction = true}, 0), ideal, 1e-12);
}

TEST(Dynamics, ObeysLagrangesEquationsOnTreesWithMimicAndHeldJoints) {
  Random random(2);
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(trial);
    const JointGroup group = random_group(random_tree(random, 7, trial % 2 == 1), random);
    const Vector3d gravity = random_vector(random, 10);
    const Dynamics dynamics(group, {.gravity = gravity});
    const Config q = random_values(group.size(), random);
    const Config v = random_values(group.size(), random);
    const Config a = random_values(group.size(), random);
    const MassMatrix mass = energies_of(group, q, gravity).mass;
    ASSERT_LT((dynamics.mass_matrix(q) - mass).norm(), 1e-12 * mass.norm());
    Config tau = mass.lazyProduct(a);
    for (Eigen::Index i = 0; i < q.size(); ++i) {
      constexpr double kStep = 1e-5;
      const Energies after = energies_of(group, q + kStep * Config::Unit(q.size(), i), gravity);
      const Energies before = energies_of(group, q - kStep * Config::Unit(q.size(), i), gravity);
      const Config slope = MassMatrix(after.mass - before.mass).lazyProduct(v) / (2 * kStep);
      tau += slope * v[i];
      tau[i] += (after.potential - before.potential) / (2 * kStep) - v.dot(slope) / 2;
    }
    ASSERT_LT((dynamics.inverse(q, v, a) - tau).norm(), 1e-7 * (1 + tau.norm()));
  }
}

TEST(Dynamics, ForwardInvertsInverseAndTheMassMatrixIsItsSlope) {
  Random random(3);
  for (int trial = 0; trial < 400; ++trial) {
    SCOPED_TRACE(trial);
    const int count = trial % 50 < 2 ? 90 : random.below(12);
    const JointGroup group = random_group(random_tree(random, count, trial % 2 == 1), random);
    DynamicsOptions options{random_vector(random, 10), random.below(2) == 0, random.below(2) == 0};
    for (int i = random.below(3); i > 0; --i) {
      const std::string link = std::to_string(random.below(count + 1));
      options.payloads.push_back(payload_of(link, random_inertial(random)));
    }
    const Dynamics dynamics(group, options);
    const Config q = random_values(group.size(), random);
    const Config v = random_values(group.size(), random);
    const Config a = random_values(group.size(), random);
    const Config tau = dynamics.inverse(q, v, a);
    ASSERT_LT((dynamics.forward(q, v, tau) - a).cwiseAbs().maxCoeff(), count < 12 ? 1e-9 : 1e-8);
    const MassMatrix mass = dynamics.mass_matrix(q);
    ASSERT_TRUE(mass == mass.transpose());
    const Config bias = dynamics.inverse(q, v, Config::Zero(q.size()));
    ASSERT_LT((mass.lazyProduct(a) + bias - tau).norm(), 1e-12 * (1 + tau.norm()));
  }
}

TEST(Dynamics, APayloadActsAsALinkOfTheSameMass) {
  Random random(4);
  for (int trial = 0; trial < 50; ++trial) {
    RobotDescription robot = random_tree(random, 6, true);
    const std::string link = std::to_string(random.below(7));
    const Inertial load = random_inertial(random);
    const JointGroup group = all_joints(robot);
    const Dynamics carrying(group, {.payloads = {payload_of(link, load)}});
    add_joint(robot, "grip", JointType::kFixed, link, "load", load.X_LI);
    robot.links.back().inertial = Inertial{.mass = load.mass, .inertia = load.inertia};
    const Config q = random_values(group.size(), random);
    const Config v = random_values(group.size(), random);
    const Config a = random_values(group.size(), random);
    const Config expected = Dynamics(all_joints(robot)).inverse(q, v, a);
    ASSERT_LT((carrying.inverse(q, v, a) - expected).norm(), 1e-12 * (1 + expected.norm()));
  }
}

TEST(Dynamics, ASingularMassMatrixNamesTheJoint) {
  for (const bool mimics : {false, true}) {
    SCOPED_TRACE(mimics);
    const auto error_of = [mimics](RobotDescription robot, const Config& q) {
      if (mimics) {
        add_joint(robot, "idler", JointType::kRevolute, "base", "gear", Pose::Identity()).mimic = Mimic{"shoulder"};
      }
      const Dynamics dynamics(all_joints(robot));
      EXPECT_TRUE(dynamics.inverse(q, q, q).allFinite());
      return input_error_of([&] { return dynamics.forward(q, q, q); });
    };
    RobotDescription massless_tip = double_pendulum();
    massless_tip.links[3].inertial.reset();
    EXPECT_THAT(error_of(massless_tip, values({0.3, 0.4})), mentions("singular", "'elbow'"));

    // With the arm straight, the two joints move the one mass the same way. Rounding leaves the pivot near zero.
    RobotDescription one_mass = double_pendulum();
    one_mass.links[1].inertial.reset();
    EXPECT_THAT(error_of(one_mass, values({0.3, std::numbers::pi})), mentions("singular", "'shoulder'"));

    RobotDescription negative = double_pendulum();
    negative.links[3].inertial = Inertial{.mass = 3, .inertia = -Eigen::Matrix3d::Identity()};
    EXPECT_THAT(error_of(negative, values({0.3, 0.4})), mentions("not positive definite", "'elbow'"));
  }
}

TEST(Dynamics, ALightLinkOnAHeavyOneIsNotSingular) {
  RobotDescription robot = double_pendulum();
  robot.links[1].inertial = Inertial{1e4, make_pose({0.5, 0, 0})};
  robot.links[3].inertial = Inertial{1e-15};
  const Dynamics dynamics(all_joints(robot));
  const Config x = values({0.3, 0.4});
  EXPECT_LT((dynamics.forward(x, x, dynamics.inverse(x, x, x)) - x).norm(), 1e-9);
}

TEST(Dynamics, AGroupMayBeEmpty) {
  const Dynamics dynamics(all_joints(test::bare_base("stone")));
  const Config none;
  EXPECT_EQ(dynamics.inverse(none, none, none).size(), 0);
  EXPECT_EQ(dynamics.mass_matrix(none).size(), 0);
  EXPECT_EQ(dynamics.forward(none, none, none).size(), 0);
}

TEST(Dynamics, RefusesMalformedInput) {
  const JointGroup arm = all_joints(double_pendulum());
  const auto error_of = [&](const DynamicsOptions& options) {
    return input_error_of([&] { return Dynamics(arm, options); });
  };
  const double nan = std::nan("");
  EXPECT_THAT(error_of({.gravity = {0, nan, 0}}), mentions("gravity"));
  EXPECT_THAT(error_of({.payloads = {{"tol", 1}}}), mentions("'tol'", "did you mean 'tool'"));
  EXPECT_THAT(error_of({.payloads = {{"tool", -1}}}), mentions("'tool'", "negative"));
  EXPECT_THAT(error_of({.payloads = {{"tool", 1, {nan, 0, 0}}}}), mentions("centre"));
  Payload load{.link = "tool", .mass = 1, .inertia = Vector3d(5, -1, -1).asDiagonal()};
  EXPECT_THAT(error_of({.payloads = {load}}), mentions("inertia"));
  load.inertia = Eigen::Matrix3d::Identity();
  load.inertia(0, 1) = 0.1;
  EXPECT_THAT(error_of({.payloads = {load}}), mentions("symmetric"));

  const Dynamics dynamics(arm);
  const Config good = values({0, 1});
  const Config bad = values({0, nan});
  EXPECT_THAT(input_error_of([&] { return dynamics.inverse(values({0}), good, good); }), mentions("configuration"));
  EXPECT_THAT(input_error_of([&] { return dynamics.inverse(good, bad, good); }), mentions("velocity"));
  EXPECT_THAT(input_error_of([&] { return dynamics.inverse(good, good, bad); }), mentions("acceleration"));
  EXPECT_THAT(input_error_of([&] { return dynamics.forward(good, good, bad); }), mentions("torque"));
  EXPECT_THAT(input_error_of([&] { return dynamics.mass_matrix(bad); }), mentions("not finite"));
}

TEST(Dynamics, MatchesPinocchioOnRealRobots) {
  const auto data = test::shared_data();
  if (!data) GTEST_SKIP() << "CLEARWAY_DATA is absent";
  const nlohmann::json expected = nlohmann::json::parse(std::ifstream(*data / "urdf/expected.json"));
  int compared = 0;
  for (const auto& file : expected.at("files").items()) {
    if (!file.value().contains("rnea")) continue;
    SCOPED_TRACE(file.key());
    const JointGroup group(load_robot(*data / "urdf" / file.key(), {.read_meshes = false}));
    const auto read = [&](const char* key) { return group.config(file.value().at("rnea").at(key).get<JointValues>()); };
    const Config tau = read("tau");
    const Config error = Dynamics(group).inverse(read("q"), read("v"), read("a")) - tau;
    // The torques have 12 significant digits, so past 100 they are not written to 1e-9.
    for (Eigen::Index i = 0; i < tau.size(); ++i) {
      EXPECT_LT(std::abs(error[i]), std::max(1e-9, 1e-11 * std::abs(tau[i]))) << group.joint_names()[i];
    }
    ++compared;
  }
  EXPECT_EQ(compared, 89);
}
}  // namespace
}  // namespace clearway
