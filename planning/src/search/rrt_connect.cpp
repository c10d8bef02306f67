// RRT-Connect (Kuffner and LaValle 2000), with lazy edges, and steps that slide along contact planes. It samples only
// what a motion could pass that is little slower than the best end allows, and widens that as it goes on.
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
constexpr int kFirstPatience = 8'000;
constexpr int kTriesPerGoalRound = 32;
constexpr int kLazyFailures = 8;
/// The share of the clearance that is asked in each eighth of the tries before a restart.
constexpr std::array kClearanceShares{1.0, 1.0, 1.0, 1.0, 0.5, 0.2, 0.0, 0.0};

/// How much longer than the cheapest end needs a motion may take at first, as a share, and how soon that grows. Less
/// finds quicker motions, later.
constexpr double kFirstSlack = 0.05;
constexpr double kTriesToDoubleSlack = 24;
/// A search takes whichever end it joins first, so one that costs this share more than the cheapest has to wait: one
/// that costs twice as much, for about so many tries.
constexpr double kSlackForEnds = 0.2;
constexpr double kTriesForDearEnds = 800;
constexpr int kTriesPerWidening = 4;
/// The slack is a share of at least so many seconds, since a short move may need a long way round.
constexpr double kShortestBasis = 0.3;
constexpr double kNever = std::numeric_limits<double>::infinity();

/// A joint counts for as much as it moves the robot, times a power of its slowness. A higher power keeps slow joints
/// stiller, and so finds quicker paths, later.
constexpr double kSlownessInMetric = 0.3;
constexpr double kSlownessInSlides = 0.7;
std::vector<double> metric_weights(const MoveProblem& problem, double power) {
  std::vector<double> weights = leverage_of(*problem.world);
  const double most = std::max(std::ranges::max(weights), 1e-3);
  const std::vector<double> slowness = slowness_of(problem.limits.velocity);
  for (std::size_t j = 0; j < weights.size(); ++j)
    weights[j] = std::max(weights[j] / most, 0.1) * std::pow(slowness[j], power);
  return weights;
}

class RrtConnect {
 public:
  RrtConnect(MotionValidator& validator, const Config& from, GoalSampler& goals)
      : validator_(validator),
        start_(from),
        goals_(goals),
        weights_(metric_weights(validator.problem, kSlownessInMetric)),
        trees_{Tree(weights_, from.data()), Tree(weights_, from.data())},
        projector_(validator, metric_weights(validator.problem, kSlownessInSlides)),
        target_(from),
        next_(from),
        low_(from),
        high_(from),
        diagonal_(distance(validator.low.data(), validator.high.data())),
        longest_(validator.max_step()) {}

