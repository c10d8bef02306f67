#include "clearway/parsing/inspect.hpp"

#include "clearway/parsing/load_robot.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/input_error.hpp"

namespace clearway {
namespace {
using test::Json;
using test::mentions;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* kTetrahedron = "v 0 0 0\nv 0.2 0 0\nv 0 0.2 0\nv 0 0 0.2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
constexpr const char* kLimits = R"(lower="-1" upper="1" velocity="2" effort="30")";

std::string element(const std::string& tag, const std::string& shape) {
  return "<" + tag + "><geometry><" + shape + "/></geometry></" + tag + ">";
}

std::string mesh(const std::string& tag, const std::string& file, const std::string& scale = "1") {
  return element(tag, "mesh filename='" + file + "' scale='" + scale + " " + scale + " " + scale + "'");
}

std::string inertial(const std::string& mass, const std::string& moments) {
  return "<inertial><mass value='" + mass + "'/><inertia " + moments + "/></inertial>";
}

/// Each finding as "kind: message", with a "!" first if it blocks planning.
std::vector<std::string> lines_of(const std::vector<Finding>& findings) {
  std::vector<std::string> lines;
  lines.reserve(findings.size());
  for (const Finding& finding : findings) {
    lines.push_back((finding.blocks_planning ? "!" : "") + std::string(to_string(finding.kind)) + ": " +
                    finding.message);
  }
  return lines;
}

class Inspect : public testing::Test {
 protected:
  /// Link "arm" is on line 2, and joint "hinge" on line 3.
  std::string write(const std::string& arm, const std::string& limits = kLimits, const std::string& rest = "") {
    return folder
        .write("robot.urdf", "<robot name='r'><link name='base'/>\n<link name='arm'>" + arm +
                                 "</link>\n<joint name='hinge' type='revolute'><parent link='base'/>"
                                 "<child link='arm'/><origin xyz='0 0 0.1'/><limit " +
                                 limits + "/></joint>\n" + rest + "</robot>")
        .string();
  }
  static RobotDescription load(const std::filesystem::path& file) {
    return load_robot(file, {.read_meshes = false}).description();
  }
  std::vector<std::string> found(const std::string& arm, const std::string& limits = kLimits) {
    return lines_of(inspect(load(write(arm, limits))));
  }

