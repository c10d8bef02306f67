// Binds queries about many configurations or poses at once.
#include <numeric>

#include "clearway/core/internal/parallel.hpp"
#include "clearway/kinematics/forward.hpp"
#include "clearway/kinematics/internal/tool_chain.hpp"
#include "clearway/kinematics/internal/turns.hpp"
#include "clearway/scenes/scene_reach.hpp"
#include "python/src/requests.hpp"

namespace clearway::python {
// clang-format off
template <> inline constexpr auto kBinding<BatchIkOptions> = keywords(
    field("rounds", &BatchIkOptions::rounds), field("seed", &BatchIkOptions::seed),
    field("threads", &BatchIkOptions::threads), field("constraints", &BatchIkOptions::constraints),
    field("posture", &BatchIkOptions::posture));
template <> inline constexpr auto kBinding<ReachRequest> = keywords(
    field("link", &ReachRequest::link), field("axis", &ReachRequest::axis),
    field("directions", &ReachRequest::directions), field("region", &ReachRequest::region),
    field("step", &ReachRequest::step));
// clang-format on

namespace {
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

/// Configurations, one to a row.
class Batch {
 public:
  Batch(py::handle value, const JointGroup& group, std::size_t threads)
      : rows_(read_array(value, "q", {kAnySize, group.size()})), width_(group.size()), threads_(threads) {}

  [[nodiscard]] py::ssize_t size() const { return rows_.shape[0]; }
  /// With one item of that shape for each row.
  [[nodiscard]] Array array_of(std::vector<py::ssize_t> shape, double fill = 0) const {
    shape.insert(shape.begin(), size());
    return {shape,
            std::vector<double>(std::reduce(shape.begin(), shape.end(), py::ssize_t{1}, std::multiplies()), fill)};
  }

  /// Calls `work` for each row, without the GIL. Ctrl-C ends it. @param grain  Rows that take about 0.1 ms.
  void for_each(std::size_t grain,
                const std::function<void(std::size_t, ConfigView, CollisionWorkspace&)>& work) const {
    const auto all = [&](const std::stop_token& stop) {
      detail::in_parallel(size(), grain, threads_, [&](std::size_t first, std::size_t end) {
        thread_local CollisionWorkspace workspace;
        for (std::size_t i = first; i < end && !stop.stop_requested(); ++i) {
          try {
            const Eigen::Map<const Config> q(rows_.values.data() + i * width_, width_);
            if (!q.allFinite()) throw InputError("it holds a value that is not a finite number");
            work(i, q, workspace);
          } catch (const InputError& error) {
            throw InputError("q[" + std::to_string(i) + "]", error.what());
          }
        }
      });
    };
    constexpr std::size_t kBriefRuns = 200;  // Over before Ctrl-C could matter, and not worth a thread to watch for it.
    if (static_cast<std::size_t>(size()) > kBriefRuns * grain) return run_cancellable(py::none(), all);
    const Unlocked unlocked;
    all({});
  }

