#include "clearway/trajectory/trajectory.hpp"

#include <gmock/gmock.h>

#include <array>

#include "clearway/core/error.hpp"
#include "tests/support/robots.hpp"

namespace clearway {
namespace {
using detail::Random;

/// One joint, "slide", with these magnitudes of position, velocity, acceleration and jerk as its limits.
JointGroup slide(const std::array<double, 4>& limits) {
  RobotDescription robot = test::bare_base("slide");
  Joint& joint = test::add_joint(robot, "slide", JointType::kPrismatic, "base", "tool", Pose::Identity(), {1, 0, 0},
                                 -limits[0], limits[0]);
  joint.velocity = limits[1];
  joint.acceleration = limits[2];
  joint.jerk = limits[3];
  return JointGroup(Robot(robot));
}

TrajectoryPoint point(double time, double q, double v = 0, double a = 0) {
  return {time, Config::Constant(1, q), Config::Constant(1, v), Config::Constant(1, a)};
}

Trajectory through(std::vector<TrajectoryPoint> points) { return {{"slide"}, std::move(points)}; }

/// A quintic in powers of time, which shares nothing with the Bezier form under test.
struct Polynomial {
  explicit Polynomial(Random& random) {
    for (double& coefficient : coefficients) coefficient = random.uniform(-1, 1);
  }
  [[nodiscard]] double derivative(int order, double time) const {
    double sum = 0;
    for (int power = 5; power >= order; --power) {
      double term = coefficients[power];
      for (int i = 0; i < order; ++i) term *= power - i;
      sum = sum * time + term;
    }
    return sum;
  }
  [[nodiscard]] TrajectoryPoint at(double time) const {
    return point(time, derivative(0, time), derivative(1, time), derivative(2, time));
  }
  std::array<double, 6> coefficients{};
};

TEST(Trajectory, SamplesTheQuinticBetweenPoints) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Polynomial curve(random);
    const Trajectory trajectory = through({curve.at(0), curve.at(0.3), curve.at(1), curve.at(1.5)});
    const double time = random.uniform(0, 1.5);
    const TrajectoryPoint state = trajectory.sample(time);
    EXPECT_EQ(state.time, time);
    EXPECT_NEAR(state.positions[0], curve.derivative(0, time), 1e-12);
    EXPECT_NEAR(state.velocities[0], curve.derivative(1, time), 1e-11);
    EXPECT_NEAR(state.accelerations[0], curve.derivative(2, time), 1e-10);
  }
}

TEST(Trajectory, GivesItsPointsExactlyAndClampsTime) {
  const Trajectory trajectory = through({point(0.5, 0.1), point(0.8, 0.3, 0.7, 0.9), point(2, 0.7)});
  EXPECT_EQ(trajectory.duration(), 2);
  EXPECT_EQ(trajectory.sample(0.8).accelerations[0], 0.9);
  EXPECT_EQ(trajectory.sample(0).time, 0.5);
  EXPECT_EQ(trajectory.sample(0).positions[0], 0.1);
  EXPECT_EQ(trajectory.sample(INFINITY).positions[0], 0.7);
  EXPECT_EQ(through({point(0, 0.4)}).sample(1).positions[0], 0.4);
  EXPECT_THROW((void)trajectory.sample(NAN), InputError);
}

TEST(Trajectory, SaysWhatIsMalformed) {
  const auto refuses = [](std::vector<std::string> names, std::vector<TrajectoryPoint> points, const char* message) {
    EXPECT_THAT([&] { return Trajectory(names, points); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(message)));
  };
  refuses({"a"}, {}, "no points");
  refuses({"a", "b", "a"}, {point(0, 0)}, "'a' twice");
  refuses({"a", "b"}, {point(0, 0)}, "points[0]: has 1 positions");
  refuses({"a"}, {{0, Config::Zero(1), Config::Zero(1)}}, "has 0 accelerations");
  refuses({"a"}, {point(0, 0), point(1, 0, NAN)}, "points[1]: velocities");
  refuses({"a"}, {point(-1, 0)}, "not negative");
  refuses({"a"}, {point(0, 0), point(NAN, 0)}, "finite");
  refuses({"a"}, {point(1, 0), point(1, 0)}, "strictly increase");
}

