#pragma once
#include <string>

#include "clearway/scenes/scene_runner.hpp"
#include "tests/support/data.hpp"
#include "tests/support/input_error.hpp"

// Small URDFs and scenes, written to a folder of their own.
namespace clearway::test {
inline std::string element(const std::string& kind, const std::string& shape, const std::string& xyz = "0 0 0") {
  return "<" + kind + "><origin xyz='" + xyz + "'/><geometry>" + shape + "</geometry></" + kind + ">";
}

inline std::string ball(const std::string& xyz = "0 0 0") {
  return element("collision", "<sphere radius='0.01'/>", xyz);
}

inline std::string range(const std::string& lower, const std::string& upper, const std::string& more = "effort='50'") {
  return "<limit lower='" + lower + "' upper='" + upper + "' velocity='2' " + more + "/>";
}

/// A joint, on a line of its own, and the link "NAME_link" that it carries.
inline std::string jointed(const std::string& name, const std::string& type, const std::string& parent,
                           const std::string& in_joint, const std::string& in_link = "") {
  return "\n<joint name='" + name + "' type='" + type + "'><parent link='" + parent + "'/><child link='" + name +
         "_link'/>" + in_joint + "</joint><link name='" + name + "_link'>" + in_link + "</link>";
}

class Rig : public testing::Test {
 protected:
  /// Writes r.urdf, whose root is "base".
  Robot load(const std::string& body, const LoadOptions& options = {}) {
    return load_robot(folder.write("r.urdf", "<robot name='r'><link name='base'/>" + body + "</robot>"), options);
  }
  Scene scene(const std::string& keys, const std::string& in_robot = "") {
    return parse_scene(R"({"robot": {"model": "r.urdf")" + in_robot + "}, " + keys + "}", folder.path());
  }
  ScenePlanResult plan(const std::string& keys, const std::string& in_robot = "") {
    return SceneRunner().plan(scene(keys, in_robot));
  }
  std::string refusal(const std::string& keys, const std::string& in_robot = "") {
    return input_error_of([&] { return plan(keys, in_robot); });
  }
  TempDir folder;
};
}  // namespace clearway::test
