#include <cstdlib>

#include "tests/xacro/expand.hpp"

namespace clearway::test {
namespace {
std::string repeated(const std::string& text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

/// `pattern` for each number from 1 to `count`, with '@' for that number and '#' for the one before it.
std::string chained(const std::string& pattern, int count) {
  std::string result;
  for (int i = 1; i <= count; ++i) {
    for (const char c : pattern)
      result += c == '@' ? std::to_string(i) : c == '#' ? std::to_string(i - 1) : std::string(1, c);
  }
  return result;
}

TEST_F(Xacro, PropertiesAreTypedByTheirSpelling) {
  EXPECT_EQ(expand(R"(
    <xacro:property name="a" value=" 010 "/> <xacro:property name="b" value="1e3"/>
    <xacro:property name="c" value="true"/> <xacro:property name="d" value="1_0"/>
    <xacro:property name="f" value="'x y'"/> <xacro:property name="g" value=""/>
    <v>${[a, b, c, d, f, g]}</v>)"),
            "v:[10, 1000.0, True, '1_0', 'x y', '']");
}

TEST_F(Xacro, PropertiesAreEvaluatedOnceWhenFirstUsed) {
  EXPECT_EQ(expand(R"(
    <xacro:property name="b" value="${a + 1}"/> <xacro:property name="unused" value="${1 / 0}"/>
    <xacro:property name="a" value="1"/> <v>${b}</v>
    <xacro:property name="a" value="${a * 10}" lazy_eval="false"/> <v>${a} ${b}</v>
    <xacro:property name="a" default="5"/> <xacro:property name="c" default="6"/> <v>${a} ${c}</v>
    <xacro:property name="a" remove="true"/> <xacro:property name="a" default="7"/> <v>${a}</v>)"),
            "v:2 v:10 2 v:10 6 v:7");
  EXPECT_THAT(error_of(R"(<xacro:property name="a" value="${b}"/><xacro:property name="b" value="${a}"/><v>${a}</v>)"),
              mentions("'a' is defined in terms of itself", "in property 'b'"));
}

TEST_F(Xacro, APropertyMayBeSetInTheParentOrGlobalScope) {
  EXPECT_EQ(expand(R"(
    <xacro:property name="p" value="0"/>
    <xacro:macro name="inner" params="x">
      <xacro:property name="p" value="${x}" scope="parent"/> <xacro:property name="g" value="${x}" scope="global"/>
    </xacro:macro>
    <xacro:macro name="outer"><xacro:inner x="4"/><v>${p}</v></xacro:macro>
    <xacro:outer/> <v>${p} ${g}</v>)"),
            "v:4 v:0 4");
}

TEST_F(Xacro, ParametersHaveDefaultsAndMayBeForwarded) {
  EXPECT_EQ(expand(R"(
    <xacro:property name="f" value="3"/>
    <xacro:macro name="m" params="a b:=${1 + 1}
                                  c='x y' d:='' f:=^ g:=^|${f * 2}"><v>${[a, b, c, d, f, g]}</v></xacro:macro>
    <xacro:m a="1"/> <xacro:call macro="${'m'}" a="${[1]}" b="x" f="'4'"/>)"),
            "v:[1, 2, 'x y', '', 3, 6] v:[[1], 'x', 'x y', '', '4', 6]");
}

TEST_F(Xacro, BlocksAreInsertedWholeOrByTheirContents) {
  EXPECT_EQ(expand(R"(
    <xacro:property name="shared"><s x="${n}"/></xacro:property>
    <xacro:macro name="m" params="n *one **many">
      <xacro:insert_block name="many"/> <xacro:insert_block name="one"/> <xacro:insert_block name="shared"/>
    </xacro:macro>
    <xacro:m n="5"><a x="${1 + 1}"/><xacro:if value="0"><no/></xacro:if><list><b/><c x="$${n}"/></list></xacro:m>)"),
            "b c(x=5) a(x=2) s(x=5)");
}

TEST_F(Xacro, AMacroLoopsByPoppingFromAList) {
  EXPECT_EQ(expand(R"(
    <xacro:macro name="loop" params="items:=^">
      <xacro:if value="${items}"><v>${items.pop(0)}</v><xacro:loop/></xacro:if>
      </xacro:macro>
    <xacro:loop items="${[1, 2]}"/> <xacro:unless value="0.0"><u/></xacro:unless>)"),
            "v:1 v:2 u");
}

TEST_F(Xacro, ElementsAndAttributesMayBeNamedByExpressions) {
  EXPECT_EQ(expand(R"(
    <xacro:element xacro:name="${'a' * 2}" x="1"><xacro:attribute name="${'y'}" value="${2}"/><b/></xacro:element>)"),
            "aa(x=1)(y=2)[b]");
}

TEST_F(Xacro, DollarsEscape) { EXPECT_EQ(value_of("$${a} $$(b) $$${c} $ $$ a$ ${1}$"), "${a} $(b) $${c} $ $$ a$ 1$"); }

TEST_F(Xacro, SubstitutionsReadArgumentsPackagesAndTheEnvironment) {
  args = {{"given", "2"}, {"path", "$(find p)/x"}};
  ASSERT_EQ(setenv("CLEARWAY_XACRO_TEST", "set", 1), 0);
  const std::string declared = "<xacro:arg name='given' default='1'/><xacro:arg name='other' default='o'/>";
  EXPECT_EQ(value_of("$(arg given) $(arg other) ${$(arg given) + 1} ${xacro.arg('given') * 2}", declared), "2 o 3 22");
  EXPECT_EQ(value_of("$(find ${'a'}) $(find-pkg-share b) $(arg path)"), "/share/a /share/b /share/p/x");
  EXPECT_EQ(value_of("$(env CLEARWAY_XACRO_TEST) $(optenv CLEARWAY_XACRO_TEST no) $(optenv CLEARWAY_UNSET a b)"),
            "set set a b");
  EXPECT_EQ(value_of("$(eval given * arg('given') if true else 0)"), "4");
  EXPECT_EQ(value_of("$(dirname) $(cwd)"), folder.path().string() + " " + std::filesystem::current_path().string());
}

TEST_F(Xacro, IncludesAreRelativeOptionalGlobbedAndNamespaced) {
  folder.write("parts/b.xacro", document("<b/>"));
  folder.write("parts/a.xacro", document("<a/><xacro:include filename='b.xacro'/>"));
  folder.write("lib.xacro", document(R"(<xacro:property name="p" value="1"/>
    <xacro:macro name="m"><v>${p}</v><xacro:property name="q" value="3" scope="parent"/></xacro:macro>)"));
  EXPECT_EQ(expand(R"(<xacro:include filename="p*/?.xacro"/> <xacro:include filename="none" optional="true"/>)"),
            "a b b");
  EXPECT_EQ(expand(R"(<xacro:property name="p" value="2"/> <xacro:include filename="lib.xacro" ns="n"/>
                      <xacro:n.m/> <v>${p} ${n.p} ${q}</v>)"),
            "v:1 v:2 1 3");
}

TEST_F(Xacro, MessagesBecomeWarnings) {
  EXPECT_EQ(expand("\n<v>${xacro.warning('old', 1)}${xacro.error('bad')}</v><xacro:include filename='*.none'/>"), "v");
  EXPECT_THAT(warnings,
              testing::ElementsAre(mentions("robot.xacro:2: old 1"), mentions("error: bad"), mentions("*.none")));
}

TEST_F(Xacro, AnErrorGivesTheFileLineAndMacroStack) {
  folder.write("lib.xacro", document("<xacro:macro name='inner' params='length'>\n\n<v x='${lenght}'/></xacro:macro>"));
  EXPECT_THAT(error_of("<xacro:include filename='lib.xacro'/><xacro:macro name='outer'>\n"
                       "<xacro:inner length='1'/></xacro:macro>\n\n<xacro:outer/>"),
              testing::ContainsRegex("lib.xacro:3: .*'lenght'.*did you mean 'length'.*"
                                     "macro 'inner', from .*robot.xacro:2.*macro 'outer', from .*robot.xacro:4"));
}

TEST_F(Xacro, MisuseIsRefused) {
  const std::string macro = "<xacro:macro name='m' params='a *b'/>";
  const std::vector<std::pair<std::string, const char*>> cases{
      {"<xacro:m/>", "'m' is not defined"},
      {macro + "<xacro:m><x/></xacro:m>", "needs a value for the parameter 'a'"},
      {macro + "<xacro:m a='1' c='2'/>", "has no parameter 'c'"},
      {macro + "<xacro:m a='1'/>", "block '*b'"},
      {macro + "<xacro:m a='1'><x/><y/></xacro:m>", "child element 'y'"},
      {"<xacro:insert_block name='b'/>", "block 'b' is not defined"},
      {"<xacro:if value='maybe'/>", "must be true, false or a number"},
      {"<xacro:if/>", "needs the attribute 'value'"},
      {"<xacro:property name='a-b' value='1'/>", "cannot name a property"},
      {"<xacro:property name='a' value='1' default='2'/>", "only one of"},
      {"<xacro:element xacro:name='a b'/>", "not a valid name"},
      {"<xacro:include filename='none.xacro'/>", "there is no file"},
      {"<xacro:include filename='.'/>", "not a regular file"},
      {"<v>$(arg a)</v>", "argument 'a' has no value"},
      {"<v>$(env CLEARWAY_UNSET)</v>", "is not set"},
      {"<v>$(command ls)</v>", "cannot substitute"},
      {"<v>${1</v>", "never closed"},
      {"<v>1 <xacro:if value='1'>2</xacro:if> 3</v>", "write it as one text"},
  };
  for (const auto& [body, problem] : cases) EXPECT_THAT(error_of(body), mentions("robot.xacro:1: ", problem));
}

TEST_F(Xacro, DepthIsLimited) {
  folder.write("self.xacro", document("<xacro:include filename='self.xacro'/>"));
  folder.write("deep.yaml", repeated("[", 5'000) + repeated("]", 5'000));
  const auto recursing = [](const std::string& open, const std::string& close, int count) {
    return "<xacro:macro name='m'>" + repeated(open, count) + "<xacro:m/>" + repeated(close, count) +
           "</xacro:macro><xacro:m/>";
  };
  const std::vector<std::pair<std::string, const char*>> cases{
      {recursing("", "", 0), "500 calls"},
      {recursing("<a>", "</a>", 1), "90 levels"},
      {recursing("<xacro:if value='1'>", "</xacro:if>", 50), "2000 levels"},
      {"<xacro:include filename='self.xacro'/>", "includes itself"},
      {"<xacro:property name='b'><xacro:insert_block name='b'/></xacro:property><xacro:insert_block name='b'/>",
       "2000 levels"},
      {"<xacro:element xacro:name='xacro:element'/>", "2000 levels"},
      {chained("<xacro:property name='p#' value='${p@}'/>", 3'000) + holding("${p0}"), "2000 levels"},
      {holding("${" + repeated("(", 9'000) + "}"), "100 levels"},
      {holding("${" + repeated("-", 9'000) + "1}"), "100 levels"},
      {holding("${''" + repeated(".strip()", 9'000) + "}"), "2000 levels"},
      {holding(repeated("$(", 9'000) + repeated(")", 9'000)), "2000 levels"},
      {holding("${(lambda f: f(f))(lambda f: sorted([f], key=f))}"), "2000 levels"},
      {holding("${[(l.append(l), str(l)) for l in [[]]]}"), "2000 levels"},
      {holding("${load_yaml('deep.yaml')}"), "100 levels"},
  };
  for (const auto& [body, limit] : cases) EXPECT_THAT(error_of(body), mentions("the limit of", limit));
}

TEST_F(Xacro, SizeAndWorkAreLimited) {
  folder.write("bomb.yaml", "a0: &a0 [x]\n" + chained("a@: &a@ [*a#, *a#]\n", 60));
  const auto doubling = [](const std::string& leaf) {
    return "<xacro:macro name='m0'>" + leaf + "</xacro:macro>" +
           chained("<xacro:macro name='m@'><xacro:m#/><xacro:m#/></xacro:macro>", 60) + "<xacro:m60/>";
  };
  const std::vector<std::pair<std::string, const char*>> cases{
      {holding("${'a' * 10**9}"), "longer than"},
      {holding("${range(10**9)}"), "longer than"},
      {holding("${'%999999999d' % 1}"), "longer than"},
      {"<xacro:property name='p0' value='lol'/>" + chained("<xacro:property name='p@' value='${p#}${p#}'/>", 60) +
           holding("${p60}"),
       "longer than"},
      {holding("${load_yaml('bomb.yaml')}"), "longer than"},
      {holding("${load_yaml('bomb.yaml').a60 == load_yaml('bomb.yaml').a60}"), "steps"},
      {doubling(repeated("<a/>", 100)), "elements"},
      {doubling(holding(repeated("a", 10'000))), "the limit of"},
  };
  for (const auto& [body, limit] : cases) EXPECT_THAT(error_of(body), mentions("the limit of", limit));
}

TEST_F(Xacro, CdataIsLeftAsWritten) {
  const std::string rate = "<xacro:property name='rate' value='50'/>";
  EXPECT_EQ(expand(rate + "<v>${rate}<![CDATA[ ${rate} $(arg none) $${x} <&> ]]>${rate + 1}</v>"),
            "v:50 ${rate} $(arg none) $${x} <&> 51");
  // A block is expanded twice.
  EXPECT_EQ(expand(rate + "<xacro:macro name='m' params='*b'><xacro:insert_block name='b'/></xacro:macro>"
                          "<xacro:m><v>${rate} <![CDATA[${HOME}]]></v></xacro:m>"),
            "v:50 ${HOME}");
}

TEST_F(Xacro, ACallWithoutThePrefixIsRefusedByName) {
  const std::string camera = "<xacro:macro name='camera'><link name='c'/></xacro:macro>";
  const char* in_a_block =
      "<xacro:macro name='m' params='*b'><xacro:insert_block name='b'/></xacro:macro><xacro:m><camera/></xacro:m>";
  for (const std::string call :
       {"<camera/>", "<link><camera/></link>", "<xarco:camera/>", "<parts.camera/>", in_a_block}) {
    EXPECT_THAT(error_of(camera + "\n" + call), mentions("robot.xacro:2", "'camera'", "prefix"));
    EXPECT_THAT(error_of(call + "\n" + camera), mentions("robot.xacro:1", "'camera'", "prefix"));
  }
}

TEST_F(Xacro, ADirectiveWithoutThePrefixIsRefused) {
  for (const std::string directive : {"macro name='m'", "include filename='f'", "if value='1'", "unless value='0'",
                                      "insert_block name='b'", "property name='p' value='2'"}) {
    EXPECT_THAT(error_of("<xacro:property name='p' value='1'/>\n<" + directive + "/>"),
                mentions("robot.xacro:2", "write <xacro:" + directive.substr(0, directive.find(' ')) + ">"));
  }
}

TEST_F(Xacro, AnElementMayShareItsNameWithAMacro) {
  EXPECT_EQ(
      expand("<xacro:macro name='camera'><gazebo><sensor><camera/></sensor></gazebo></xacro:macro><xacro:camera/>"),
      "gazebo[sensor[camera]]");
  EXPECT_EQ(expand("<xacro:macro name='box'><link/></xacro:macro><geometry><box/></geometry>"), "geometry[box]");
  EXPECT_EQ(expand("<xacro:macro name='mujoco'><xacro:if value='1'><mujoco/></xacro:if></xacro:macro><xacro:mujoco/>"),
            "mujoco");
}

TEST_F(Xacro, WhatIsLargeButWithinTheLimitsExpands) {
  EXPECT_EQ(value_of("${0" + repeated(" + 1", 20'000) + "}"), "20000");
  EXPECT_EQ(expand(R"(<xacro:macro name="m" params="n"><xacro:if value="${n}"><xacro:m n="${n - 1}"/></xacro:if>
                      <xacro:unless value="${n}"><end/></xacro:unless></xacro:macro><xacro:m n="499"/>)"),
            "end");
  EXPECT_EQ(expand("<xacro:macro name='m' params='n'><a x='${n * 2}'/></xacro:macro>" +
                   repeated("<xacro:m n='1'/>", 50'000)) +
                " ",
            repeated("a(x=2) ", 50'000));
}
}  // namespace
}  // namespace clearway::test