TEST(Limits, FindABreachOfEachKindBetweenPoints) {
  // From rest to rest over 1 m in 1 s, the peaks are 15/8, 10/sqrt(3) and 60. The arch peaks at 5/16 m.
  const Trajectory step = through({point(0, 0), point(1, 0), point(2, 1)});
  const Trajectory arch = through({point(1, 0, 1), point(2, 0, -1)});
  const std::array<double, 4> peaks{5.0 / 16, 15.0 / 8, 10 / std::sqrt(3), 60};
  const std::array<double, 4> times{1.5, 1.5, 1.5 - std::sqrt(3) / 6, 1};
  for (int order = 0; order < 4; ++order) {
    const Trajectory& trajectory = order == 0 ? arch : step;
    std::array<double, 4> limits{1e3, 1e3, 1e3, 1e3};
    limits[order] = peaks[order];
    EXPECT_FALSE(first_limit_breach(slide(limits), trajectory)) << "touching a limit is allowed: " << order;
    limits[order] *= 1 - 1e-8;
    const auto breach = first_limit_breach(slide(limits), trajectory);
    ASSERT_TRUE(breach) << order;
    EXPECT_EQ(breach->joint, "slide");
    EXPECT_EQ(breach->kind, static_cast<LimitKind>(order));
    EXPECT_NEAR(breach->time, times[order], 1e-4);
    EXPECT_NEAR(breach->value, peaks[order], 1e-10);
    EXPECT_EQ(breach->limit, limits[order]);
  }
}

TEST(Limits, AgreeWithDenseSamplesOfRandomQuintics) {
  Random random(2);
  constexpr int kSamples = 4000;
  for (int trial = 0; trial < 1000; ++trial) {
    const Polynomial curve(random);
    const Trajectory trajectory = through({curve.at(0), curve.at(random.uniform(0.1, 0.9)), curve.at(1)});
    const int order = trial % 4;
    std::vector<double> sizes;
    for (int i = 0; i <= kSamples; ++i) sizes.push_back(std::abs(curve.derivative(order, 1.0 * i / kSamples)));
    std::array<double, 4> limits{1e3, 1e3, 1e3, 1e3};
    limits[order] = std::ranges::max(sizes) * (1 + 1e-5);
    ASSERT_FALSE(first_limit_breach(slide(limits), trajectory)) << trial;

    limits[order] = std::ranges::max(sizes) * (1 - std::pow(10, -random.uniform(0.3, 6)));
    if (order == 0 && sizes[0] > limits[0] && sizes[0] < limits[0] + 2e-4) continue;  // Excused at the start.
    const auto breach = first_limit_breach(slide(limits), trajectory);
    ASSERT_TRUE(breach) << trial;
    const auto first = std::ranges::find_if(sizes, [&](double size) { return size > limits[order]; }) - sizes.begin();
    EXPECT_EQ(breach->kind, static_cast<LimitKind>(order));
    EXPECT_NEAR(breach->time, (first - 0.5) / kSamples, 0.6 / kSamples) << trial;
    EXPECT_EQ(breach->limit, std::copysign(limits[order], curve.derivative(order, breach->time)));
    EXPECT_GT(breach->value / breach->limit, 1);
    EXPECT_LT(std::abs(breach->value), std::ranges::max(sizes) * (1 + 1e-5));
  }
}

