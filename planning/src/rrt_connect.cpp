#include <algorithm>
#include <array>

#include "core/src/tune.hpp"
#include "planning/src/search.hpp"
#include "planning/src/tree.hpp"

namespace clearway::detail {
namespace {
const double kLongestStep = tune("LONG", 0.15);   // Shares of the diagonal of the space.
const double kShortestStep = tune("SHORT", 0.01);
const double kFirstStep = tune("FIRST", 0.1);
const double kShrink = tune("SHRINK", 0.8);
const double kGrow = tune("GROW", 1.5);
const double kPower = tune("POWER", 0.5);
const double kLocal = tune("LOCAL", 0.0);
const double kKeep = tune("KEEP", 0.0);
const double kBias = tune("BIAS", 1.0);
const int kRestart = static_cast<int>(tune("RESTART", 20000));
const int kMore = static_cast<int>(tune("MORE", 64));

std::vector<double> metric_weights(const Problem& problem) {
  std::vector<double> weights = problem.probe.leverage();
  const double most = std::max(std::ranges::max(weights), 1e-3);
  for (double& weight : weights) weight = std::pow(std::max(weight / most, 0.05), kPower);
  return weights;
}

class RrtConnect {
 public:
  RrtConnect(Problem& problem, GoalSet& goals, double most_cost)
      : problem_(problem),
        probe_(problem.probe),
        goals_(goals),
        most_cost_(most_cost),
        weights_(metric_weights(problem)),
        trees_{Tree(weights_, problem.start.data()), Tree(weights_, problem.start.data())},
        target_(problem.start),
        next_(problem.start) {
    for (Eigen::Index j = 0; j < target_.size(); ++j) {
      const auto [low, high] = problem.range(j);
      diagonal_ += std::pow(weights_[j] * std::min(high - low, problem.is_continuous(j) ? 6.3 : high - low), 2);
    }
    diagonal_ = std::sqrt(diagonal_);
  }

  std::optional<Found> run(const Budget& budget) {
    int patience = kRestart;
    for (int tries = 0; !budget.spent(); ++tries) {
      if (tries == patience) {
        probe_.stop_simplifying();
        patience *= 2;
        tries = 0;
      }
      if (tries == 0) restart();
      if (tries % kMore == kMore - 1) goals_.find_more();
      if (auto found = plant_goals()) return found;
      if (trees_[1].size() == 0) return std::nullopt;
      const int side = trees_[0].size() * kBias < trees_[1].size() ? 0 : 1;
      const int grown = extend(trees_[side]);
      if (grown < 0) continue;
      const int met = connect(trees_[1 - side], trees_[side].config(grown));
      if (met < 0) continue;
      if (auto found = side == 0 ? prove(grown, met) : prove(met, grown)) return found;
    }
    return std::nullopt;
  }

 private:
  void restart() {
    for (Tree& tree : trees_) tree.clear();
    trees_[0].add(problem_.start.data(), {-1, 0, static_cast<float>(kFirstStep * diagonal_)});
    planted_ = 0;
  }

  /// Makes each new end a root, unless a straight motion reaches it.
  std::optional<Found> plant_goals() {
    for (; planted_ < goals_.ends().size(); ++planted_) {
      const GoalSet::End& end = goals_.ends()[planted_];
      if (end.cost > most_cost_) continue;
      if (is_clear(problem_.start.data(), end.q.data())) return Found{{problem_.start, end.q}, planted_};
      trees_[1].add(end.q.data(), {-1, static_cast<int>(planted_), static_cast<float>(kFirstStep * diagonal_)});
    }
    return std::nullopt;
  }

  bool is_clear(const double* from, const double* to) { return probe_.seems_free(from, to) && probe_.proves(from, to); }
  bool may_join(const double* from, const double* to) {
    return failed_proofs_ > 8 ? is_clear(from, to) : probe_.seems_free(from, to);
  }

