#include <clocale>
#include <future>
#include <locale>
#include <random>

#include "clearway/parsing/load_world.hpp"
#include "tests/support/data.hpp"
#include "tests/support/input_error.hpp"
#include "tests/worlds/sdf_text.hpp"

namespace clearway::test {
namespace {
using Eigen::Vector3d;
using testing::Contains;

/// Sets an environment variable while it lives.
class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

std::string crate(const std::string& name = "crate", const std::string& more = "") {
  return model(name, more + link("l", collision(box())));
}

/// Whether `point` is behind every triangle of a convex mesh.
bool holds(const Mesh& mesh, const Vector3d& point) {
  return std::ranges::all_of(mesh.triangles(), [&](const Mesh::Triangle& t) {
    const auto& v = mesh.vertices();
    return (v[t[1]] - v[t[0]]).cross(v[t[2]] - v[t[0]]).dot(point - v[t[0]]) <= 1e-12;
  });
}

bool holds(const WorldShape& solid, const Vector3d& point) {
  const Vector3d local = solid.X_FS.inverse() * point;
  return (local.cwiseAbs() - std::get<Box>(solid.shape).size / 2).maxCoeff() <= 0;
}

class World : public testing::Test {
 protected:
  std::vector<WorldShape> load(const std::string& inside, const LoadOptions& options = {}) {
    return load_world(dir.write("site/worlds/w.world", sdf(named("world", "w", inside))), options, &warnings);
  }
  std::string refusal(const std::string& inside) {
    return input_error_of([&] { return load(inside); });
  }
  std::vector<WorldShape> load_scene(const std::string& text) {
    return load_world(dir.write("a.scene", text), {}, &warnings);
  }
  std::string scene_refusal(const std::string& text) {
    return input_error_of([&] { return load_scene(text); });
  }
  TempDir dir;
  std::vector<std::string> warnings;
};

TEST_F(World, PosesComposeThroughNestedAndIncludedModels) {
  dir.write("site/models/crate/model.sdf", sdf(crate("crate", pose("9 9 9 0 0 0")), "1.4"));
  const std::string shelf = model(
      "shelf",
      "<pose degrees='true'>1 0 0 0 0 90</pose>" +
          link("l", pose("1 0 0 0 0 0") + collision(tag("sphere", tag("radius", "2")), pose("0 0 1 0 0 0")) +
                        collision(tag("cylinder", "<radius>1</radius><length>4</length>"), pose("", "__model__"))) +
          model("bin", pose("0 2 0 0 0 0") + include("model://crate", pose("0 0 3 0 0 0"))));
  const auto shapes = load(shelf + include("model://crate") + "<frame name='top' attached_to='shelf::l'/>" +
                           include("model://crate", tag("name", "second") + pose("1 0 0 0 0 0", "top")));
  ASSERT_EQ(shapes.size(), 5U);
  const Vector3d turned(0, 0, kQuarterTurn);
  const std::vector<std::pair<std::string, Pose>> expected{{"shelf", make_pose({1, 1, 1}, turned)},
                                                           {"shelf", make_pose({1, 0, 0}, turned)},
                                                           {"shelf", make_pose({-1, 0, 3}, turned)},
                                                           {"crate", make_pose({9, 9, 9})},
                                                           {"second", make_pose({1, 2, 0}, turned)}};
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    EXPECT_EQ(shapes[i].name, expected[i].first);
    EXPECT_TRUE(is_near(shapes[i].X_FS, expected[i].second)) << i;
  }
  EXPECT_EQ(std::get<Sphere>(shapes[0].shape).radius, 2);
  EXPECT_EQ(std::get<Cylinder>(shapes[1].shape).length, 4);
  EXPECT_EQ(std::get<Box>(shapes[2].shape).size, Vector3d(1, 2, 3));
  EXPECT_THAT(warnings, testing::IsEmpty());
}

TEST_F(World, FramesMayNameThoseThatFollowThemAndThoseInsideAModel) {
  std::string chain;  // Each frame is a metre along x from the next.
  for (int i = 0; i < 100; ++i) {
    chain += "<frame name='f" + std::to_string(i) + "' attached_to='f" + std::to_string(i + 1) + "'>" +
             pose("1 0 0 0 0 0") + "</frame>";
  }
  const std::string hook = "<frame name='hook'><pose degrees='true'>0 2 0 0 0 90</pose></frame>";
  const std::string hung = "<model name='hung' placement_frame='hook'>" + pose("0 0 3 0 0 0") + hook + link("l");
  const auto shapes = load(model("m", link("box", pose("", "f0") + collision(box())) + chain +
                                          "<frame name='f100' attached_to='hung::l'/>" + hung + "</model>"));
  EXPECT_TRUE(is_near(make_pose({2, 100, -3}) * shapes.at(0).X_FS, make_pose({0, 0, 0}, {0, 0, -kQuarterTurn})));
}

TEST_F(World, RefusesFramesThatAreUnknownOrGoRound) {
  const auto frame = [](const std::string& name, const std::string& attached_to) {
    return "<frame name='" + name + "' attached_to='" + attached_to + "'>" + pose("", "__model__") + "</frame>";
  };
  const auto inside = [&](const std::string& text) { return refusal(model("m", link("a") + "\n" + text)); };
  EXPECT_THAT(inside(frame("f", "g") + frame("g", "f")), mentions("w.world:2", "cycle", "'f'", "'g'"));
  EXPECT_THAT(inside(model("n", pose("", "n::b") + link("b"))), mentions("w.world:2", "cycle", "'n'"));
  EXPECT_THAT(inside(model("n", link("b", pose("", "a")))), mentions("w.world:2", "'a'", "model 'n'"));
  EXPECT_THAT(inside(link("n::b") + model("n", link("c", pose("", "b")))), mentions("w.world:2", "'b'", "model 'n'"));
  EXPECT_THAT(inside(link("n::b") + model("n", link("b"))), mentions("w.world:2", "rename"));
  EXPECT_THAT(inside(joint("j", "fixed", "a", "a")), mentions("w.world:2", "'j'", "both"));
  EXPECT_THAT(inside(joint("j", "fixed", "a", "world")), mentions("w.world:2", "'world'", "child"));
  // A frame stands for its link, as a canonical link and as the end of a joint.
  const std::string nested = "<model name='n' canonical_link='f'>" + link("b", collision(box())) + frame("f", "b");
  EXPECT_EQ(load(model("m", link("a") + frame("f", "a") + joint("j", "fixed", "f", "a") + nested + "</model>")).size(),
            1);
}

TEST_F(World, AModelAloneIsAWorldAndItsMeshIsScaled) {
  dir.write("bowl/meshes/bowl.obj", kTriangle);
  const std::string mesh = tag("mesh", tag("uri", "model://bowl/meshes/bowl.obj") + tag("scale", "3 3 3"));
  const auto shapes = load_world(dir.write("bowl/model.sdf", sdf(model("bowl", link("l", collision(mesh))))));
  EXPECT_EQ(std::get<Mesh>(shapes.at(0).shape).vertices().at(0).norm(), 3);
}

TEST_F(World, FindsModelsWithoutGazebo) {
  dir.write("store/thing/model.config",
            "<model><sdf version='1.9'>old.sdf</sdf><sdf version='1.10'>new.sdf</sdf></model>");
  dir.write("store/thing/new.sdf", sdf(crate(), "1.10"));
  const std::string text = include("model://thing");
  EXPECT_THAT(refusal("\n" + text), mentions("w.world:2", (dir.path() / "site/models/thing").string()));
  EXPECT_EQ(load(text, {.packages = {{"thing", dir.path() / "store/thing"}}}).size(), 1U);
  EXPECT_EQ(load(text, {.package_path = {dir.path() / "store"}}).size(), 1U);
  EXPECT_EQ(load(include("../../store/thing/new.sdf")).size(), 1U);
  for (const char* name : {"GZ_SIM_RESOURCE_PATH", "IGN_GAZEBO_RESOURCE_PATH", "GAZEBO_MODEL_PATH", "SDF_PATH"}) {
    const Variable path(name, (dir.path() / "none").string() + ":" + (dir.path() / "store").string());
    EXPECT_EQ(load(text + include("package://thing/new.sdf")).size(), 2U) << name;
  }
}

TEST_F(World, TheUsualGroundAndSunNeedNoFiles) {
  const auto shapes = load(include("model://sun") + include("model://ground_plane"));
  ASSERT_EQ(shapes.size(), 1U);
  EXPECT_EQ(shapes[0].name, "ground_plane");
  EXPECT_TRUE(holds(shapes[0], {90, -90, -1e-6}));
  EXPECT_FALSE(holds(shapes[0], {0, 0, 1e-6}));
  EXPECT_THAT(warnings, testing::UnorderedElementsAre(mentions("model://sun"), mentions("model://ground_plane")));
}

TEST_F(World, APlaneIsSolidBehindItsNormal) {
  const std::string plane = tag("plane", "<normal>0 -2 0</normal><size>1 1</size>");
  const auto shapes = load(model("wall", pose("0 3 0 0 0 0") + link("l", collision(plane))));
  EXPECT_TRUE(holds(shapes.at(0), {50, 3.001, -50}));
  EXPECT_FALSE(holds(shapes.at(0), {0, 2.999, 0}));
}

TEST_F(World, MeshesHoldEllipsoidsAndConesClosely) {
  const auto shapes = load(model("m", link("l", collision(tag("ellipsoid", tag("radii", "1 2 3"))) +
                                                    collision(tag("cone", "<radius>2</radius><length>4</length>")))));
  const Mesh& ellipsoid = std::get<Mesh>(shapes.at(0).shape);
  const Mesh& cone = std::get<Mesh>(shapes.at(1).shape);
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  for (int i = 0; i < 500; ++i) {
    const Vector3d d = Vector3d{normal(random), normal(random), normal(random)}.normalized();
    const Vector3d on_ellipsoid(d.x(), 2 * d.y(), 3 * d.z());
    const Vector3d rim = 2 * Vector3d(d.x(), d.y(), 0).normalized() - Vector3d(0, 0, 2);
    ASSERT_TRUE(holds(ellipsoid, on_ellipsoid) && !holds(ellipsoid, 1.01 * on_ellipsoid));
    ASSERT_TRUE(holds(cone, rim) && !holds(cone, {1.01 * rim.x(), 1.01 * rim.y(), -2}));
  }
  EXPECT_TRUE(holds(cone, {0, 0, 2}));
  EXPECT_THAT(warnings, testing::UnorderedElementsAre(mentions("<ellipsoid>"), mentions("<cone>")));
}

TEST_F(World, ASavedStateMovesResizesAddsAndRemoves) {
  const std::string door = model("door", link("post", pose("0 1 0 0 0 0") + collision(box())) +
                                             link("leaf", collision(box())) + joint("j", "revolute", "post", "leaf"));
  const std::string moved = model("door", pose("5 0 0 0 0 0") + link("leaf", pose("6 0 0 0 0 1")));
  const auto shapes = load(door + crate() + crate("gone") +
                           tag("state", moved + model("crate", tag("scale", "2 1 3")) +
                                            tag("insertions", crate("new")) + tag("deletions", tag("name", "gone"))));
  ASSERT_EQ(shapes.size(), 4U);
  EXPECT_TRUE(is_near(shapes[0].X_FS, make_pose({5, 1, 0})));
  EXPECT_TRUE(is_near(shapes[1].X_FS, make_pose({6, 0, 0}, {0, 0, 1})));
  EXPECT_EQ(std::get<Box>(shapes[2].shape).size, Vector3d(2, 2, 9));
  EXPECT_EQ(shapes[3].name, "new");
  EXPECT_THAT(refusal(door + tag("state", model("door", named("joint", "j", tag("angle", "1"))))),
              mentions("'j'", "not at zero"));
  EXPECT_THAT(refusal(model("ball", link("l", collision(tag("sphere", tag("radius", "1"))))) +
                      tag("state", model("ball", tag("scale", "1 2 1")))),
              mentions("'ball'", "scale"));
}

TEST_F(World, SaysWhenThereIsNoObstacle) {
  EXPECT_TRUE(load(model("bare", "") + "<modle/>").empty());
  EXPECT_THAT(warnings, testing::UnorderedElementsAre(mentions("<modle>"), mentions("no obstacle")));
}

TEST_F(World, ALinkWithNoCollisionIsAnObstacleByItsVisuals) {
  const std::string visual = named("visual", "v", pose("0 0 1 0 0 0") + tag("geometry", box("4 5 6")));
  const auto shapes =
      load(model("desk", link("top", collision(box()) + visual) + link("lamp", pose("2 0 0 0 0 0") + visual)));
  ASSERT_EQ(shapes.size(), 2U);
  EXPECT_EQ(std::get<Box>(shapes[0].shape).size, Vector3d(1, 2, 3));
  EXPECT_EQ(std::get<Box>(shapes[1].shape).size, Vector3d(4, 5, 6));
  EXPECT_TRUE(is_near(shapes[1].X_FS, make_pose({2, 0, 1})));
  EXPECT_THAT(warnings, testing::ElementsAre(mentions("'desk'", "visuals")));
}

TEST_F(World, RefusesWhatItCannotPlaceOrModel) {
  const auto shape = [&](const std::string& text) { return refusal(model("m", link("l", "\n" + collision(text)))); };
  for (const std::string kind : {"heightmap", "polyline", "image"}) {
    EXPECT_THAT(shape(tag(kind, "")), mentions("w.world:2", "<" + kind + ">", "'m'"));
  }
  EXPECT_THAT(shape(tag("mesh", "<uri>a.obj</uri><submesh/>")), mentions("w.world:2", "<submesh>"));
  EXPECT_THAT(shape(tag("mesh", tag("uri", "lost.obj"))), mentions("w.world:2", "worlds/lost.obj"));
  EXPECT_THAT(shape(box("1 -1 1")), mentions("w.world:2", "negative"));
  EXPECT_THAT(shape(""), mentions("no shape"));
  EXPECT_THAT(refusal(model("m", link("l", named("visual", "v", tag("geometry", "<heightmap/>"))))),
              mentions("<heightmap>", "'m'"));
  EXPECT_THAT(shape(tag("sphere", tag("raduis", "1"))), mentions("<radius>"));
  EXPECT_THAT(refusal(named("actor", "walker")), mentions("'walker'"));
  EXPECT_THAT(refusal(named("population", "cans", crate())), mentions("'cans'"));
  EXPECT_THAT(refusal(include("https://models.invalid/table")), mentions("nothing is downloaded"));
  EXPECT_THAT(refusal(include("model://sun", "<experimental:params/>")), mentions("<experimental:params>"));
  EXPECT_THAT(refusal("<xacro:shelf/>"), mentions("xacro"));
  dir.write("site/worlds/bad.sdf", sdf(model("m", "\n\n" + link("l", pose("1 2 3")))));
  EXPECT_THAT(refusal(include("bad.sdf")), mentions("bad.sdf:3", "6 finite numbers"));
}

TEST_F(World, RefusesIncludesThatWouldNeverEnd) {
  dir.write("site/worlds/a.sdf", sdf(model("a", include("b.sdf"))));
  dir.write("site/worlds/b.sdf", sdf(model("b", include("./a.sdf"))));
  EXPECT_THAT(refusal(include("a.sdf")), mentions("cycle", "a.sdf", "b.sdf"));

  const auto chain = [&](int length, int copies) {
    dir.write("site/worlds/0.sdf", sdf(crate()));
    for (int i = 1; i <= length; ++i) {
      std::string text;
      for (int k = 0; k < copies; ++k) text += include(std::to_string(i - 1) + ".sdf", tag("name", std::to_string(k)));
      dir.write("site/worlds/" + std::to_string(i) + ".sdf", sdf(model("m", text)));
    }
    return include(std::to_string(length) + ".sdf");
  };
  EXPECT_EQ(load(chain(31, 1)).size(), 1U);
  EXPECT_THAT(refusal(chain(32, 1)), mentions("32 deep"));
  EXPECT_THAT(refusal(chain(4, 10)), mentions("5000", "limit"));
  EXPECT_THAT(refusal(chain(12, 10)), mentions("500000", "limit"));
}

TEST_F(World, PrintsAndWritesNothing) {
  const std::filesystem::path home = dir.path() / "home";
  std::filesystem::create_directory(home);
  const Variable variable("HOME", home.string());
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  EXPECT_EQ(load(crate() + "<unknown/>").size(), 1U);
  for (const std::string& bad :
       {link("a") + link("a"), link("a", pose("", "b")), link("__a__"), link("world"),
        link("a") + joint("j", "fixed", "a", "a"), link("a") + "<frame name='f' attached_to='f'/>"}) {
    EXPECT_THAT(refusal(model("m", bad)), mentions("w.world:1"));
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  EXPECT_TRUE(std::filesystem::is_empty(home));
}

TEST_F(World, ThreadsGetTheSameAnswer) {
  const auto file = dir.write("m.sdf", sdf(crate("crate", pose("0.5 1.25 0 0 0 0.5"))));
  const auto work = [&file] {
    int right = 0;
    for (int i = 0; i < 50; ++i)
      right += is_near(load_world(file).at(0).X_FS, make_pose({0.5, 1.25, 0}, {0, 0, 0.5})) ? 1 : 0;
    return right;
  };
  std::vector<std::future<int>> threads(4);
  for (auto& thread : threads) thread = std::async(std::launch::async, work);
  for (auto& thread : threads) EXPECT_EQ(thread.get(), 50);
}

TEST_F(World, LeavesTheLocaleAloneAndIgnoresIt) {
  const std::string before = std::setlocale(LC_ALL, nullptr);
  int tried = 0;
  for (const char* name : {"C.UTF-8", "de_DE.UTF-8"}) {
    if (std::setlocale(LC_ALL, name) == nullptr) continue;
    ++tried;
    const std::locale old = std::locale::global(std::locale(name));
    const std::string set = std::setlocale(LC_ALL, nullptr);
    EXPECT_TRUE(
        is_near(load(crate("crate", pose("1234.5 0 0 0 0 0.25"))).at(0).X_FS, make_pose({1234.5, 0, 0}, {0, 0, 0.25})));
    EXPECT_THAT(refusal(crate("crate", pose("", "nowhere"))), mentions("nowhere"));
    EXPECT_EQ(std::setlocale(LC_ALL, nullptr), set);
    std::locale::global(old);
  }
  std::setlocale(LC_ALL, before.c_str());
  if (tried == 0) GTEST_SKIP() << "no other locale is installed";
}

constexpr const char* kUnmoved = "0 0 0\n0 0 0 1\n0 0 0 0\n";

TEST_F(World, ASceneComposesObjectAndShapePoses) {
  const auto shapes = load_scene(
      "(noname)+\r\n* tall shelf\r\n1 0 0\r\n0 0 0.7071068 0.7071068\r\n2\r\n"
      "cylinder\n0.1 2\n1 0 0\n0 0 0 1\n1 0 0 1\nmesh\n3 1\n1 0 0\n0 1 0\n0 0 1\n0 1 2\n" +
      std::string(kUnmoved) + "1\nthe grip\n0 0 1\n0 0 0 1\n* ball\n0 0 0\n0 0 0 1\n1\nsphere\n0.5\n" + kUnmoved +
      "0\n.\n");
  ASSERT_EQ(shapes.size(), 3U);
  EXPECT_EQ(shapes[1].name, "tall shelf");
  EXPECT_TRUE(is_near(shapes[0].X_FS, make_pose({1, 1, 0}, {0, 0, kQuarterTurn})));
  EXPECT_THAT(std::get<Cylinder>(shapes[0].shape), testing::FieldsAre(0.1, 2));
  EXPECT_EQ(std::get<Mesh>(shapes[1].shape).triangles().size(), 1U);
  EXPECT_EQ(std::get<Sphere>(shapes[2].shape).radius, 0.5);
}

TEST_F(World, AnOlderSceneHasOnlyShapePoses) {
  const auto shapes = load_scene("\n* table\n1\nbox\n1 2 3\n4 5 6\n1 0 0 0\n0 0 0 0\n* rest\n2\ncone\n1 4\n" +
                                 std::string(kUnmoved) + "plane\n0 0 2 -1\n" + kUnmoved + ".");
  ASSERT_EQ(shapes.size(), 3U);
  EXPECT_EQ(std::get<Box>(shapes[0].shape).size, Vector3d(1, 2, 3));
  EXPECT_TRUE(is_near(shapes[0].X_FS, make_pose({4, 5, 6}, {2 * kQuarterTurn, 0, 0})));
  EXPECT_TRUE(holds(std::get<Mesh>(shapes[1].shape), {1, 0, -2}));
  EXPECT_TRUE(holds(shapes[2], {0, 0, 0.499}) && !holds(shapes[2], {0, 0, 0.501}));
  EXPECT_THAT(warnings, Contains(mentions("plane")));
}

TEST_F(World, ADamagedSceneIsRefusedWithItsLine) {
  const std::string head = "s\n* thing\n1\n";
  const std::string whole = head + "box\n1 1 1\n" + kUnmoved + ".";
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_THAT(scene_refusal(whole.substr(0, size)), mentions("a.scene"));
  EXPECT_THAT(scene_refusal(whole + "\n* more"), mentions("a.scene:10", "after"));
  EXPECT_THAT(scene_refusal(head + "octree\n"), mentions("a.scene:4", "'thing'", "'octree'"));
  EXPECT_THAT(scene_refusal(head + "sphere\n0,5\n"), mentions("a.scene:5", "'0,5'", "point"));
  EXPECT_THAT(scene_refusal(head + "sphere\n-1\n"), mentions("a.scene:5", "negative"));
  EXPECT_THAT(scene_refusal(head + "sphere\n1\n0 0 0\n0 0 0 0\n"), mentions("a.scene:7", "quaternion"));
  EXPECT_THAT(scene_refusal(head + "mesh\n4000000000 1\n0 0 0\n"), mentions("cut short"));
  EXPECT_THAT(scene_refusal(head + "mesh\n1 1\n0 0 0\n0 1 2\n"), mentions("a.scene:7", "'thing'"));
}
}  // namespace
}  // namespace clearway::test
