#include <array>
#include <charconv>
#include <map>
#include <random>

#include "clearway/parsing/load_robot.hpp"
#include "tests/support/data.hpp"
#include "tests/support/input_error.hpp"
#include "tests/worlds/sdf_text.hpp"

namespace clearway::test {
namespace {
using Eigen::Vector3d;
using Values = std::map<std::string, double>;

std::map<std::string, Pose> link_poses(const Robot& robot, Values q = {}) {
  std::map<std::string, Pose> poses{{robot.links().front().name, Pose::Identity()}};
  for (const Joint& joint : robot.joints()) {
    Pose pose = poses.at(joint.parent) * joint.X_PJ;
    if (joint.type == JointType::kPrismatic) {
      pose.translate(q[joint.name] * joint.axis);
    } else if (joint.type != JointType::kFixed) {
      pose.rotate(Eigen::AngleAxisd(q[joint.name], joint.axis));
    }
    poses[joint.child] = pose;
  }
  return poses;
}

std::string spell(std::initializer_list<double> values) {
  std::string text;
  for (const double value : values) {
    std::array<char, 32> digits{};
    text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr) += ' ';
  }
  return text;
}
std::string spell(const Vector3d& v) { return spell({v.x(), v.y(), v.z()}); }
std::string quaternion_pose(const Pose& X, const std::string& relative_to) {
  const Eigen::Quaterniond q(Eigen::Matrix3d(X.linear()));
  return "<pose rotation_format='quat_xyzw' relative_to='" + relative_to + "'>" + spell(Vector3d(X.translation())) +
         spell({q.x(), q.y(), q.z(), q.w()}) + "</pose>";
}
std::string axis(const std::string& xyz, const std::string& inside = "") {
  return tag("axis", tag("xyz", xyz) + inside);
}
std::string limit(const std::string& lower, const std::string& upper, const std::string& more = "") {
  return tag("limit", tag("lower", lower) + tag("upper", upper) + more);
}

class SdfRobot : public testing::Test {
 protected:
  Robot load(const std::string& inside, const std::string& version = "1.9", const LoadOptions& options = {}) {
    return load_robot(dir.write("robot.sdf", sdf(model("bot", inside), version)), options);
  }
  std::string refusal(const std::string& inside) {
    return input_error_of([&] { return load(inside); });
  }
  Joint only_joint(const std::string& type, const std::string& inside) {
    return load(link("a") + link("b") + joint("j", type, "a", "b", inside)).joints().at(0);
  }
  TempDir dir;
};

// In the URDF each link is a joint's frame and a second, fixed frame. The SDF has only the second, placed in the
// model's frame, with the joint placed in it.
TEST_F(SdfRobot, RandomTreesMoveAndWeighAsTheirUrdfDoes) {
  std::mt19937 random(4);
  const auto real = [&] { return std::uniform_real_distribution<double>(-1.5, 1.5)(random); };
  const auto vector = [&] { return Vector3d{real(), real(), real()}; };
  const auto origin = [](const Vector3d& xyz, const Vector3d& rpy) {
    return "<origin xyz='" + spell(xyz) + "' rpy='" + spell(rpy) + "'/>";
  };
  const auto urdf_joint = [](const std::string& name, const std::string& type, const std::string& parent,
                             const std::string& child, const std::string& inside) {
    return "<joint name='" + name + "' type='" + type + "'><parent link='" + parent + "'/><child link='" + child +
           "'/>" + inside + "</joint>";
  };
  for (int round = 0; round < 20; ++round) {
    std::string urdf = link("l0");
    std::string text = link("l0");
    std::vector<Pose> X_ML{Pose::Identity()};
    Values q;
    for (int i = 1; i <= 6; ++i) {
      const std::size_t up = random() % X_ML.size();
      const std::string parent = "l" + std::to_string(up);
      const std::string child = "l" + std::to_string(i);
      const std::string name = "j" + std::to_string(i);
      const std::string type = std::array{"revolute", "prismatic", "continuous", "fixed"}.at(random() % 4);
      const std::array v{vector(), vector(), round % 2 == 0 ? vector() : Vector3d(0, 0, 0),
                         vector(), vector(), vector()};
      const Vector3d direction = vector();
      const Pose X_MJ = X_ML[up] * make_pose(v[0], v[1]);
      const Pose X_JL = make_pose(v[2], v[3]);
      X_ML.push_back(X_MJ * X_JL);
      q[name] = real();

      urdf += link(name + "_frame") +
              link(child, tag("inertial", origin(v[4], v[5]) + "<mass value='2'/><inertia ixx='3' iyy='4' izz='5' "
                                                               "ixy='0.1' ixz='0.2' iyz='0.3'/>")) +
              urdf_joint(name, type, parent, name + "_frame",
                         origin(v[0], v[1]) + "<axis xyz='" + spell(direction) + "'/><limit lower='-2' upper='2'/>") +
              urdf_joint(name + "_offset", "fixed", name + "_frame", child, origin(v[2], v[3]));
      const std::string xyz = i % 2 == 0
                                  ? tag("xyz", spell(direction))
                                  : "<xyz expressed_in='__model__'>" + spell(X_MJ.linear() * direction) + "</xyz>";
      text += link(child, quaternion_pose(X_ML.back(), "") +
                              tag("inertial", pose(spell(v[4]) + spell(v[5])) +
                                                  "<mass>2</mass><inertia><ixx>3</ixx><iyy>4</iyy><izz>5</izz>"
                                                  "<ixy>0.1</ixy><ixz>0.2</ixz><iyz>0.3</iyz></inertia>")) +
              joint(name, type, parent, child,
                    (i % 3 == 0 ? pose(spell(v[0]) + spell(v[1]), parent) : quaternion_pose(X_JL.inverse(), "")) +
                        tag("axis", xyz + limit("-2", "2")));
    }
    const Robot expected = load_robot(dir.write("robot.urdf", named("robot", "bot", urdf)));
    const Robot actual = load(text);
    const auto expected_poses = link_poses(expected, q);
    const auto poses = link_poses(actual, q);
    int weighed = 0;
    for (const Link& one : actual.links()) {
      if (!one.inertial) continue;
      const Inertial inertial = expected.links()[expected.link_index(one.name)].inertial.value_or(Inertial{});
      EXPECT_TRUE(is_near(poses.at(one.name), expected_poses.at(one.name))) << one.name;
      EXPECT_TRUE(is_near(one.inertial->X_LI, inertial.X_LI));
      EXPECT_EQ(one.inertial->inertia, inertial.inertia);
      EXPECT_EQ(one.inertial->mass, inertial.mass);
      ++weighed;
    }
    EXPECT_EQ(weighed, 6);
    if (round % 2 == 1) {
      EXPECT_EQ(actual.links().size(), 7U) << "no axis misses its link, so none needs a pivot";
    }
  }
}

TEST_F(SdfRobot, ALinkTurnsAboutItsJointAndNotItsOwnOrigin) {
  const Robot robot = load(link("a") + link("b", pose("3 0 0 0 0 0")) +
                           joint("j", "revolute", "a", "b", pose("-2 0 0 0 0 0") + axis("0 0 1")));
  EXPECT_TRUE(is_near(link_poses(robot, {{"j", kQuarterTurn}}).at("b"), make_pose({1, 2, 0}, {0, 0, kQuarterTurn})));
}

TEST_F(SdfRobot, EachVersionHasItsOwnFrameForAnAxis) {
  const auto slid = [&](const std::string& version, const std::string& more) -> Vector3d {
    const Robot robot = load(link("a") + link("b", "<pose degrees='true'>0 0 0 0 0 90</pose>") +
                                 joint("j", "prismatic", "a", "b", axis("1 0 0", limit("0", "1") + more)),
                             version);
    return link_poses(robot, {{"j", 1}}).at("b").translation();
  };
  EXPECT_TRUE(slid("1.4", "").isApprox(Vector3d::UnitX()));
  EXPECT_TRUE(slid("1.5", "").isApprox(Vector3d::UnitY()));
  EXPECT_TRUE(slid("1.6", tag("use_parent_model_frame", "1")).isApprox(Vector3d::UnitX()));
  EXPECT_TRUE(slid("1.11", "").isApprox(Vector3d::UnitY()));
  EXPECT_TRUE(slid("1.7", tag("use_parent_model_frame", "false")).isApprox(Vector3d::UnitY()));
  EXPECT_THAT(input_error_of([&] { return slid("1.7", tag("use_parent_model_frame", "true")); }),
              mentions("'j'", "use_parent_model_frame", "expressed_in"));
  // Where the two frames agree, nothing is in doubt.
  EXPECT_EQ(only_joint("revolute", axis("0 1 0", tag("use_parent_model_frame", "true"))).axis, Vector3d::UnitY());
}

TEST_F(SdfRobot, OnlyOldVersionsNameAPosesFrameByFrame) {
  const std::string text =
      link("a", pose("1 0 0 0 0 0")) + link("b", "<pose frame='a'>0 2 0 0 0 0</pose>") + joint("j", "fixed", "a", "b");
  EXPECT_TRUE(is_near(link_poses(load(text, "1.6")).at("b"), make_pose({1, 2, 0})));
  EXPECT_THAT(refusal(text), mentions("'frame'", "relative_to"));
}

TEST_F(SdfRobot, EveryStatedLimitIsKept) {
  const Joint stopped = only_joint(
      "continuous",
      axis("0 0 1", limit("-1", "2", tag("acceleration", "5") + tag("deceleration", "-3") + tag("jerk", "70"))));
  EXPECT_EQ(stopped.type, JointType::kRevolute);
  EXPECT_THAT((std::array{stopped.lower, stopped.upper, stopped.acceleration.value_or(0),
                          stopped.deceleration.value_or(0), stopped.jerk.value_or(0)}),
              testing::ElementsAre(-1, 2, 5, 3, 70));
  const Joint wheel = only_joint("continuous", axis("0 0 1", limit("0", "0", tag("velocity", "4"))));
  EXPECT_EQ(wheel.type, JointType::kContinuous);
  EXPECT_EQ(wheel.velocity, 4);
}

TEST_F(SdfRobot, RefusesWhatSdfWouldIgnoreIfItIsGeometryOrALimit) {
  const auto hinge = [&](const std::string& inside) {
    return refusal(link("a") + link("b") + joint("j", "revolute", "a", "b", inside));
  };
  EXPECT_THAT(hinge(axis("0 0 1") + limit("0", "1")), mentions("<limit> in <joint>"));
  EXPECT_THAT(hinge(axis("0 0 1", "<limit lower='0' upper='1'/>")), mentions("<lower>0</lower>"));
  EXPECT_THAT(hinge(axis("0 0 1", limit("0", "1", tag("velocty", "1")))), mentions("<velocty>", "'velocity'"));
  EXPECT_THAT(hinge("<axis xyz='1 0 0'/>"), mentions("<xyz>1 0 0</xyz>"));
  EXPECT_THAT(refusal(link("a", collision(box(), "<origin xyz='1 0 0'/>"))), mentions("<origin>", "<pose>"));
  EXPECT_THAT(refusal(link("a", tag("colision", tag("geometry", box())))), mentions("<colision>", "'collision'"));
  EXPECT_THAT(refusal(link("a", tag("psoe", "1 0 0 0 0 0"))), mentions("<psoe>", "'pose'"));
  EXPECT_THAT(refusal(tag("scale", "2 2 2") + link("a")), mentions("<scale> in <model>"));
}

TEST_F(SdfRobot, ABaseWithADifferentialDriveCannotSlide) {
  const LoadOptions planar{
      .srdf = dir.write(
          "r.srdf",
          "<robot name='bot'><virtual_joint name='d' type='planar' parent_frame='odom' child_link='a'/></robot>"),
      .bounds = {{"d/x", {-1, 1}}, {"d/y", {-1, 1}}}};
  const auto marked = [](const Robot& robot) {
    std::vector<std::string> names;
    for (const Joint& one : robot.joints()) {
      if (one.nonholonomic) names.push_back(one.name);
    }
    return names;
  };
  const auto both = testing::ElementsAre("d/x", "d/y");
  const std::string cart =
      link("a", collision(box())) + link("b") + joint("lift", "prismatic", "a", "b", axis("0 0 1", limit("0", "1")));
  const std::string classic = "<plugin name='wheels' filename='libgazebo_ros_diff_drive.so'/>";
  EXPECT_THAT(marked(load(cart + classic, "1.6", planar)), both);
  EXPECT_THAT(marked(load(cart + "<plugin name='gz::sim::systems::MecanumDrive'/>", "1.9", planar)),
              testing::IsEmpty());
  dir.write("cart.sdf", sdf(model("cart", cart + "<plugin name='gz::sim::systems::DiffDrive'/>")));
  EXPECT_THAT(marked(load("<include merge='true'><uri>cart.sdf</uri></include>", "1.9", planar)), both);
  const std::string urdf =
      link("a", tag("collision", tag("geometry", "<sphere radius='1'/>"))) + tag("gazebo", classic);
  EXPECT_THAT(marked(load_robot(dir.write("r.urdf", named("robot", "bot", urdf)), planar)), both);
}

TEST_F(SdfRobot, ALinkWithOnlyVisualsIsCheckedByThem) {
  dir.write("tile.obj", kTriangle);
  const Robot robot =
      load(link("a", named("visual", "v", pose("0 0 2 0 0 0") + tag("geometry", tag("mesh", tag("uri", "tile.obj"))))));
  const Geometry& shape = robot.links()[0].collisions.at(0);
  EXPECT_EQ(std::get<Mesh>(shape.shape.value_or(Box{})).triangles().size(), 1U);
  EXPECT_TRUE(is_near(shape.X_LG, make_pose({0, 0, 2})));
  EXPECT_THAT(load(link("a", named("visual", "v", tag("geometry", "<heightmap/>")))).links()[0].geometry_fault,
              mentions("<heightmap>"));
}

TEST_F(SdfRobot, KeepsEveryShapeOfAGeometry) {
  const Robot robot = load(link("a", collision(box() + tag("sphere", tag("radius", "4")))));
  ASSERT_EQ(robot.links()[0].collisions.size(), 2U);
  EXPECT_EQ(std::get<Sphere>(robot.links()[0].collisions[1].shape.value_or(Sphere{})).radius, 4);
}

TEST_F(SdfRobot, OnlyOldVersionsLetAJointShareALinksName) {
  const std::string text = link("a") + link("wheel") + joint("wheel", "revolute", "a", "wheel");
  EXPECT_EQ(load(text, "1.6").joints().at(0).name, "wheel");
  EXPECT_THAT(refusal(text), mentions("'wheel'", "<link>", "rename"));
}

TEST_F(SdfRobot, TheBaseStaysWhereTheFilePutsIt) {
  const std::string base = pose("1 0 0 0 0 0") + link("a", pose("0 0 2 0 0 0"));
  EXPECT_TRUE(is_near(link_poses(load(base)).at("a"), make_pose({1, 0, 2})));
  const Robot hung = load(base + joint("j", "revolute", "world", "a", axis("0 0 1")));
  EXPECT_EQ(hung.links().front().name, "world");
  EXPECT_TRUE(is_near(link_poses(hung, {{"j", 1}}).at("a"), make_pose({1, 0, 2}, {0, 0, 1})));
  EXPECT_EQ(load(link("a")).links().size(), 1U);
}

TEST_F(SdfRobot, AJointThatPointsAtTheBaseKeepsItsSense) {
  const Robot robot = load(link("a") + link("b") + link("c", pose("1 0 0 0 0 0")) + joint("k", "fixed", "a", "b") +
                           joint("j", "revolute", "c", "b", axis("0 0 1")));
  const auto poses = link_poses(robot, {{"j", kQuarterTurn}});
  EXPECT_TRUE(is_near(poses.at("c"), make_pose({0, -1, 0}, {0, 0, -kQuarterTurn})));
}

TEST_F(SdfRobot, IncludedModelsAreScopedOrMergedAndKeepTheirMeshes) {
  const auto mesh = dir.write("models/hand/meshes/palm.obj", kTriangle);
  dir.write("models/hand/model.sdf",
            sdf(model("hand", link("palm", pose("0 0 1 0 0 0") + collision(tag("mesh", tag("uri", "meshes/palm.obj") +
                                                                                           tag("scale", "2 2 2")))) +
                                  "<frame name='wrist'>" + pose("0 0 -1 0 0 0") + "</frame>" +
                                  link("finger", pose("0 1 0 0 0 0")) +
                                  joint("curl", "prismatic", "palm", "finger", axis("1 0 0", limit("0", "1"))))));
  const std::string arm = link("a") + "<frame name='flange' attached_to='a'>" + pose("5 0 0 0 0 0") + "</frame>";
  const std::string placed = tag("uri", "model://hand") + tag("placement_frame", "wrist") + pose("", "flange");
  for (const std::string scope : {"left::", ""}) {
    const std::string hand =
        scope.empty() ? "<include merge='true'>" + placed + "</include>" : tag("include", placed + tag("name", "left"));
    const Robot robot = load(arm + hand + joint("mount", "fixed", "flange", scope + "wrist"));
    const auto poses = link_poses(robot, {{scope + "curl", 0.5}});
    EXPECT_TRUE(is_near(poses.at(scope + "palm"), make_pose({5, 0, 2})));
    EXPECT_TRUE(is_near(poses.at(scope + "finger"), make_pose({5.5, 1, 1})));
    EXPECT_TRUE(is_near(poses.at(scope + "wrist"), poses.at("flange")));
    const Geometry& palm = robot.links()[robot.link_index(scope + "palm")].collisions.at(0);
    EXPECT_EQ(palm.file.value_or(MeshFile{}).path, mesh);
    EXPECT_EQ(std::get<Mesh>(palm.shape.value_or(Box{})).vertices().at(0).norm(), 2);
  }
}

TEST_F(SdfRobot, ReadsLimitsAndDynamics) {
  const Joint hinge =
      only_joint("revolute", axis("0 1 0", limit("-1", "2", "<effort>30</effort><velocity>4</velocity>") +
                                               "<dynamics><damping>0.5</damping><friction>0.25"
                                               "</friction></dynamics>"));
  EXPECT_EQ(hinge.type, JointType::kRevolute);
  EXPECT_THAT((std::array{hinge.lower, hinge.upper, hinge.effort.value_or(0), hinge.velocity.value_or(0), hinge.damping,
                          hinge.friction}),
              testing::ElementsAre(-1, 2, 30, 4, 0.5, 0.25));
  for (const std::string& none :
       {std::string(), limit("-1e16", "1e16", "<effort>-1</effort>"), limit("-inf", "inf", "<effort>inf</effort>"),
        limit("-1.79769e+308", "1.79769e+308")}) {
    const Joint wheel = only_joint("revolute", axis("0 0 1", none));
    EXPECT_EQ(wheel.type, JointType::kContinuous);
    EXPECT_FALSE(wheel.effort);
  }
}

TEST_F(SdfRobot, AnEndlessSlideIsLockedUntilItHasBounds) {
  const std::string text = link("a") + link("b") + joint("x", "prismatic", "a", "b", axis("1 0 0"));
  const Robot locked = load(text);
  EXPECT_EQ(locked.joints().at(0).upper, 0);
  EXPECT_THAT(locked.description().warnings, testing::Contains(mentions("'x'", "bounds")));
  EXPECT_EQ(load(text, "1.9", {.bounds = {{"x", {-1, 3}}}}).joints().at(0).upper, 3);
}

TEST_F(SdfRobot, ReadsMimicsInTheirScope) {
  const std::string mimic =
      "<mimic joint='j'><multiplier>2</multiplier><offset>1</offset><reference>3</reference></mimic>";
  const Robot robot = load(model("hand", link("a") + link("b") + link("c") + joint("j", "revolute", "a", "b") +
                                             joint("k", "revolute", "a", "c", axis("0 0 1", mimic))),
                           "1.11");
  const Mimic read = robot.joints()[robot.joint_index("hand::k")].mimic.value_or(Mimic{});
  EXPECT_EQ(read.joint, "hand::j");
  EXPECT_EQ(read.multiplier, 2);
  EXPECT_EQ(read.offset, -5);
}

TEST_F(SdfRobot, ReadsColoursAndSensorsAndSurvivesABadVisual) {
  const Robot robot =
      load(link("a", named("visual", "v", tag("geometry", box()) + tag("material", tag("diffuse", "1 0.5 0"))) +
                         named("visual", "w", tag("geometry", "<heightmap/>")) + "<sensor name='eye' type='camera'/>" +
                         collision(box()) + "<colision/>"));
  ASSERT_EQ(robot.links()[0].visuals.size(), 1U);
  EXPECT_EQ(robot.links()[0].visuals[0].material.value_or(Material{}).rgba, (std::array{1.0, 0.5, 0.0, 1.0}));
  EXPECT_THAT(robot.description().sensors, testing::ElementsAre(testing::FieldsAre("eye", "camera", "a")));
  EXPECT_THAT(robot.description().warnings, testing::Contains(mentions("<heightmap>", "left out")));
  EXPECT_THAT(robot.description().warnings, testing::Contains(mentions("<colision>")));
}

TEST_F(SdfRobot, AMissingMeshBlocksOnlyWhenItIsNeeded) {
  const std::string text = link("a", collision(tag("mesh", tag("uri", "model://lost/a.stl"))));
  EXPECT_THAT(refusal(text), mentions("robot.sdf:1", "'a'", (dir.path() / "models/lost/a.stl").string()));
  EXPECT_EQ(load(text, "1.9", {.read_meshes = false}).links()[0].collisions.size(), 1U);
  EXPECT_THAT(load(text, "1.9", {.waived_links = {"a"}}).description().warnings, testing::Contains(mentions("a.stl")));
}

TEST_F(SdfRobot, RefusesAClosedLoopByName) {
  const std::string message =
      refusal(link("base") + link("frame") + link("crank") + link("rod") + link("rocker") +
              joint("stand", "fixed", "base", "frame") + joint("j1", "revolute", "frame", "crank") +
              joint("j2", "revolute", "crank", "rod") + joint("j3", "revolute", "rod", "rocker") +
              joint("j4", "revolute", "frame", "rocker"));
  EXPECT_THAT(message,
              mentions("closed loop", "'j1'", "'j2'", "'j3'", "'j4'", "'frame'", "'crank'", "'rod'", "'rocker'"));
  EXPECT_THAT(message, testing::Not(testing::AnyOf(mentions("'stand'"), mentions("'base'"))));
  EXPECT_THAT(refusal(link("a") + link("b") + joint("j", "revolute", "a", "b") + joint("k", "revolute", "b", "a")),
              mentions("closed loop", "'j'", "'k'"));
}

TEST_F(SdfRobot, RefusesWhatItCannotModelWithTheLine) {
  const std::string two = link("a") + link("b") + "\n";
  for (const char* type : {"ball", "universal", "revolute2", "screw", "gearbox"}) {
    EXPECT_THAT(refusal(two + joint("j", type, "a", "b")), mentions("robot.sdf:2", "'j'", type));
  }
  EXPECT_THAT(refusal(two + link("loose") + joint("j", "fixed", "a", "b")), mentions("robot.sdf:2", "'loose'"));
  EXPECT_THAT(refusal(two + joint("j", "fixed", "a", "nothing")), mentions("robot.sdf:2", "nothing"));
  EXPECT_THAT(refusal(two + joint("j", "revolute", "a", "b", axis("0 0 0"))), mentions("robot.sdf:2", "axis"));
  EXPECT_THAT(refusal(two + link("c", pose("", "nowhere"))), mentions("robot.sdf:2", "nowhere"));
  EXPECT_THAT(refusal(link("a", pose("", "b")) + link("b", pose("", "a"))), mentions("cycle"));
  EXPECT_THAT(refusal(link("a", "\n" + pose("1,5 0 0 0 0 0"))), mentions("robot.sdf:2", "commas"));
  EXPECT_THAT(refusal(link("a", "<pose relative='b'/>")), mentions("'relative'", "relative_to"));
  EXPECT_THAT(refusal(link("a", collision(box(), pose("", "nowhere")))), mentions("'nowhere'"));
  EXPECT_THAT(refusal(link("a", "\n" + collision("<polyline/>"))), mentions("robot.sdf:2", "<polyline>", "'a'"));
  EXPECT_THAT(refusal(link("a", collision("<plane/>"))), mentions("<plane>", "'a'"));
  EXPECT_THAT(refusal(""), mentions("no <link>"));
  EXPECT_THAT(input_error_of([&] { return load(link("a"), "2.0"); }), mentions("'2.0'"));
  EXPECT_THAT(input_error_of([&] { return load_robot(dir.write("w.sdf", sdf(named("world", "w")))); }),
              mentions("is a world"));
}
}  // namespace
}  // namespace clearway::test