TEST(Limits, NameTheJointThatBreachesFirst) {
  const JointGroup gantry = test::all_joints(test::gantry());
  const Config speeds = Eigen::Vector2d(1, -1);
  const Trajectory trajectory(gantry.joint_names(), {{0, Eigen::Vector2d(0.2, -0.6), speeds, Config::Zero(2)},
                                                     {1, Eigen::Vector2d(1.2, -1.6), speeds, Config::Zero(2)}});
  const LimitBreach breach = first_limit_breach(gantry, trajectory).value();
  EXPECT_EQ(breach.joint, "slide_y");
  EXPECT_NEAR(breach.time, 0.4, 1e-8);
  EXPECT_NEAR(breach.value, -1.6, 1e-12);
  EXPECT_EQ(breach.limit, -1);
  EXPECT_THROW((void)first_limit_breach(JointGroup(gantry.robot(), {"slide_y", "slide_x"}), trajectory), InputError);
}

TEST(Limits, PassShortCubicsJustUnderTheJerkLimit) {
  Random random(3);
  const JointGroup group = slide({3, 2, 10, 500});
  for (int trial = 0; trial < 1000; ++trial) {
    const double h = 0x1p-9;
    const double q = random.uniform(-2.9, 2.9);
    const double v = random.uniform(-1.9, 1.9);
    const double a = random.uniform(-9, 9);
    for (const double jerk : {500 * (1 - 1e-6), 500 * (1 + 1e-6)}) {
      const auto end = point(1 + h, q + h * (v + h * (a / 2 + h * jerk / 6)), v + h * (a + h * jerk / 2), a + h * jerk);
      ASSERT_EQ(first_limit_breach(group, through({point(1, q, v, a), end})).has_value(), jerk > 500);
    }
  }
}

TEST(Limits, ExcuseOnlyAStartJustPastAPositionLimit) {
  const JointGroup group = slide({1, 2, 10, 500});
  for (const double side : {-1.0, 1.0}) {
    const auto passes = [&](double from, double via, double to) {
      return !first_limit_breach(group, through({point(0, side * from), point(2, side * via), point(4, side * to)}));
    };
    EXPECT_TRUE(passes(0, 1, 1));
    EXPECT_TRUE(passes(1.0001, 1.0001, 0));
    EXPECT_FALSE(passes(1.00011, 1, 0));
    EXPECT_FALSE(passes(1.00005, 1.00006, 0));
    EXPECT_FALSE(passes(1, 1 + 2e-9, 0));
    EXPECT_FALSE(passes(1.0001, 0, -1.00005));
  }
}

TEST(Limits, CheckASinglePoint) {
  const JointGroup group = slide({1, 2, 10, 500});
  EXPECT_FALSE(first_limit_breach(group, through({point(0, 1, -2, 10)})));
  EXPECT_EQ(first_limit_breach(group, through({point(0, 1.1)})).value().kind, LimitKind::kPosition);
  EXPECT_EQ(first_limit_breach(group, through({point(0, 0, -3)})).value().kind, LimitKind::kVelocity);
  EXPECT_EQ(first_limit_breach(group, through({point(0, 0, 0, 11)})).value().kind, LimitKind::kAcceleration);
}

TEST(Limits, CountOverflowAsABreach) {
  RobotDescription robot = test::bare_base("wheel");
  test::add_joint(robot, "slide", JointType::kContinuous, "base", "tool", Pose::Identity());
  const JointGroup wheel = test::all_joints(robot);
  EXPECT_FALSE(first_limit_breach(wheel, through({point(0, 1e6), point(2, 1e6 + 1)})));
  EXPECT_TRUE(first_limit_breach(wheel, through({point(0, -1e308), point(1, 1e308)})));
  EXPECT_TRUE(first_limit_breach(wheel, through({point(0, 0), point(5e-324, 0)})));
  EXPECT_TRUE(first_limit_breach(wheel, through({point(0, 0), point(1e-200, 1e-201)})));
  EXPECT_TRUE(first_limit_breach(wheel, through({point(0, 0, 0, 9), point(1e308, 0, 0, 9)})));
}
}  // namespace
}  // namespace clearway
