// OctoMap files, written by OctoMap itself.
#include <octomap/ColorOcTree.h>
#include <octomap/OcTree.h>
#include <octomap/OcTreeStamped.h>

#include <sstream>

#include "tests/clouds/files.hpp"

namespace clearway::test {
namespace {
/// A block of eight cells, which becomes one cube, a lone cell, and a free cell.
template <class Tree>
std::string saved_map(bool binary) {
  Tree tree(0.1);
  for (unsigned i = 0; i < 8; ++i)
    tree.updateNode(0.05 + 0.1 * (i & 1U), 0.05 + 0.05 * (i & 2U), 0.05 + 0.025 * (i & 4U), true);
  tree.updateNode(-0.35, 1.25, 0.55, true);
  tree.updateNode(1.05, 1.05, 1.05, false);
  tree.prune();
  std::ostringstream out;
  binary ? tree.writeBinary(out) : tree.write(out);
  return out.str();
}

TEST_F(CloudFiles, OctoMapsGiveTheirOccupiedCubesInSilence) {
  for (const auto& [name, content] : {std::pair("a.bt", saved_map<octomap::OcTree>(true)),
                                      {"colour.bt", saved_map<octomap::ColorOcTree>(true)},
                                      {"a.ot", saved_map<octomap::OcTree>(false)},
                                      {"colour.ot", saved_map<octomap::ColorOcTree>(false)},
                                      {"stamped.ot", saved_map<octomap::OcTreeStamped>(false)}}) {
    SCOPED_TRACE(name);
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const PointCloud cloud = load(name, content, {});
    expect_cuts_refused(name, content);
    expect_damage_survived(name, content);
    EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
    ASSERT_THAT(cloud.sides(), testing::ElementsAre(0.1, 0.2));
    EXPECT_LT((cloud.points()[0] - Eigen::Vector3d(-0.35, 1.25, 0.55)).norm(), 1e-12);
    EXPECT_LT((cloud.points()[1] - Eigen::Vector3d(0.1, 0.1, 0.1)).norm(), 1e-12);
    EXPECT_EQ(cloud.radius(), 0);
    EXPECT_EQ(load(name, content, {.radius = 0.02}).radius(), 0.02);
  }
}

TEST_F(CloudFiles, OctoMapFaultsAreExplained) {
  const std::string header = "# Octomap OcTree binary file\nid OcTree\nsize 9000\nres 0.1\ndata\n";
  EXPECT_THAT(error("a.bt", header + std::string(100000, '\xFF')), mentions("16 levels deep"));
  EXPECT_THAT(error("a.bt", header + std::string("\2\0", 2)), mentions("'size'"));
  EXPECT_THAT(error("a.bt", replaced(header, "9000", "4000000000")), mentions("limit of 50000000 nodes"));
  EXPECT_THAT(error("a.bt", replaced(header, "9000", "0")), mentions("no occupied cell"));
  EXPECT_THAT(error("a.bt", replaced(header, "9000", "2") + std::string("\1\0", 2)), mentions("no occupied cell"));
  EXPECT_THAT(error("a.bt", replaced(header, "0.1", "0")), mentions("'res'"));
  EXPECT_THAT(error("a.bt", "1 2 3\n"), mentions("# Octomap OcTree"));
  EXPECT_THAT(error("a.ot", replaced(saved_map<octomap::OcTree>(false), "id OcTree", "id Counting")),
              mentions("'Counting'", ".bt"));
}
}  // namespace
}  // namespace clearway::test
