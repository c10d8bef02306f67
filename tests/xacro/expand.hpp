#pragma once
#include <map>
#include <string>
#include <vector>

#include "parsing/src/xacro/expander.hpp"
#include "tests/support/data.hpp"
#include "tests/support/input_error.hpp"

namespace clearway::test {
/// The children of `parent` on one line, as `a(x=1)[b c]:text`.
inline std::string outline(const detail::XmlElement& parent) {
  std::string text;
  for (const detail::XmlElement& child : parent.children) {
    text.append(text.empty() ? "" : " ").append(child.tag);
    for (const auto& [name, value] : child.attributes) text.append("(").append(name).append("=").append(value) += ')';
    if (!child.children.empty()) text.append("[").append(outline(child)) += ']';
    if (!child.text.empty()) text.append(":").append(child.text);
  }
  return text;
}

/// Expands text as the inside of the root of robot.xacro, in a folder of its own.
class Xacro : public testing::Test {
 protected:
  static std::string document(const std::string& body) {
    return "<robot xmlns:xacro='http://www.ros.org/wiki/xacro'>" + body + "</robot>";
  }

  std::string expand(const std::string& body) {
    const std::string file = (folder.path() / "robot.xacro").string();
    const auto find = [](const std::string& name) { return "/share/" + name; };
    std::set<std::string> known;
    return outline(detail::xacro::expand(detail::parse_xml(document(body), file), {file, args, find, known}, warnings));
  }
  std::string error_of(const std::string& body) {
    SCOPED_TRACE(body.substr(0, 200));
    return input_error_of([&] { return expand(body); });
  }

  /// An element whose text is `text`.
  static std::string holding(const std::string& text) {
    std::string escaped;
    for (const char letter : text) escaped += letter == '<' ? "&lt;" : letter == '&' ? "&amp;" : std::string(1, letter);
    return "<v>" + escaped + "</v>";
  }
  std::string value_of(const std::string& text, const std::string& before = "") {
    return expand(before + holding(text)).substr(2);
  }

  TempDir folder;
  std::map<std::string, std::string> args;
  std::vector<std::string> warnings;
};
}  // namespace clearway::test
