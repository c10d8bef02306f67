#include <algorithm>
#include <nlohmann/json.hpp>

#include "clearway/parsing/expand_xacro.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/xacro/xacro.hpp"
#include "tests/xacro/expand.hpp"

namespace clearway::test {
namespace {
using detail::XmlElement;

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::string_view word; !(word = detail::take_word(text)).empty();) words.push_back(word);
  return words;
}

void expect_same(const XmlElement& got, const XmlElement& expected) {
  const auto attributes = [](const XmlElement& e) { return std::map(e.attributes.begin(), e.attributes.end()); };
  ASSERT_EQ(got.tag, expected.tag) << where(expected);
  EXPECT_EQ(attributes(got), attributes(expected)) << where(expected);
  EXPECT_EQ(words_of(got.text), words_of(expected.text)) << where(expected);
  ASSERT_EQ(got.children.size(), expected.children.size()) << where(expected);
  for (std::size_t i = 0; i < got.children.size(); ++i) expect_same(got.children[i], expected.children[i]);
}

TEST(XacroFiles, VendorsPackagesExpandAsTheyDoInRos) {
  const auto data = shared_data();
  if (!data) GTEST_SKIP() << "no test data";
  const std::filesystem::path top = *data / "xacro";
  const auto cases = nlohmann::json::parse(detail::read_text_file(top / "cases.json"));
  ASSERT_GE(cases.size(), 28U);
  for (const auto& one : cases) {
    const auto name = one.at("expected").get<std::string>();
    SCOPED_TRACE(name);
    std::string expected = detail::read_text_file(top / name);
    constexpr std::string_view kMark = "@PACKAGES@";
    for (std::size_t at = 0; (at = expected.find(kMark, at)) != std::string::npos;) {
      expected.replace(at, kMark.size(), (top / "packages").string());
    }
    const LoadOptions options{.package_path = {top / "packages"},
                              .args = one.at("args").get<std::map<std::string, std::string>>()};
    std::string got;
    EXPECT_NO_THROW(got = expand_xacro(top / one.at("file").get<std::string>(), options));
    if (!got.empty()) expect_same(detail::parse_xml(got, "expanded"), detail::parse_xml(expected, name));
  }
}

TEST_F(Xacro, TheResultIsEscapedAndIndented) {
  folder.write("lib.xacro", "<robot xmlns:g='urn:g'><g:a/></robot>");
  const auto file = folder.write("robot.xacro", R"(<robot xmlns:xacro="x" name='$(arg name)'>
    <xacro:arg name="name" default="arm"/> <xacro:include filename="lib.xacro"/> <!-- gone -->
    <b x="${'&lt;&quot;\n'}"><c>&amp; é</c></b></robot>)");
  EXPECT_EQ(expand_xacro(file), R"(<?xml version="1.0" encoding="UTF-8"?>
<robot name="arm" xmlns:g="urn:g">
  <g:a/>
  <b x="&lt;&quot;&#10;">
    <c>&amp; é</c>
  </b>
</robot>
)");
  folder.write("robot.xacro", document(R"(<v>${'\x01'}</v>)"));
  EXPECT_THAT(input_error_of([&] { return expand_xacro(file); }), mentions("robot.xacro:1", "control character"));
}

TEST_F(Xacro, AnElementKeepsTheFileAndLineThatItCameFrom) {
  const auto library = folder.write("lib.xacro", document("<xacro:macro name='m'>\n\n<link/></xacro:macro>"));
  const auto file = folder.write("robot.xacro", document("<xacro:include filename='lib.xacro'/><xacro:m/>"));
  const XmlElement root = detail::expand_xacro(detail::read_xml(file), file, {}, warnings);
  EXPECT_EQ(where(root.children.at(0)), library.string() + ":3");
}

TEST_F(Xacro, AMissingPackageListsWhereItWasLookedFor) {
  const auto file = folder.write("robot.xacro", document("<v>$(find no_such_arm)</v>"));
  EXPECT_THAT(input_error_of([&] { return expand_xacro(file); }),
              mentions("robot.xacro:1", "'no_such_arm' is not found", (folder.path() / "no_such_arm").string()));
}
}  // namespace
}  // namespace clearway::test