  std::optional<FoundPath> run(const SearchBudget& budget) {
    std::int64_t patience = std::min<std::int64_t>(kFirstPatience, budget.tries);
    for (std::int64_t tries = 0, all = 0; all < budget.tries && !validator_.deadline.expired(); ++tries, ++all) {
      // A search that has gone on for long may be stuck on a simplified shape, or on its own early choices.
      if (tries == patience) {
        validator_.hints.simplified = false;
        patience *= 2;
        tries = 0;
      }
      if (tries == 0) restart();
      if (!budget.duration) {
        const double share = kClearanceShares[tries * std::ssize(kClearanceShares) / patience];
        validator_.clear_table.set_clearance(share * validator_.clearance);
        gave_way_ = gave_way_ || share < 1;
      }
      if (tries % kTriesPerGoalRound == kTriesPerGoalRound - 1) goals_.find_more();
      if (tries % kTriesPerWidening == 0) {
        const double slack = kFirstSlack * std::exp2(std::min(static_cast<double>(all) / kTriesToDoubleSlack, 30.0));
        const double for_ends = kSlackForEnds + std::pow(static_cast<double>(all) / kTriesForDearEnds, 2);
        if (auto found = widen(slack, std::min(slack, for_ends), budget.duration.value_or(kNever))) return found;
      }
      if (planted_.empty()) continue;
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
    planted_.clear();
  }

  /// Lets motions take longer than the cheapest end needs, by the share `slack`, but no longer than `longest`. Makes a
  /// root of each end that costs at most the share `for_ends` more, unless a straight motion reaches it.
  std::optional<FoundPath> widen(double slack, double for_ends, double longest) {
    const std::vector<GoalSampler::End>& ends = goals_.ends();
    const MoveProblem& problem = validator_.problem;
    const double least = std::ranges::min_element(ends, {}, &GoalSampler::End::cost)->cost;
    const double spare = slack * std::max(least, kShortestBasis);
    for (std::size_t i = 0; i < ends.size(); ++i) {
      if (ends[i].cost > least + for_ends * std::max(least, kShortestBasis) ||
          std::ranges::count(planted_, i, &Planted::end) > 0)
        continue;
      const double floor = problem.least_time(start_, ends[i].q);
      if (floor >= longest) continue;
      if (planted_.empty() || !validator_.continuous_check(ends[i].q.data(), ends[i].q.data())) {
        validator_.make_room(ends[i].q);
        gave_way_ = gave_way_ || !planted_.empty();
      }
      if (validator_.is_valid(start_.data(), ends[i].q.data())) return FoundPath{{start_, ends[i].q}, i, gave_way(i)};
      trees_[1].add(ends[i].q.data(), {-1, static_cast<int>(i), length(kFirstSlide)});
      planted_.push_back({i, floor, start_});
    }
    for (Planted& one : planted_) {
      const GoalSampler::End& end = ends[one.end];
      for (Eigen::Index j = 0; j < start_.size(); ++j) {
        const double v = problem.limits.velocity[j];
        const double time =
            std::min(one.floor + std::max(least + spare - end.cost, 0.0) / std::sqrt(slowness_[j]), longest);
        const double a = problem.limits.acceleration[j];
        const double reach =
            std::max(time * a > 2 * v ? v * (time - v / a) : a * time * time / 4, std::abs(end.q[j] - start_[j]));
        one.reach[j] = reach;
        low_[j] = std::max(std::min(low_[j], (start_[j] + end.q[j] - reach) / 2), validator_.low[j]);
        high_[j] = std::min(std::max(high_[j], (start_[j] + end.q[j] + reach) / 2), validator_.high[j]);
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] bool gave_way(std::size_t end) const {
    return gave_way_ || (!planted_.empty() && end != planted_.front().end);
  }

  /// A place that a motion to one of the ends could be in, at a random share of its time.
  void sample() {
    Random& random = validator_.random;
    const Planted& one = planted_[random.below(static_cast<int>(planted_.size()))];
    const Config& end = goals_.ends()[one.end].q;
    const double gone = random.uniform();
    for (Eigen::Index j = 0; j < target_.size(); ++j) {
      const double behind = gone * one.reach[j];
      const double ahead = one.reach[j] - behind;
      target_[j] = random.uniform(std::max({start_[j] - behind, end[j] - ahead, low_[j]}),
                                  std::min({start_[j] + behind, end[j] + ahead, high_[j]}));
    }
    validator_.project(target_);
  }

  /// Where sampled checks keep being wrong, as among thin plates, every edge is checked continuously at once.
  bool may_join(const double* from, const double* to) {
    return failed_checks_ > kLazyFailures ? validator_.is_valid(from, to) : validator_.sampled_check(from, to);
  }

  /// Grows a tree towards a random configuration. Returns the last new node, or -1.
  int extend(Tree& tree) {
    sample();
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
    projector_.project(at.planes, from, next_.data(), low_, high_);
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
    const auto end = static_cast<std::size_t>(trees_[1][on_goal_side].root);
    FoundPath found{{start_}, end, gave_way(end)};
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

  struct Planted {
    std::size_t end;
    double floor;  ///< The least time to it.
    Config reach;  ///< By joint, how far it can travel in the time that a motion there may take.
  };

  MotionValidator& validator_;
  const Config& start_;
  GoalSampler& goals_;
  std::vector<double> weights_;
  std::array<Tree, 2> trees_;  ///< From the start, and from the goals.
  StepProjector projector_;
  Config target_;
  Config next_;
  Config low_;  ///< Corners of the box around all that is sampled.
  Config high_;
  std::vector<double> slowness_ = slowness_of(validator_.problem.limits.velocity);
  double diagonal_;
  double longest_;  ///< Of a step that keeps the constraints. Infinite if there are none.
  std::vector<Planted> planted_;
  bool gave_way_ = false;
  int failed_checks_ = 0;
};
}  // namespace

std::optional<FoundPath> rrt_connect(MotionValidator& validator, const Config& from, GoalSampler& ends,
                                     const SearchBudget& budget) {
  return RrtConnect(validator, from, ends).run(budget);
}
}  // namespace clearway::detail
