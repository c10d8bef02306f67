// The commands that take a robot as its maker ships it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/cli/program.hpp"

namespace clearway::test {
namespace {
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Three balls on two hinges. The middle one is large and touches the others, and the last is `offset` from the first.
constexpr const char* kBalls = R"xml(<robot name="R&amp;D" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="offset" default="0"/>
  <xacro:macro name="ball" params="name xyz radius:=0.1"><link name="${name}">
    <collision><origin xyz="${xyz}"/><geometry><sphere radius="${radius}"/></geometry></collision></link></xacro:macro>
  <xacro:macro name="hinge" params="a b"><joint name="${b}_joint" type="continuous">
    <parent link="${a}"/><child link="${b}"/><axis xyz="0 0 1"/></joint></xacro:macro>
  <xacro:ball name="first" xyz="0.3 0 0"/><xacro:ball name="middle" xyz="0 0 1" radius="1"/>
  <xacro:ball name="last" xyz="$(arg offset) 0 0"/><xacro:hinge a="first" b="middle"/><xacro:hinge a="middle" b="last"/>
</robot>)xml";

std::string skipped(const std::string& first, const std::string& second, const std::string& reason) {
  return "<disable_collisions link1=\"" + first + "\" link2=\"" + second + "\" reason=\"" + reason + "\"/>";
}

TEST(SrdfCommand, ListsAdjacentPairsAndThoseThatAlwaysTouch) {
  const TempDir folder;
  const Ended sometimes = run({"srdf", folder.write("r.xacro", kBalls), "offset:=0.3"});
  EXPECT_EQ(sometimes.status, 0) << sometimes.err;
  EXPECT_THAT(sometimes.out, AllOf(HasSubstr(skipped("first", "middle", "Adjacent")),
                                   HasSubstr(skipped("middle", "last", "Adjacent")), Not(HasSubstr("\"Always\""))));

  std::string centred = kBalls;
  centred.replace(centred.find("0.3 0 0"), 3, "0.1");
  const std::string model = folder.write("r.xacro", centred);
  const std::string srdf = folder.path() / "r.srdf";
  const Ended always = run({"srdf", model, "-o", srdf});
  EXPECT_EQ(always.status, 0) << always.err;
  EXPECT_THAT(contents(srdf), HasSubstr(skipped("first", "last", "Always")));
  EXPECT_THAT(always.err, AllOf(HasSubstr("'first'"), HasSubstr("'last'")));

  // Once reviewed, the file gives the same plan, with no warning about the pair.
  Json scene = Json::parse(R"({"robot": {"model": "r.xacro"}, "limits": {"velocity": 1, "acceleration": 1, "jerk": 9},
    "start": {"middle_joint": 0, "last_joint": 0}, "goal": {"joints": {"last_joint": 1}}})");
  const Ended without = run({"plan", folder.write("s.json", scene.dump())});
  EXPECT_THAT(without.err, HasSubstr("'first'"));
  scene["robot"]["srdf"] = "r.srdf";
  const Ended with = run({"plan", folder.write("s.json", scene.dump())});
  ASSERT_EQ(with.status, 0) << with.err;
  EXPECT_EQ(with.err, "");
  EXPECT_EQ(with.json().at("points"), without.json().at("points"));
}

TEST(SrdfCommand, NeedsEachCollisionMeshUnlessItIsWaived) {
  const TempDir folder;
  const std::string model = folder.write("r.urdf", R"(<robot name="r"><link name="a">
    <collision><geometry><mesh filename="lost.stl"/></geometry></collision></link></robot>)");
  const Ended refused = run({"srdf", model});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("lost.stl"));
  const Ended waived = run({"srdf", model, "--waive", "a"});
  EXPECT_EQ(waived.status, 0) << waived.err;
  EXPECT_THAT(waived.out, HasSubstr("<robot name=\"r\">"));
}

TEST(ExpandCommand, TakesArgumentsAndAFolderOfPackages) {
  const TempDir models;
  const TempDir packages;
  packages.write("deep/renamed/package.xml", "<package><name>balls</name></package>");
  packages.write("deep/renamed/balls.xacro", kBalls);
  const std::string model = models.write(
      "a/b/c/r.xacro", R"(<robot xmlns:xacro="x"><xacro:include filename="$(find balls)/balls.xacro"/></robot>)");
  const Ended missed = run({"expand", model});
  EXPECT_EQ(missed.status, 2);
  EXPECT_THAT(missed.err, AllOf(HasSubstr("r.xacro:1"), HasSubstr("a/b/balls")));
  const Ended found = run({"expand", model, "offset:=0.75", "--packages", packages.path()});
  EXPECT_EQ(found.status, 0) << found.err;
  EXPECT_THAT(found.out, AllOf(HasSubstr("<origin xyz=\"0.75 0 0\"/>"), Not(HasSubstr("xacro"))));
}
}  // namespace
}  // namespace clearway::test