  /// Grows a tree by one step towards a random configuration. Returns the new node, or -1.
  int extend(Tree& tree) {
    Random& random = problem_.random;
    for (Eigen::Index j = 0; j < target_.size(); ++j) {
      const auto [low, high] = problem_.range(j);
      target_[j] = random.uniform(low, high);
    }
    int node = tree.nearest(target_.data()).node;
    if (random.uniform() < kLocal) {
      const int other = random.below(tree.size());
      if (!tree[other].cut) node = other;
      for (Eigen::Index j = 0; j < target_.size(); ++j) {
        const auto [low, high] = problem_.range(j);
        target_[j] = std::clamp(tree.config(node)[j] + random.uniform(-1, 1) * (high - low) * 0.3, low, high);
      }
    }
    const double* from = tree.config(node);
    double distance = 0;
    for (Eigen::Index j = 0; j < target_.size(); ++j) {
      if (kKeep > 0 && random.uniform() < kKeep) target_[j] = from[j];
      const double d = weights_[j] * (target_[j] - from[j]);
      distance += d * d;
    }
    if (distance == 0) return -1;
    const float step = tree[node].step;
    const double share = std::min(1.0, step / std::sqrt(distance));
    for (Eigen::Index j = 0; j < target_.size(); ++j) next_[j] = from[j] + share * (target_[j] - from[j]);
    if (!may_join(from, next_.data())) {
      tree[node].step = static_cast<float>(std::max(step * kShrink, kShortestStep * diagonal_));
      return -1;
    }
    const auto longer = static_cast<float>(std::min(step * kGrow, kLongestStep * diagonal_));
    tree[node].step = longer;
    return tree.add(next_.data(), {node, tree[node].root, longer});
  }

  /// Grows a tree straight towards a configuration. Returns the node that is joined to it, or -1.
  int connect(Tree& tree, const double* goal) {
    auto [node, distance] = tree.nearest(goal);
    const double step = kLongestStep * diagonal_;
    for (int left = static_cast<int>(std::ceil(distance / step)); left > 1; --left) {
      const double* from = tree.config(node);
      for (Eigen::Index j = 0; j < next_.size(); ++j) next_[j] = from[j] + (goal[j] - from[j]) / left;
      if (!may_join(from, next_.data())) return -1;
      node = tree.add(next_.data(), {node, tree[node].root, static_cast<float>(step)});
    }
    return may_join(tree.config(node), goal) ? node : -1;
  }

  /// Proves a way along the chain through two joined nodes, passing over as many nodes as it can.
  /// An edge that cannot be proved is cut from its tree.
  std::optional<Found> prove(int on_start_side, int on_goal_side) {
    std::vector<std::pair<int, int>> chain;  // Side and node.
    for (int node = on_start_side; node >= 0; node = trees_[0][node].parent) chain.emplace_back(0, node);
    std::ranges::reverse(chain);
    for (int node = on_goal_side; node >= 0; node = trees_[1][node].parent) chain.emplace_back(1, node);
    const auto config = [&](std::size_t i) { return trees_[chain[i].first].config(chain[i].second); };
    Found found{{problem_.start}, static_cast<std::size_t>(trees_[1][on_goal_side].root)};
    for (std::size_t from = 0; from + 1 < chain.size();) {
      std::size_t to = chain.size() - (from == 0 ? 2 : 1);
      while (to > from + 1 && !is_clear(config(from), config(to))) --to;
      to = std::max(to, from + 1);
      if (to == from + 1 && !probe_.proves(config(from), config(to))) {
        ++failed_proofs_;
        if (chain[to].first == 0) trees_[0].cut(chain[to].second);
        if (chain[from].first == 1) trees_[1].cut(chain[from].second);
        return std::nullopt;
      }
      found.path.emplace_back(Eigen::Map<const Config>(config(to), next_.size()));
      from = to;
    }
    return found;
  }

  Problem& problem_;
  Probe& probe_;
  GoalSet& goals_;
  double most_cost_;
  std::vector<double> weights_;
  std::array<Tree, 2> trees_;  ///< From the start, and from the goals.
  Config target_;
  Config next_;
  double diagonal_ = 0;
  std::size_t planted_ = 0;
  int failed_proofs_ = 0;
};
}  // namespace

std::optional<Found> rrt_connect(Problem& problem, GoalSet& goals, double most_cost, const Budget& budget) {
  return RrtConnect(problem, goals, most_cost).run(budget);
}
}  // namespace clearway::detail