 private:
  Array rows_;
  Eigen::Index width_;
  std::size_t threads_;
};

/// Writes item `i` of an array of matrices or vectors.
template <class Matrix>
void put(Array& array, std::size_t i, const Matrix& item) {
  Eigen::Map<RowMajor>(array.values.data() + i * item.size(), item.rows(), item.cols()) = item;
}

py::object clearances(const CollisionChecker& checker, const Batch& batch, const std::string& pairs,
                      bool with_gradients) {
  if (pairs != "all" && pairs != "obstacle" && pairs != "self")
    throw InputError("the pairs must be 'all', 'obstacle' or 'self', not '" + pairs + "'");
  Array distances = batch.array_of({}, std::numeric_limits<double>::infinity());
  Array gradients = batch.array_of({with_gradients ? checker.group().size() : 0});
  Names firsts(batch.size());
  Names seconds(batch.size());
  batch.for_each(8, [&](std::size_t i, ConfigView q, CollisionWorkspace& workspace) {
    const std::optional<Proximity> nearest = pairs == "all"    ? checker.clearance(q, workspace)
                                             : pairs == "self" ? checker.self_clearance(q, workspace)
                                                               : checker.obstacle_clearance(q, workspace);
    if (!nearest) return;
    distances.values[i] = nearest->distance;
    firsts[i] = nearest->first;
    seconds[i] = nearest->second;
    if (with_gradients) put(gradients, i, checker.distance_gradient(q, *nearest, workspace));
  });
  return py::make_tuple(write(distances), write(firsts), write(seconds), write(gradients));
}

void bind_queries(py::module_& m) {
  define(m, "batch_link_pose(group, link, q, threads)",
         [](const JointGroup& group, const std::string& link, py::handle rows, std::size_t threads) {
           const Batch batch(rows, group, threads);
           const detail::ToolChain chain(group, link, Pose::Identity());
           Array poses = batch.array_of({4, 4});
           batch.for_each(512, [&](std::size_t i, ConfigView q, CollisionWorkspace& /*workspace*/) {
             put(poses, i, detail::to_pose(chain.pose(q.data())).matrix());
           });
           return poses;
         });
  define(m, "batch_link_poses(group, q, threads)", [](const JointGroup& group, py::handle rows, std::size_t threads) {
    const Batch batch(rows, group, threads);
    const std::size_t links = group.robot().links().size();
    Array poses = batch.array_of({static_cast<py::ssize_t>(links), 4, 4});
    batch.for_each(64, [&](std::size_t i, ConfigView q, CollisionWorkspace& /*workspace*/) {
      std::size_t place = i * links;
      for (const Pose& pose : link_poses(group, q)) put(poses, place++, pose.matrix());
    });
    return poses;
  });
  define(m, "batch_link_jacobian(group, link, q, threads)",
         [](const JointGroup& group, const std::string& link, py::handle rows, std::size_t threads) {
           const Batch batch(rows, group, threads);
           std::ignore = group.robot().link_index(link);
           Array jacobians = batch.array_of({6, group.size()});
           batch.for_each(128, [&](std::size_t i, ConfigView q, CollisionWorkspace& /*workspace*/) {
             put(jacobians, i, link_jacobian(group, link, q));
           });
           return jacobians;
         });
  define(m, "batch_is_free(checker, q, threads)",
         [](const CollisionChecker& checker, py::handle rows, std::size_t threads) {
           const Batch batch(rows, checker.group(), threads);
           Array free = batch.array_of({});
           batch.for_each(64, [&](std::size_t i, ConfigView q, CollisionWorkspace& workspace) {
             free.values[i] = checker.is_free(q, workspace) ? 1 : 0;
           });
           return free;
         });
  define(
      m, "batch_clearance(checker, q, pairs, gradients, threads)",
      [](const CollisionChecker& checker, py::handle rows, const std::string& pairs, bool gradients,
         std::size_t threads) { return clearances(checker, Batch(rows, checker.group(), threads), pairs, gradients); });
}

void bind_reach(py::module_& m) {
  define(m, "batch_solve_ik(planner, world, start, goal, poses, options, cancel)",
         [](const Planner& planner, const World& world, const Start& start, const PoseGoal& like, py::handle given,
            BatchIkOptions options, py::handle cancel) {
           std::vector<PoseGoal> goals;
           for (const Pose& pose : read_poses(given, "poses")) goals.emplace_back(like).X_WL = pose;
           const std::vector<IkAnswer> answers = cancellable(cancel, options, [&] {
             const Begun at = resolve(planner, start);
             return solve_ik_batch(at.planner, world, at.start, goals, options);
           });
           const py::ssize_t joints = planner.group().size();
           Array q{{std::ssize(answers), joints}, std::vector<double>(answers.size() * joints, kNotANumber)};
           Names statuses;
           for (std::size_t i = 0; i < answers.size(); ++i) {
             statuses.emplace_back(to_string(answers[i].status));
             if (answers[i]) put(q, i, answers[i].q);
           }
           return std::pair(q, statuses);
         });
  define(m, "scene_reach(scene, request, threads, options, cancel)",
         [](const SceneSource& source, const ReachRequest& request, std::size_t threads, py::handle options,
            py::handle cancel) {
           Scene scene;
           {
             const Unlocked unlocked;
             scene = load_with_any_goal(source);
           }
           update(scene.plan_options, options);
           return cancellable(cancel, scene.plan_options, [&] {
             const SceneReachMap map = map_reach(SceneRunner(), scene, request, threads);
             return std::pair(to_json(map), view(scene, map).html);
           });
         });
}
}  // namespace

void bind_batches(py::module_& module) {
  bind_queries(module);
  bind_reach(module);
}
}  // namespace clearway::python
