// Runs each scene of tests/cases and compares the outcome with expected.json there.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "tests/cli/program.hpp"

namespace clearway::test {
namespace {
using Vector = std::array<double, 3>;

Json expectations() { return Json::parse(contents(case_file("expected.json"))); }

std::vector<std::string> case_names() {
  const Json all = expectations();
  std::vector<std::string> names;
  for (const auto& one : all.items()) names.push_back(one.key());
  return names;
}

/// Position, velocity, acceleration and jerk of a joint, a fraction `u` of the way between two points.
std::array<double, 4> state_between(const Json& from, const Json& to, std::size_t joint, double u) {
  const double h = to["time_from_start"].get<double>() - from["time_from_start"].get<double>();
  const auto at = [joint](const Json& point, const char* key) { return point[key][joint].get<double>(); };
  std::array<double, 6> c{at(from, "positions"), at(from, "velocities") * h, at(from, "accelerations") * h * h / 2};
  const double dq = at(to, "positions") - c[0] - c[1] - c[2];
  const double dv = at(to, "velocities") * h - c[1] - 2 * c[2];
  const double da = at(to, "accelerations") * h * h - 2 * c[2];
  c[3] = 10 * dq - 4 * dv + da / 2;
  c[4] = -15 * dq + 7 * dv - da;
  c[5] = 6 * dq - 3 * dv + da / 2;
  std::array<double, 4> state{};
  for (double& value : state) {
    for (int k = 5; k >= 0; --k) value = value * u + c[k];
    for (int k = 0; k < 5; ++k) c[k] = c[k + 1] * (k + 1) / h;
    c[5] = 0;
  }
  return state;
}

/// The distance from the gantry's tool (a ball), and any box that it carries, to the scene's upright boxes.
double gantry_clearance(const Json& scene, const Vector& tool) {
  std::vector<std::pair<Vector, double>> parts{{{0, 0, 0}, 0.002}};  // Boxes, each grown by a radius.
  if (scene.contains("attached")) parts.emplace_back(scene["attached"][0]["box"]["size"], 0);
  double least = 1;
  for (const Json& obstacle : scene["obstacles"]) {
    if (!obstacle.contains("box")) continue;
    for (const auto& [size, radius] : parts) {
      Vector gap{};
      for (std::size_t k = 0; k < 3; ++k) {
        gap[k] = std::max(0.0, std::abs(tool[k] - obstacle["pose"]["xyz"][k].get<double>()) -
                                   (size[k] + obstacle["box"]["size"][k].get<double>()) / 2);
      }
      least = std::min(least, std::hypot(gap[0], gap[1], gap[2]) - radius);
    }
  }
  return least;
}

/// Follows the curve densely, with arithmetic that shares nothing with the library.
void expect_sound_curve(const Json& scene, const Json& result) {
  constexpr int kSamples = 2000;
  const bool is_gantry = scene["robot"]["model"] == "gantry.urdf";
  const Json& points = result["points"];
  for (std::size_t j = 0; j < 2; ++j) {
    EXPECT_EQ(points.front()["positions"][j], scene["start"][result["joint_names"][j].get<std::string>()]);
    EXPECT_EQ(points.back()["velocities"][j], 0);
    EXPECT_EQ(points.back()["accelerations"][j], 0);
  }
  for (std::size_t i = 1; i < points.size(); ++i) {
    for (int k = 0; k <= kSamples; ++k) {
      Vector tool{};
      for (std::size_t j = 0; j < 2; ++j) {
        const auto [q, v, a, jerk] = state_between(points[i - 1], points[i], j, static_cast<double>(k) / kSamples);
        tool[j] = q;
        ASSERT_LE(std::abs(v), 2 * 1.001);
        ASSERT_LE(std::abs(a), scene["limits"]["acceleration"].get<double>() * 1.001);
        ASSERT_LE(std::abs(jerk), scene["limits"]["jerk"].get<double>() * 1.001);
      }
      if (is_gantry && scene.contains("obstacles")) {
        ASSERT_GT(gantry_clearance(scene, tool), scene.value("margin", 0.0)) << tool[0] << ", " << tool[1];
      }
    }
  }
}

class Case : public testing::TestWithParam<std::string> {};

TEST_P(Case, EndsAsExpected) {
  const Json expected = expectations()[GetParam()];
  SCOPED_TRACE(expected["why"].get<std::string>());
  const std::string scene = case_file(GetParam() + ".json");
  const Ended plan = run({"plan", scene});
  ASSERT_EQ(plan.status, expected["exit"].get<int>()) << plan.err;
  std::string message = plan.err;
  for (auto at = message.find(scene); at != std::string::npos; at = message.find(scene))
    message.erase(at, scene.size());
  for (const Json& word : expected.value("mentions", Json::array())) {
    EXPECT_THAT(message, testing::HasSubstr(word.get<std::string>()));
  }
  if (!expected.contains("status")) return;

  const Json result = plan.json();
  ASSERT_EQ(result["status"], expected["status"]);
  ASSERT_EQ(result.contains("points"), plan.status == 0);
  if (!expected.value("judge", false)) return;
  expect_sound_curve(Json::parse(contents(scene)), result);
  for (std::size_t j = 0; j < 2 && expected.contains("ends_at"); ++j) {
    EXPECT_NEAR(result["points"].back()["positions"][j].get<double>(),
                expected["ends_at"][result["joint_names"][j].get<std::string>()].get<double>(), 1e-3);
  }
  const TempDir folder;
  const Ended check = run({"check", scene, folder.write("result.json", plan.out)});
  EXPECT_EQ(check.status, 0) << check.err;
}

INSTANTIATE_TEST_SUITE_P(Cases, Case, testing::ValuesIn(case_names()), [](const auto& one) {
  std::string name = one.param;
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
});
}  // namespace
}  // namespace clearway::test
