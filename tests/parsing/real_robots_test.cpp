#include <nlohmann/json.hpp>

#include "clearway/model/internal/joint_drive.hpp"
#include "clearway/model/joint_group.hpp"
#include "clearway/parsing/load_mesh.hpp"
#include "clearway/parsing/load_robot.hpp"
#include "tests/support/data.hpp"
#include "tests/support/input_error.hpp"

namespace clearway {
namespace {
using nlohmann::json;

class RealRobots : public testing::Test {
 protected:
  void SetUp() override {
    const auto found = test::shared_data();
    if (!found) GTEST_SKIP() << "the robots are absent; set CLEARWAY_DATA";
    data = *found;
  }
  std::filesystem::path data;
};

/// The plainest forward kinematics, so that only the model is on trial.
std::vector<Pose> poses_of(const JointGroup& group, const Config& q) {
  const Robot& robot = group.robot();
  std::vector<Pose> poses{Pose::Identity()};
  for (const auto& [variable, multiplier, offset] : detail::joint_drives(group)) {
    const Joint& joint = robot.joints()[poses.size() - 1];
    const double value = variable < 0 ? offset : multiplier * q[variable] + offset;
    Pose pose = poses[robot.link_index(joint.parent)] * joint.X_PJ;
    if (joint.type == JointType::kPrismatic) {
      pose.translate(value * joint.axis);
    } else {
      pose.rotate(Eigen::AngleAxisd(value, joint.axis));
    }
    poses.push_back(pose);
  }
  return poses;
}

void expect_poses(const JointGroup& group, const json& sample) {
  const std::vector<Pose> poses = poses_of(group, group.config(sample.at("q").get<JointValues>()));
  for (const auto& [link, p] : sample.at("poses").get<std::map<std::string, std::vector<double>>>()) {
    const Pose& pose = poses[group.robot().link_index(link)];
    EXPECT_LT((pose.translation() - Eigen::Vector3d(p[0], p[1], p[2])).norm(), 1e-9) << link;
    EXPECT_LT((pose.linear() - Eigen::Quaterniond(p[6], p[3], p[4], p[5]).toRotationMatrix()).norm(), 1e-9) << link;
  }
}

TEST_F(RealRobots, ValidFilesGivePinocchiosPosesAndTheRestExplainThemselves) {
  const json files = json::parse(std::ifstream(data / "urdf/expected.json")).at("files");
  ASSERT_FALSE(files.empty());
  for (const auto& entry : files.items()) {
    SCOPED_TRACE(entry.key());
    const bool valid = entry.value().at("valid");
    try {
      const JointGroup group(load_robot(data / "urdf" / entry.key(), {.read_meshes = false}));
      if (!valid) {
        EXPECT_THAT(group.robot().description().warnings, testing::Contains(testing::ContainsRegex("urdf:[0-9]+: ")));
      }
      const json& expected = valid ? entry.value() : entry.value().at("repaired");
      EXPECT_EQ(group.robot().links()[0].name, expected.at("root").get<std::string>());
      EXPECT_EQ(group.robot().links().size(), expected.at("link_count").get<std::size_t>());
      EXPECT_THAT(group.joint_names(),
                  testing::UnorderedElementsAreArray(expected.at("joints").get<std::vector<std::string>>()));
      for (const json& sample : expected.at("fk")) expect_poses(group, sample);
    } catch (const InputError& error) {
      EXPECT_FALSE(valid) << error.what();
      EXPECT_THAT(error.what(), testing::ContainsRegex("urdf:[0-9]+: "));
    }
  }
}

TEST_F(RealRobots, TheBenchmarkRobotsLoadWithMeshesAndGroups) {
  struct Case {
    std::string name;
    std::string group;
    int size;
  };
  for (const Case& one : {Case{"panda", "panda_arm", 7}, Case{"ur5", "manipulator", 6},
                          Case{"fetch", "arm_with_torso", 8}, Case{"baxter", "both_arms", 14}}) {
    SCOPED_TRACE(one.name);
    const auto folder = data / "robots" / one.name;
    const Robot robot = load_robot(folder / (one.name + ".urdf"), {.srdf = folder / (one.name + ".srdf")});
    const JointGroup group(robot, one.group, {.acceleration = 1.0, .jerk = 10.0});
    EXPECT_EQ(group.size(), one.size);
    EXPECT_THAT(group.warnings(), testing::IsEmpty());
    EXPECT_THAT(robot.description().warnings, testing::Each(test::mentions(".srdf:", "robot lacks")));
    EXPECT_THAT(robot.description().disabled_pairs, testing::Optional(testing::SizeIs(testing::Gt(10))));
    for (const Link& link : robot.links()) {
      for (const Geometry& collision : link.collisions) EXPECT_TRUE(collision.shape) << link.name;
    }
  }
}

TEST_F(RealRobots, ColladaFurnitureStandsUpInMetres) {
  for (const char* name : {"bookshelf.dae", "cafe_table.dae"}) {
    const Mesh mesh = load_mesh(data / "objects" / name);
    Eigen::AlignedBox3d bounds;
    for (const Eigen::Vector3d& vertex : mesh.vertices()) bounds.extend(vertex);
    EXPECT_GT(bounds.sizes().z(), 0.5) << name;
    EXPECT_LT(bounds.sizes().maxCoeff(), 3) << name;
  }
}
}  // namespace
}  // namespace clearway
