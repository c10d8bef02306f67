// RRT-Connect (Kuffner and LaValle 2000), with lazy edges, and steps that slide along contact planes.
#include <algorithm>
#include <array>

#include "planning/src/search/path_search.hpp"
#include "planning/src/search/tree.hpp"

namespace clearway::detail {
namespace {
// Lengths of steps, as shares of the diagonal of the space.
constexpr double kStraightStep = 0.12;
constexpr double kFirstSlide = 0.06;
constexpr double kLongestSlide = 0.1;
constexpr double kShortestSlide = 0.015;
constexpr double kProgress = 0.015;  // Sliding on is worth it while each step gains this much.

// More slides follow a wall farther for one sample, and waste more on a wall that leads nowhere.
constexpr int kSlidesInARow = 3;
// Tries before the first restart, between two rounds of IK, and failed paths before edges are no longer lazy.
constexpr int kFirstPatience = 10'000;
constexpr int kTriesPerGoalRound = 16;
constexpr int kLazyFailures = 8;

/// A joint counts for as much as it moves the robot.
std::vector<double> metric_weights(const MoveProblem& problem) {
  std::vector<double> weights = leverage_of(*problem.world);
  const double most = std::max(std::ranges::max(weights), 1e-3);
  for (double& weight : weights) weight = std::max(weight / most, 0.1);
  return weights;
}

class RrtConnect {
 public:
  RrtConnect(MotionValidator& validator, const Config& from, GoalSampler& goals)
      : validator_(validator),
        start_(from),
        goals_(goals),
        weights_(metric_weights(validator.problem)),
        trees_{Tree(weights_, from.data()), Tree(weights_, from.data())},
        projector_(validator, weights_),
        target_(from),
        next_(from),
        diagonal_(distance(validator.low.data(), validator.high.data())),
        longest_(validator.max_step()) {}

