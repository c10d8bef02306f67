#include <cmath>

#include "clearway/parsing/load_robot.hpp"
#include "tests/support/data.hpp"
#include "tests/support/input_error.hpp"

namespace clearway {
namespace {
using Eigen::Vector3d;
using test::mentions;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* kTriangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

/// The body begins on line 2.
std::string robot_of(const std::string& body) { return "<robot name='r'>\n" + body + "\n</robot>"; }

std::string link_of(const std::string& name, const std::string& shape, const std::string& kind = "collision") {
  return "<link name='" + name + "'><" + kind + "><geometry>" + shape + "</geometry></" + kind + "></link>";
}

std::string mesh_of(const std::string& uri) { return "<mesh filename='" + uri + "'/>"; }

/// A joint named after its child.
std::string joint_of(const std::string& parent, const std::string& child, const std::string& type = "continuous",
                     const std::string& more = "") {
  return "<joint name='to_" + child + "' type='" + type + "'><parent link='" + parent + "'/><child link='" + child +
         "'/>" + more + "</joint>";
}

template <class Solid>
const Solid& solid_of(const Geometry& geometry) {
  if (!geometry.shape) throw std::logic_error("no shape");
  return std::get<Solid>(*geometry.shape);
}

class LoadRobot : public testing::Test {
 protected:
  Robot load(const std::string& body, const LoadOptions& options = {}, const std::string& name = "r.urdf") {
    return load_robot(folder.write(name, robot_of(body)), options);
  }
  std::string error_of(const std::string& body, const std::string& name = "r.urdf") {
    return test::input_error_of([&] { return load(body, {}, name); });
  }
  std::string error_of_file(const std::string& text) {
    return test::input_error_of([&] { return load_robot(folder.write("r.urdf", text)); });
  }
  /// a - b - c = d - e, and a - f, which mimics b. The joint to d is fixed.
  RobotDescription with_srdf(const std::string& body) {
    return load("<link name='a'/><link name='b'/><link name='c'/><link name='d'/><link name='e'/><link name='f'/>" +
                    joint_of("a", "b") + joint_of("b", "c") + joint_of("c", "d", "fixed") + joint_of("d", "e") +
                    joint_of("a", "f", "continuous", "<mimic joint='to_b'/>"),
                {.srdf = folder.write("r.srdf", robot_of(body))})
        .description();
  }
  test::TempDir folder;
};

TEST_F(LoadRobot, ReadsLinks) {
  const Robot robot = load(R"(<link name="a">
    <inertial><origin xyz="0 0 .5"/><mass value="+2"/><inertia ixx="1" ixy="2" ixz="3" iyy="4" iyz="5" izz="6"/></inertial>
    <visual><geometry><sphere radius="1e-1"/></geometry><material name="red"/></visual>
    <collision><origin xyz=" 1	2
      3 " rpy="0 0 1.5707963267948966"/><geometry><box size="1 2 3"/></geometry></collision>
    <collision><geometry><cylinder radius="0.1" length="2"/></geometry></collision>
    <collision><origin quat_xyzw="1 0 0 0"/><geometry><capsule radius="0.2" length="3"/></geometry></collision></link>
    <material name="red"><color rgba="1 0 0 0.5"/><texture filename="red.png"/></material>
    <transmission name="t"><joint name="not_a_joint"/></transmission>)",
                           {.X_WR = make_pose({0, 0, 7})});
  const Link& link = robot.links().at(0);
  const Inertial inertial = link.inertial.value_or(Inertial{});
  EXPECT_EQ(inertial.mass, 2);
  EXPECT_EQ(inertial.X_LI.translation().z(), 0.5);
  EXPECT_EQ(inertial.inertia, (Eigen::Matrix3d{{1, 2, 3}, {2, 4, 5}, {3, 5, 6}}));
  EXPECT_EQ(solid_of<Sphere>(link.visuals.at(0)).radius, 0.1);
  const Material material = link.visuals[0].material.value_or(Material{});
  EXPECT_THAT(material.rgba, testing::Optional(ElementsAre(1, 0, 0, 0.5)));
  EXPECT_EQ(material.texture, "red.png");
  EXPECT_EQ(solid_of<Box>(link.collisions.at(0)).size, Vector3d(1, 2, 3));
  EXPECT_TRUE((link.collisions[0].X_LG * Vector3d(1, 0, 0)).isApprox(Vector3d(1, 3, 3)));
  EXPECT_EQ(solid_of<Cylinder>(link.collisions.at(1)).length, 2);
  EXPECT_EQ(solid_of<Capsule>(link.collisions.at(2)).radius, 0.2);
  EXPECT_TRUE((link.collisions[2].X_LG * Vector3d(1, 1, 1)).isApprox(Vector3d(1, -1, -1)));
  EXPECT_EQ(robot.description().X_WR.translation().z(), 7);
  EXPECT_THAT(robot.description().warnings, IsEmpty());
  EXPECT_FALSE(robot.description().disabled_pairs);
}

TEST_F(LoadRobot, ReadsJoints) {
  const Robot robot = load(
      "<link name='c'/><link name='b'/><link name='a'/>" +
      joint_of("b", "c", "continuous", "<limit lower='0' upper='1' velocity='0'/><mimic joint='to_b' offset='2'/>") +
      joint_of("a", "b", "prismatic", R"(<axis xyz="0 0 -2"/><dynamics damping="0.1" friction="0.2"/>
              <limit lower="-1" upper="2" velocity="3" acceleration="4" jerk="5" effort="6"/>)"));
  const Joint& slide = robot.joints().at(0);
  EXPECT_EQ(slide.type, JointType::kPrismatic);
  EXPECT_EQ(slide.axis, Vector3d(0, 0, -1));
  EXPECT_THAT((std::vector<std::optional<double>>{slide.lower, slide.upper, slide.velocity, slide.acceleration,
                                                  slide.jerk, slide.effort, slide.damping, slide.friction}),
              ElementsAre(-1, 2, 3, 4, 5, 6, 0.1, 0.2));
  const Joint& turn = robot.joints().at(1);
  EXPECT_EQ(turn.axis, Vector3d(1, 0, 0));
  EXPECT_TRUE(std::isinf(turn.upper));
  EXPECT_FALSE(turn.velocity);
  EXPECT_THAT(turn.mimic, testing::Optional(testing::FieldsAre("to_b", 1, 2)));
}

TEST_F(LoadRobot, ErrorsGiveFileLineAndCause) {
  const std::string links = "<link name='a'/><link name='b'/>\n";
  for (const std::string radius : {"1,5", "1.5abc", "nan", "inf", "1e999", "1 2", "0x10", "+-1", " "}) {
    EXPECT_THAT(error_of("\n" + link_of("a", "<sphere radius='" + radius + "'/>")), mentions("r.urdf:3:", radius));
  }
  EXPECT_THAT(error_of(link_of("a", "<box size='1 1'/>")), mentions("r.urdf:2:", "3 finite numbers"));
  EXPECT_THAT(error_of(link_of("a", "<box size='1 1 -1'/>")), mentions("r.urdf:2:", "negative"));
  EXPECT_THAT(error_of(link_of("a", "<cylinder radius='1'/>")), mentions("r.urdf:2:", "'length'"));
  EXPECT_THAT(error_of(link_of("a", "<cone/>")), mentions("r.urdf:2:", "<cone>"));
  EXPECT_THAT(error_of(link_of("a", "")), mentions("no shape"));
  EXPECT_THAT(error_of(links + joint_of("a", "b", "revolute")), mentions("r.urdf:3:", "'to_b'", "<limit>"));
  EXPECT_THAT(error_of(links + joint_of("a", "b", "revolute", "<limit lower='1' upper='-1'/>")),
              mentions("r.urdf:3:", "swapped"));
  EXPECT_THAT(error_of(links + joint_of("a", "b", "revolut")), mentions("r.urdf:3:", "did you mean 'revolute'"));
  EXPECT_THAT(error_of(links + joint_of("a", "x")), mentions("r.urdf:3:", "'x'"));
  EXPECT_THAT(error_of(links + "<link name='a'/>"), mentions("r.urdf:3:", "r.urdf:2"));
  EXPECT_THAT(error_of(links + "<link name='c'>\n</joint>"), mentions("r.urdf:3:", "closing tag"));
  EXPECT_THAT(error_of(""), mentions("r.urdf:1:", "no <link>"));
}

TEST_F(LoadRobot, SaysWhatItDoesNotRead) {
  EXPECT_THAT(error_of("<link name='a'/><link name='b'/>" + joint_of("a", "b", "spherical")), mentions("spherical"));
  EXPECT_THAT(error_of("<link name='a'/><xacro:include filename='b'/>"), mentions("r.urdf:2:", "no file", "/b"));
  EXPECT_THAT(error_of("<link name='a'/><xacro:arm/>", "r.xacro"), mentions("r.xacro:2:", "'arm' is not defined"));
  EXPECT_THAT(error_of(link_of("a", "<sphere radius='${r}'/>")), mentions("xacro"));
  EXPECT_THAT(error_of_file("<sdf><model/></sdf>"), mentions("r.urdf:1:", "<sdf>", "'version'"));
  EXPECT_THAT(error_of_file("<COLLADA/>"), mentions("<COLLADA>", "<robot>"));
  EXPECT_THAT(error_of_file(""), mentions("r.urdf", "empty"));
  EXPECT_THAT(error_of_file("<!-- nothing -->"), mentions("no XML element"));
  EXPECT_THAT(error_of_file(robot_of("<link name='a'/>") + "<link name='b'/>"), mentions("r.urdf:3:", "one root"));
  EXPECT_THAT(error_of_file("<!DOCTYPE robot [<!ENTITY n 'a'>]>" + robot_of("<link name='&n;'/>")), mentions("entit"));
  EXPECT_THAT(error_of_file(std::string("\xFF\xFE<\0r", 5)), mentions("r.urdf:1:", "UTF-16", "save it as UTF-8"));
  EXPECT_THAT(test::input_error_of([&] { return load_robot(folder.path() / "x.urdf"); }),
              mentions("x.urdf", "no such"));
}

TEST_F(LoadRobot, TakesAByteOrderMarkAndAccents) {
  const auto file = folder.write("r.urdf", "\xEF\xBB\xBF" + robot_of("<!-- \xC3\xA9 --><link name='caf\xC3\xA9 1'/>"));
  EXPECT_EQ(load_robot(file).links()[0].name, "caf\xC3\xA9 1");
}

TEST_F(LoadRobot, NothingThatCouldBeGeometryIsSkippedSilently) {
  const Robot robot = load(R"(<link name="a"><colision/><colision/><visual><geometry/></visual>
    <collision><orign/><origin xzy="1 0 0"/><geometry><sphere radius="1"/></geometry></collision></link><xacro:hand/>)");
  EXPECT_THAT(robot.description().warnings,
              ElementsAre(mentions("r.urdf:2:", "<colision>", "2 times"), mentions("visual", "'a'"),
                          mentions("r.urdf:3:", "<orign>"), mentions("'xzy'"), mentions("<xacro:hand>")));
}

TEST_F(LoadRobot, FindsMeshesWithoutRos) {
  const auto mesh = folder.write("src/arm/meshes/m.obj", kTriangle);
  const auto sibling = folder.write("src/hand/m.obj", kTriangle);
  const auto elsewhere = folder.write("far/away/meshes/m.obj", kTriangle);
  const auto expect = [&](const std::string& uri, const std::filesystem::path& path, std::size_t warnings,
                          const LoadOptions& options = {}) {
    const Robot robot = load(link_of("a", mesh_of(uri)), options, "src/arm/urdf/r.urdf");
    EXPECT_TRUE(equivalent(robot.links()[0].collisions[0].file.value_or(MeshFile{}).path, path)) << uri;
    EXPECT_THAT(robot.description().warnings, testing::SizeIs(warnings)) << uri;
  };
  expect("../meshes/m.obj", mesh, 0);
  expect(mesh.string(), mesh, 0);
  expect("file://" + mesh.string(), mesh, 0);
  expect("package://arm/meshes/m.obj", mesh, 0);
  expect("package://meshes/m.obj", mesh, 0);
  expect("package://hand/m.obj", sibling, 0);
  expect("package://arm/meshes/m.obj", elsewhere, 0, {.packages = {{"arm", folder.path() / "far/away"}}});
  expect("package://arm/meshes/m.obj", mesh, 1, {.packages = {{"arm", folder.path() / "wrong"}}});
  expect("meshes/m.obj", mesh, 1);
  expect("package://arm_description/meshes/m.obj", mesh, 1);

  folder.write("src/arm/package.xml", "<package><name> arm_description </name></package>");
  expect("package://arm_description/meshes/m.obj", mesh, 0);
  EXPECT_THAT(error_of(link_of("a", mesh_of("package://other/meshes/m.obj")), "src/arm/urdf/r.urdf"),
              mentions("r.urdf:2:", "link 'a'", (folder.path() / "src/other/meshes/m.obj").string(), "'packages'"));
}

TEST_F(LoadRobot, OnlyACollisionMeshBlocks) {
  folder.write("bad.stl", "solid cut\n");
  EXPECT_THAT(error_of(link_of("a", mesh_of("bad.stl"))), mentions("link 'a'", "bad.stl", "cut short"));
  EXPECT_THAT(error_of(link_of("a", mesh_of("gone.stl"))), mentions("link 'a'", "gone.stl", "not found"));
  EXPECT_THAT(error_of(link_of("a", mesh_of("ftp://m.stl"))), mentions("link 'a'", "only package://"));
  const Geometry unread = load(link_of("a", mesh_of("gone.stl")), {.read_meshes = false}).links()[0].collisions.at(0);
  EXPECT_FALSE(unread.shape);
  EXPECT_EQ(unread.file.value_or(MeshFile{}).uri, "gone.stl");
  for (const std::string name : {"bad.stl", "gone.stl"}) {
    const Geometry visual = load(link_of("a", mesh_of(name), "visual")).links()[0].visuals.at(0);
    EXPECT_FALSE(visual.shape);
    EXPECT_EQ(visual.file.value_or(MeshFile{}).path.empty(), name == "gone.stl");
  }
}

TEST_F(LoadRobot, LinksShareAMeshOfOneFileAndScale) {
  folder.write("m.obj", kTriangle);
  const Robot robot =
      load(link_of("a", mesh_of("m.obj")) + link_of("b", mesh_of("./m.obj")) +
           link_of("c", "<mesh filename='m.obj' scale='2 1 1'/>") + joint_of("a", "b") + joint_of("b", "c"));
  const auto vertices = [&](int link) { return &solid_of<Mesh>(robot.links()[link].collisions.at(0)).vertices(); };
  EXPECT_EQ(vertices(0), vertices(1));
  EXPECT_THAT(*vertices(2), testing::Contains(Vector3d(2, 0, 0)));
}

TEST_F(LoadRobot, SrdfGroupsAreUnionsInModelOrder) {
  const RobotDescription robot = with_srdf(R"(
    <group name="all"><group name="mixed"/><group name="chain"/><group name="all"/></group>
    <group name="chain"><chain base_link="b" tip_link="d"/></group>
    <group name="mixed"><joint name="to_e"/><link name="b"/><link name="a"/><link name="f"/><joint name="w"/></group>
    <group name="across"><chain base_link="c" tip_link="f"/></group>
    <virtual_joint name="w" type="floating" parent_frame="world" child_link="a"/><passive_joint name="w"/>)");
  using testing::FieldsAre;
  EXPECT_THAT(
      robot.groups,
      ElementsAre(FieldsAre("all", ElementsAre("to_b", "to_c", "to_e")), FieldsAre("chain", ElementsAre("to_c")),
                  FieldsAre("mixed", ElementsAre("to_b", "to_e")), FieldsAre("across", ElementsAre("to_b", "to_c"))));
  EXPECT_THAT(robot.warnings, IsEmpty());
  EXPECT_THAT(robot.disabled_pairs, testing::Optional(IsEmpty()));
  EXPECT_THAT(
      with_srdf("<group name='g'><chain base_link='a' tip_link='e'/></group><passive_joint name='to_c'/>").groups,
      ElementsAre(FieldsAre("g", ElementsAre("to_b", "to_e"))));
}

TEST_F(LoadRobot, SrdfStatesKeepOnlyIndependentJoints) {
  const RobotDescription robot = with_srdf(R"(<group_state name="home" group="g"><joint name="to_b" value="-1.5"/>
    <joint name="to_d" value="1"/><joint name="to_f" value="0"/><joint name="w" value="0 0 0"/></group_state>
    <virtual_joint name="w" type="planar" parent_frame="world" child_link="a"/>)");
  EXPECT_THAT(robot.states, ElementsAre(testing::FieldsAre("home", "g", JointValues{{"to_b", -1.5}}, "")));
}

TEST_F(LoadRobot, SrdfPairsApplyByKindNotByFileOrder) {
  const RobotDescription robot = with_srdf(R"(<disable_collisions link1="b" link2="a"/>
    <enable_collisions link1="a" link2="b"/><enable_collisions link1="c" link2="a"/><enable_collisions link1="a" link2="d"/>
    <disable_default_collisions link="a"/><disable_collisions link1="e" link2="c"/>)");
  EXPECT_EQ(robot.disabled_pairs, (std::vector<NamePair>{{"a", "b"}, {"a", "e"}, {"a", "f"}, {"c", "e"}}));
}

TEST_F(LoadRobot, SrdfWarnsOfUnknownNamesAndRefusesMalformedEntries) {
  EXPECT_THAT(with_srdf(R"(<group name="g"><joint name="j"/><group name="h"/></group>
    <disable_collisions link1="a" link2="z"/><disable_colisions/>)")
                  .warnings,
              testing::UnorderedElementsAre(mentions("r.srdf:2:", "'j'"), mentions("'h'"), mentions("r.srdf:3:", "'z'"),
                                            mentions("did you mean 'disable_collisions'")));
  const auto error = [&](const std::string& body) { return test::input_error_of([&] { return with_srdf(body); }); };
  EXPECT_THAT(error("<disable_collisions link1='a'/>"), mentions("r.srdf:2:", "'link2'"));
  EXPECT_THAT(error("<group_state name='s' group='g'><joint name='to_b' value='x'/></group_state>"),
              mentions("r.srdf:2:"));
  EXPECT_THAT(error("<link name='a'/>"), mentions("not an SRDF"));
}
}  // namespace
}  // namespace clearway