  test::TempDir folder;
};

TEST_F(Inspect, ASoundRobotHasNoFindings) {
  folder.write("part.obj", kTetrahedron);
  EXPECT_THAT(found(mesh("visual", "part.obj") + mesh("collision", "part.obj") +
                    element("collision", "capsule radius='0.1' length='0'") +
                    inertial("2", "ixx='0.00333' iyy='0.00333' izz='0.006665'")),
              IsEmpty());
  EXPECT_THAT(found(inertial("0", "ixx='0' iyy='0' izz='0'")), IsEmpty());
}

TEST_F(Inspect, FindsImpossibleInertias) {
  const auto is = [](const char* fault) { return ElementsAre(mentions("impossible_inertia: link 'arm'", fault)); };
  EXPECT_THAT(found(inertial("1", "ixx='0.01' iyy='0.01' izz='0.01' ixy='0.02'")), is("-0.01, 0.01 and 0.03"));
  EXPECT_THAT(found(inertial("1", "ixx='0' iyy='0.01' izz='0.01'")), is("not positive definite"));
  EXPECT_THAT(found(inertial("1", "ixx='0.01' iyy='0.01' izz='0.021'")), is("triangle inequality"));
  // Only the principal moments break it, not the diagonal.
  EXPECT_THAT(found(inertial("1", "ixx='0.01' iyy='0.01' izz='0.01' ixy='0.008'")), is("triangle inequality"));
  EXPECT_THAT(found(inertial("1", "ixx='0' iyy='0' izz='0'")), is("inertia of zero"));
  EXPECT_THAT(found(inertial("0", "ixx='1' iyy='1' izz='1'")), is("no mass"));

  const std::string large = inertial("4", "ixx='1' iyy='1' izz='1'");
  EXPECT_THAT(found(large + element("collision", "box size='0.1 0.1 0.1'")), is("about 0.5 m from its centre"));
  EXPECT_THAT(found(large + element("collision", "box size='1.2 1.2 1.2'")), IsEmpty());
  EXPECT_THAT(found(large), IsEmpty());
  EXPECT_THAT(found(inertial("4", "ixx='1e3' iyy='1e3' izz='1e3'")), is("far too large"));

  const RobotDescription negative{.links = {{.name = "arm", .inertial = Inertial{-2}}}};
  EXPECT_THAT(lines_of(inspect(negative)), is("negative mass"));
}

TEST_F(Inspect, FindsMeshesInTheWrongUnits) {
  folder.write("m.obj", kTetrahedron);
  folder.write("mm.obj", "v 0 0 0\nv 200 0 0\nv 0 200 0\nv 0 0 200\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
  EXPECT_THAT(found(mesh("collision", "mm.obj")), ElementsAre(mentions("mesh_units", "200 m long", "millimetres")));
  EXPECT_THAT(found(mesh("collision", "m.obj") + mesh("visual", "mm.obj")), ElementsAre(mentions("visual mesh")));
  EXPECT_THAT(found(mesh("collision", "mm.obj", "0.001")), IsEmpty());
  EXPECT_THAT(found(mesh("collision", "m.obj", "0.001")), ElementsAre(mentions("mesh_units", "0.2 mm", "remove")));

  const std::string boom =
      "<link name='hook'/><joint name='tip' type='fixed'><parent link='arm'/><child link='hook'/>"
      "<origin xyz='19 0 0'/></joint>";
  EXPECT_THAT(lines_of(inspect(load(write(mesh("collision", "m.obj", "100"), kLimits, boom)))), IsEmpty());
}

TEST_F(Inspect, SaysWhichFilesBlockPlanningAndTheLoaderAgrees) {
  folder.write("good.obj", kTetrahedron);
  folder.write("bad.stl", "solid cut\nfacet normal 0 0");
  const std::string visuals = mesh("visual", "gone.dae") + mesh("visual", "bad.stl");
  EXPECT_THAT(found(visuals + mesh("collision", "good.obj")),
              ElementsAre(testing::StartsWith("missing_visual_mesh: the visual mesh 'gone.dae' of link 'arm'"),
                          testing::StartsWith("unreadable_visual_mesh: the visual mesh 'bad.stl'")));
  EXPECT_THAT(inspect(load_robot(folder.path() / "robot.urdf").description()), testing::SizeIs(2));
  EXPECT_THAT(found(mesh("collision", "bad.stl")), ElementsAre(mentions("!unreadable_collision_mesh", "bad.stl")));
  EXPECT_THROW((void)load_robot(folder.path() / "robot.urdf"), InputError);
  EXPECT_THAT(found(mesh("collision", "gone.stl") + mesh("collision", "gone.stl") + mesh("visual", "gone.stl")),
              ElementsAre(mentions("!missing_collision_mesh", "'gone.stl'")));
  EXPECT_THROW((void)load_robot(folder.path() / "robot.urdf"), InputError);
}

TEST_F(Inspect, FindsGeometryThatGuardsTooLittle) {
  EXPECT_THAT(found(element("visual", "sphere radius='1'")), ElementsAre(mentions("visual_without_collision")));
  for (const char* shape :
       {"box size='0 0 0'", "box size='1 0 1'", "sphere radius='0'", "cylinder radius='1' length='0'"}) {
    EXPECT_THAT(found(element("collision", shape)), ElementsAre(mentions("zero_size_collision", "'arm'"))) << shape;
  }
  const std::string closed = kTetrahedron;
  const std::string open = closed.substr(0, closed.rfind('f'));
  const auto found_in = [&](const std::string& obj) {
    folder.write("part.obj", obj);
    return found(mesh("collision", "part.obj"));
  };
  EXPECT_THAT(found_in(open), ElementsAre(mentions("open_collision_mesh", "3 edges")));
  EXPECT_THAT(found_in(open + "f 1 2 3\nf 1 4 2\nf 1 3 4\n"), ElementsAre(mentions("3 edges"))) << "two-sided";
  EXPECT_THAT(found_in(closed + "v 1 1 1\nf 1 1 5\n"), IsEmpty()) << "a face with no area opens nothing";
}

TEST_F(Inspect, AVisualThatStandsInForACollisionBlocksIfItIsMissing) {
  EXPECT_THAT(found(mesh("visual", "gone.stl")), ElementsAre(testing::StartsWith("!visual_without_collision"),
                                                             testing::StartsWith("missing_visual_mesh")));
}

TEST_F(Inspect, ShowsTheSourceOfEachLimit) {
  const std::string yaml = folder.write("l.yaml", "joint_limits:\n  hinge: {max_velocity: 0.5}").string();
  EXPECT_THAT(test::run({"inspect", write(""), "--joint-limits", yaml}).out,
              mentions("hinge: lower -1, upper 1, effort 30 (limit at ",
                       "hinge: velocity 0.5 (joint_limits at " + yaml + ":2)"));
}

TEST_F(Inspect, FindsZeroLimits) {
  EXPECT_THAT(found("", "lower='-1' upper='1' velocity='0' effort='3'"),
              ElementsAre(mentions("zero_limit: joint 'hinge' has a velocity limit")));
  EXPECT_THAT(found("", "lower='-1' upper='1' velocity='1' effort='0'"), ElementsAre(mentions("an effort limit")));
  EXPECT_THAT(found("", "lower='0.5' upper='0.5'"),
              ElementsAre(mentions("equal_limits", "0.5"), mentions("zero_limit", "velocity and effort"),
                          mentions("warning", "'effort'")));
}

TEST_F(Inspect, GivesThePlaceOfEachFindingAndWarning) {
  const std::string file =
      write("<colision/>" + element("visual", "sphere radius='1'"), "lower='0' upper='1' effort='0'");
  const std::vector<Finding> findings = inspect(load(file));
  ASSERT_THAT(lines_of(findings), ElementsAre(mentions("visual_without_collision"), mentions("zero_limit"),
                                              mentions("warning: <colision>")));
  EXPECT_EQ(findings[0].place, file + ":2");
  EXPECT_EQ(findings[1].place, file + ":3");
  EXPECT_EQ(findings[2].place, file + ":2");
  EXPECT_THAT(lines_of(inspect({.warnings = {"a.dae: no line", ": odd"}})),
              ElementsAre("warning: a.dae: no line", "warning: : odd"));
}

constexpr const char* kEquipment = R"(
  <transmission name="new"><type> Simple </type><joint name="hinge"/><actuator name="motor"/></transmission>
  <transmission name="old" type="Wrist"><flexJoint name="a"/><gap_joint name="b"/><leftActuator name="l"/></transmission>
  <transmission><type/><type/><joint/></transmission>
  <ros2_control name="box"><hardware><plugin>maker/Driver</plugin></hardware><joint name="hinge"/>
    <transmission name="belt"><plugin>Belt</plugin><joint name="hinge"/><actuator name="pulley"/></transmission>
    <sensor name="force"><param name="frame_id">arm</param></sensor></ros2_control>
  <sensor name="eye"><origin/><parent link="arm"/><camera/></sensor>
  <gazebo reference="base"><sensor name="tilt" type="imu"/><sensor:ray name="laser"/><mu1>1</mu1></gazebo>
  <gazebo><sensor/></gazebo>
  <link name="left"><inertial><mass value="0.5"/><inertia ixx="1e-3" iyy="1e-3" izz="1e-3"/></inertial></link>
  <link name="right"/><link name="tip"/>
  <joint name="grip" type="continuous"><parent link="arm"/><child link="left"/></joint>
  <joint name="pad" type="fixed"><parent link="left"/><child link="tip"/></joint>
  <joint name="twin" type="continuous"><parent link="arm"/><child link="right"/>
    <limit velocity="1" effort="1"/><mimic joint="grip" multiplier="-2" offset="0.25"/></joint>)";

TEST_F(Inspect, TheCommandWritesJsonAndSucceedsWhateverItFinds) {
  const std::string file =
      write(mesh("collision", "gone.stl") + inertial("2", "ixx='0.1' iyy='0.1' izz='0.1'"), kLimits, kEquipment);
  const auto srdf = folder.write("robot.srdf", "<robot name='r'><group name='g'><joint name='hinge'/></group></robot>");
  const test::Ended ended = test::run({"inspect", file, "--srdf", srdf.string(), "--json"});
  ASSERT_EQ(ended.status, 0) << ended.err;
  const Json json = ended.json();
  EXPECT_EQ(json.at("root"), "base");
  EXPECT_EQ(json.at("degrees_of_freedom"), 2);
  EXPECT_EQ(json.at("mass"), 2.5);
  EXPECT_EQ(json.at("links").at(1), Json::parse(R"({"name": "arm", "mass": 2, "collisions": 1, "visuals": 0})"));
  Json hinge = json.at("joints").at(0);
  EXPECT_EQ(hinge.at("limit_sources").size(), 4);
  EXPECT_EQ(hinge.at("limit_sources").at("velocity").at("origin"), "limit");
  EXPECT_THAT(hinge.at("limit_sources").at("velocity").at("place").get<std::string>(), mentions("robot.urdf:3"));
  hinge.erase("limit_sources");
  EXPECT_EQ(hinge, Json::parse(R"({"name": "hinge", "type": "revolute", "parent": "base",
    "child": "arm", "axis": [1, 0, 0], "lower": -1, "upper": 1, "velocity": 2, "acceleration": null, "jerk": null,
    "deceleration": null, "effort": 30, "damping": 0, "friction": 0, "mimic": null})"));
  EXPECT_EQ(json.at("joints").at(3).at("mimic").at("multiplier"), -2);
  EXPECT_TRUE(json.at("joints").at(3).at("lower").is_null());
  EXPECT_EQ(json.at("groups"), Json::parse(R"([{"name": "g", "joints": ["hinge"]}])"));
  EXPECT_EQ(json.at("transmissions"), Json::parse(R"([
    {"name": "new", "type": "Simple", "joints": ["hinge"], "actuators": ["motor"]},
    {"name": "old", "type": "Wrist", "joints": ["a", "b"], "actuators": ["l"]},
    {"name": "", "type": "", "joints": [], "actuators": []},
    {"name": "box", "type": "ros2_control: maker/Driver", "joints": ["hinge"], "actuators": []},
    {"name": "belt", "type": "Belt", "joints": ["hinge"], "actuators": ["pulley"]}])"));
  EXPECT_EQ(json.at("sensors"), Json::parse(R"([
    {"name": "force", "type": "ros2_control: maker/Driver", "mount": "arm"},
    {"name": "eye", "type": "camera", "mount": "arm"}, {"name": "tilt", "type": "imu", "mount": "base"},
    {"name": "laser", "type": "ray", "mount": "base"}, {"name": "", "type": "", "mount": ""}])"));
  ASSERT_EQ(json.at("findings").size(), 2);
  EXPECT_EQ(json.at("findings").at(0).at("kind"), "missing_collision_mesh");
  EXPECT_EQ(json.at("findings").at(0).at("place"), file + ":2");
  EXPECT_EQ(json.at("findings").at(0).at("blocks_planning"), true);
}

TEST_F(Inspect, TheCommandWritesText) {
  const test::Ended ended = test::run({"inspect", write(mesh("collision", "gone.stl"), kLimits, kEquipment)});
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(ended.out, mentions("r: 5 links, 4 joints, 2 degrees of freedom, 0.5 kg\n", "\narm (hinge) ",
                                  "\n+- left (grip) ", "\n|  tip (pad, fixed) ", "\n`- right (twin) ",
                                  "twin = -2 * grip + 0.25\n", "new (Simple) drives hinge from motor\n",
                                  "eye (camera) on arm\n", "Missing collision mesh (1): blocks planning",
                                  "robot.urdf:2: the collision mesh 'gone.stl'", "2 findings; 1 blocks planning.\n"));
  EXPECT_THAT(ended.out, testing::ContainsRegex("hinge +revolute +-1 +1 +2 +- +- +30\n"));
  EXPECT_THAT(test::run({"inspect", write("")}).out, mentions("no mass given", "Nothing looks wrong."));

  const test::Ended refused = test::run({"inspect", write("<collision/>")});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, mentions("robot.urdf:2: ", "<geometry>"));
}

TEST_F(Inspect, RealRobotsAreInspectedAndEachInvalidOneShowsItsFault) {
  const auto data = test::shared_data();
  if (!data) GTEST_SKIP() << "CLEARWAY_DATA is absent";
  // What a finding or the refusal must name, for the reason that urdfdom gives.
  const std::map<std::string, std::string> causes{{"drake__pr2_simplified.urdf", "'x'|'world'"},
                                                  {"drake__robotiq_tendons.urdf", "'finger_tensioner'"},
                                                  {"oems__open_manipulator.urdf", "no name"},
                                                  {"oems__rethink_electric_gripper.urdf", "'left_hand'"},
                                                  {"oems__rethink_pneumatic_gripper.urdf", "'left_hand'"},
                                                  {"random__spot_arm.urdf", "'body'"},
                                                  {"robotics-toolbox__imu_test.urdf", "no <link>"},
                                                  {"robotics-toolbox__test_bench.urdf", "no <link>"}};
  const Json files = Json::parse(test::contents(*data / "urdf/expected.json")).at("files");
  std::size_t invalid = 0;
  for (const auto& file : files.items()) {
    SCOPED_TRACE(file.key());
    std::string said;
    try {
      for (const Finding& finding : inspect(load(*data / "urdf" / file.key()))) {
        said += finding.place + ": " + finding.message + "\n";
      }
    } catch (const InputError& error) {
      EXPECT_FALSE(file.value().at("valid").get<bool>()) << error.what();
      said = error.what();
    }
    if (file.value().at("valid").get<bool>()) continue;
    ++invalid;
    EXPECT_THAT(said, testing::ContainsRegex("urdf:[0-9]+: [^\n]*(" + causes.at(file.key()) + ")"));
  }
  EXPECT_EQ(invalid, causes.size());
}
}  // namespace
}  // namespace clearway