  std::optional<FoundPath> run(std::int64_t max_tries) {
    std::int64_t patience = kFirstPatience;
    for (std::int64_t tries = 0, left = max_tries; left > 0 && !validator_.deadline.expired(); ++tries, --left) {
      // A search that has gone on for long may be stuck on a simplified shape, or on its own early choices.
      if (tries == patience) {
        validator_.hints.simplified = false;
        patience *= 2;
        tries = 0;
      }
      if (tries == 0) restart();
      if (tries % kTriesPerGoalRound == kTriesPerGoalRound - 1) goals_.find_more();
      if (auto found = plant_goals()) return found;
      // The smaller tree grows, with a lean to the goals' side, which is usually the tighter.
      const int side = 2 * trees_[0].size() < trees_[1].size() ? 0 : 1;
      const int grown = extend(trees_[side]);
      if (grown < 0) continue;
      const int met = connect(trees_[1 - side], trees_[side].config(grown));
      if (met < 0) continue;
      if (auto found = side == 0 ? validate(grown, met) : validate(met, grown)) return found;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] double distance(const double* a, const double* b) const { return weighted_distance(weights_, a, b); }
  [[nodiscard]] float length(double share) const { return static_cast<float>(share * diagonal_); }

  void restart() {
    for (Tree& tree : trees_) tree.clear();
    projector_.clear();
    trees_[0].add(start_.data(), {-1, 0, length(kFirstSlide)});
    planted_ = 0;
  }

  /// Makes each new end a root, unless a straight motion reaches it.
  std::optional<FoundPath> plant_goals() {
    for (; planted_ < goals_.ends().size(); ++planted_) {
      const GoalSampler::End& end = goals_.ends()[planted_];
      if (validator_.is_valid(start_.data(), end.q.data())) return FoundPath{{start_, end.q}, planted_};
      trees_[1].add(end.q.data(), {-1, static_cast<int>(planted_), length(kFirstSlide)});
    }
    return std::nullopt;
  }

  /// Where sampled checks keep being wrong, as among thin plates, every edge is checked continuously at once.
  bool may_join(const double* from, const double* to) {
    return failed_checks_ > kLazyFailures ? validator_.is_valid(from, to) : validator_.sampled_check(from, to);
  }

  /// Grows a tree towards a random configuration. Returns the last new node, or -1.
  int extend(Tree& tree) {
    for (Eigen::Index j = 0; j < target_.size(); ++j)
      target_[j] = validator_.random.uniform(validator_.low[j], validator_.high[j]);
    validator_.project(target_);
    int node = tree.nearest(target_.data()).node;
    if (tree[node].planes.blocks == 0) {
      if (const int child = step(tree, node, target_.data()); child >= 0) return child;
    }
    int last = -1;
    for (int i = 0; i < kSlidesInARow; ++i) {
      const int child = slide(tree, node, target_.data());
      if (child < 0) break;
      last = child;
      if (distance(tree.config(node), target_.data()) - distance(tree.config(child), target_.data()) <
          length(kProgress))
        break;
      node = child;
    }
    return last;
  }

  /// Grows a tree straight towards a configuration. Returns the node that is joined to it, or -1.
  int connect(Tree& tree, const double* goal) {
    int node = tree.nearest(goal).node;
    while (node >= 0 && share_in_step(tree.config(node), goal, length(kStraightStep)) < 1)
      node = step(tree, node, goal);
    return node >= 0 && may_join(tree.config(node), goal) ? node : -1;
  }

  /// How much of the way to a target one step covers.
  [[nodiscard]] double share_in_step(const double* from, const double* target, double stride) const {
    const double share = std::min(1.0, stride / distance(from, target));
    if (!std::isfinite(longest_)) return share;
    using View = Eigen::Map<const Config>;
    return std::min(share, longest_ / (View(target, next_.size()) - View(from, next_.size())).norm());
  }

  /// Adds a node straight towards a target, and returns it, or -1 if the way is blocked.
  int step(Tree& tree, int node, const double* target) {
    const double* from = tree.config(node);
    const double share = share_in_step(from, target, length(kStraightStep));
    for (Eigen::Index j = 0; j < next_.size(); ++j) next_[j] = from[j] + share * (target[j] - from[j]);
    // Projection may undo a step, and the next would then be the same.
    if (std::isfinite(longest_) &&
        !(validator_.project(next_) && distance(next_.data(), target) < (1 - share / 4) * distance(from, target)))
      return -1;
    return may_join(from, next_.data()) ? tree.add(next_.data(), {node, tree[node].root, length(kFirstSlide)}) : -1;
  }

  /// As `step`, but along whatever is in the way. A node's steps shrink while they fail.
  int slide(Tree& tree, int node, const double* target) {
    const double* from = tree.config(node);
    Tree::Node& at = tree[node];
    if (at.planes.first < 0) at.planes = projector_.planes_at(from);
    // Bending takes away much of a step, so a longer one is bent and then cut to length.
    const double stride = at.step;
    const double share = std::min(1.0, 4 * stride / distance(from, target));
    for (Eigen::Index j = 0; j < next_.size(); ++j) next_[j] = share * (target[j] - from[j]);
    projector_.project(at.planes, from, next_.data());
    const double left = Eigen::Map<const Config>(weights_.data(), next_.size()).cwiseProduct(next_).norm();
    if (!(left > 0.2 * stride)) return -1;
    const double kept = std::min({1.0, stride / left, longest_ / next_.norm()});
    for (Eigen::Index j = 0; j < next_.size(); ++j) next_[j] = from[j] + kept * next_[j];
    if (!validator_.project(next_) || !may_join(from, next_.data())) {
      at.step = std::max(0.9F * at.step, length(kShortestSlide));
      return -1;
    }
    return tree.add(next_.data(), {node, at.root, std::min(1.5F * at.step, length(kLongestSlide))});
  }

  /// Checks continuously a way along the chain through two joined nodes, passing over as many nodes as it readily can.
  /// An edge that fails is cut from its tree.
  std::optional<FoundPath> validate(int on_start_side, int on_goal_side) {
    std::vector<std::pair<int, int>> chain;  // Side and node.
    for (int node = on_start_side; node >= 0; node = trees_[0][node].parent) chain.emplace_back(0, node);
    std::ranges::reverse(chain);
    for (int node = on_goal_side; node >= 0; node = trees_[1][node].parent) chain.emplace_back(1, node);
    const auto config = [&](std::size_t i) { return trees_[chain[i].first].config(chain[i].second); };
    FoundPath found{{start_}, static_cast<std::size_t>(trees_[1][on_goal_side].root)};
    for (std::size_t from = 0; from + 1 < chain.size();) {
      std::size_t ahead = chain.size() - 1 - std::max<std::size_t>(from, chain.size() > 2 ? 1 : 0);
      while (ahead > 1 && !validator_.is_valid(config(from), config(from + ahead))) ahead -= 1 + ahead / 8;
      const std::size_t to = from + ahead;
      if (ahead == 1 && !validator_.continuous_check(config(from), config(to))) {
        ++failed_checks_;
        if (chain[to].first == 0) trees_[0].cut(chain[to].second);
        if (chain[from].first == 1) trees_[1].cut(chain[from].second);
        return std::nullopt;
      }
      found.corners.emplace_back(Eigen::Map<const Config>(config(to), next_.size()));
      from = to;
    }
    return found;
  }

  MotionValidator& validator_;
  const Config& start_;
  GoalSampler& goals_;
  std::vector<double> weights_;
  std::array<Tree, 2> trees_;  ///< From the start, and from the goals.
  StepProjector projector_;
  Config target_;
  Config next_;
  double diagonal_;
  double longest_;  ///< Of a step that keeps the constraints. Infinite if there are none.
  std::size_t planted_ = 0;
  int failed_checks_ = 0;
};
}  // namespace

std::optional<FoundPath> rrt_connect(MotionValidator& validator, const Config& from, GoalSampler& ends,
                                     std::int64_t max_tries) {
  return RrtConnect(validator, from, ends).run(max_tries);
}
}  // namespace clearway::detail
