#pragma once
#include <gtest/gtest.h>

#include <numbers>
#include <string>

#include "clearway/core/pose.hpp"

// Pieces of SDF files, for tests to put together.
namespace clearway::test {
constexpr double kQuarterTurn = std::numbers::pi / 2;

inline std::string tag(const std::string& name, const std::string& inside) {
  return "<" + name + ">" + inside + "</" + name + ">";
}
inline std::string named(const std::string& kind, const std::string& name, const std::string& inside = "") {
  return "<" + kind + " name='" + name + "'>" + inside + "</" + kind + ">";
}
inline std::string sdf(const std::string& inside, const std::string& version = "1.9") {
  return "<sdf version='" + version + "'>" + inside + "</sdf>";
}
inline std::string model(const std::string& name, const std::string& inside) { return named("model", name, inside); }
inline std::string link(const std::string& name, const std::string& inside = "") { return named("link", name, inside); }
inline std::string joint(const std::string& name, const std::string& type, const std::string& parent,
                         const std::string& child, const std::string& inside = "") {
  return "<joint name='" + name + "' type='" + type + "'>" + tag("parent", parent) + tag("child", child) + inside +
         "</joint>";
}
inline std::string pose(const std::string& values, const std::string& relative_to = "") {
  return "<pose relative_to='" + relative_to + "'>" + values + "</pose>";
}
inline std::string collision(const std::string& shape, const std::string& inside = "") {
  return named("collision", "c", inside + tag("geometry", shape));
}
inline std::string include(const std::string& uri, const std::string& inside = "") {
  return tag("include", tag("uri", uri) + inside);
}
inline std::string box(const std::string& size = "1 2 3") { return tag("box", tag("size", size)); }

/// An OBJ file of one triangle that reaches 1 along each axis.
constexpr const char* kTriangle = "v 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n";

inline testing::AssertionResult is_near(const Pose& actual, const Pose& expected) {
  if ((actual.matrix() - expected.matrix()).cwiseAbs().maxCoeff() < 1e-12) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "\n" << actual.matrix() << "\nis not\n" << expected.matrix();
}
}  // namespace clearway::test
