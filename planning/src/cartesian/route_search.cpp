// A beam search through a layered graph of IK solutions along the path. An edge tracks the path for one stage, while it
// drifts through the null space at a steady rate. Each layer keeps the few nodes that are cheapest and most unlike.
#include "planning/src/cartesian/route_search.hpp"

#include <algorithm>
#include <numbers>

#include "clearway/trajectory/internal/splice.hpp"

namespace clearway::detail {
namespace {
/// Stations are so far apart at first, in places, and a stage has so many. Closer ones miss fewer obstacles.
constexpr double kStationSpacing = 0.025;
constexpr int kStationsInStage = 8;
/// A step in which a joint would move farther is halved, so many times at most.
constexpr double kLongestJointStep = 0.3;
constexpr int kHalvings = 6;
constexpr double kOnPath = 0.3;  // The share of the tolerance that is near enough at a station.
/// At a singularity, so many guesses are tried, of up to so many radians from it.
constexpr int kNudges = 8;
constexpr double kNudge = 0.15;

constexpr int kFirstWidth = 5;
/// The most that a joint drifts in one stage, and the least by which two nodes differ, in radians.
constexpr double kLongestDrift = 0.9;
constexpr double kDistinct = 0.15;
constexpr double kExternalEase = 10;

// Costs are in seconds, as a move's are.
constexpr double kUsableSpeed = 0.6;  // The share of a joint's limit beyond which the tool may have to slow down.
constexpr double kSlowing = 10;       // For each second that is lost that way, at a set speed.
constexpr double kTravel = 0.5;  // At a set speed a slow joint loses no time, so its travel counts as a usual one's.
constexpr double kNearSingularity = 1;  // For a metre at 1 / e of the manipulability.
constexpr double kNearLimit = 0.15;     // Radians. A metre at a limit, or within the clearance, costs so much.
constexpr double kAtLimit = 3;
constexpr double kNearObstacle = 4;

/// How an edge spends the spare joints.
struct Strategy {
  Config drift;  ///< For one of place.
  Config ease;
};

struct Node {
  int parent;
  Route way;                         ///< On from the parent's last waypoint.
  std::optional<Strategy> strategy;  ///< None for the least motion.
  double cost;
  int blocked = 0;  ///< Waypoints so far.

  [[nodiscard]] const Config& q() const { return way.back().q; }
};

class RouteSearch {
 public:
  RouteSearch(Tracker& tracker, const std::string& tool, const RouteOptions& options)
      : tracker_(tracker),
        path_(tracker.path),
        problem_(tracker.validator.problem),
        tool_(tool),
        options_(options),
        has_spare_(std::ssize(tracker.joints) > path_.bound_freedoms() ||
                   path_.tolerance().orientation > 4 * ToolPath::kLineTolerance.orientation),
        width_(options.greedy ? 1 : kFirstWidth << options.round) {}

  Routes run(double place, const std::vector<GoalSampler::End>& roots) {
    std::vector<Node> layer;
    layer.reserve(roots.size());
    for (const GoalSampler::End& root : roots) layer.push_back({-1, {{place, root.q}}, {}, place > 0 ? 0 : root.cost});
    if (place > 0) {
      layer = sweep(std::move(layer), place, 0);
      for (Node& node : layer) {
        node.cost += problem_.least_time(problem_.start, node.q());
        node.strategy.reset();
        std::ranges::reverse(node.way);
      }
      if (layer.empty()) return {{}, {}, true};
    }
    layer = sweep(std::move(layer), place, path_.end());
    Routes routes{{}, layer.empty() ? explain() : DeadEnd(), had_choice_ || has_spare_};
    layer.resize(std::min<std::size_t>(layer.size(), 2 + 2 * options_.round));
    for (Node& node : layer) routes.found.push_back(std::move(node.way));
    return routes;
  }

 private:
  /// Takes a layer from one place to another. Returns those that arrive, the cheapest first, each with its whole way.
  std::vector<Node> sweep(std::vector<Node> layer, double from, double to) {
    const double spacing = kStationSpacing / (options_.round < 2 ? 1 : 2);
    const int stations = std::max(4, static_cast<int>(std::ceil(std::abs(to - from) / spacing)));
    const int stage = std::min(kStationsInStage / (options_.round % 2 == 1 && has_spare_ ? 2 : 1), (stations + 2) / 3);
    stage_length_ = std::max(std::abs(to - from) * stage / stations, kStationSpacing);
    lost_.reset();
    nodes_.clear();
    std::size_t first = keep(layer, 2 * width_);
    for (int station = 0; station < stations && first < nodes_.size(); station += stage) {
      targets_.clear();
      for (int i = station + 1; i <= std::min(station + stage, stations); ++i) {
        const double place = std::lerp(from, to, 1.0 * i / stations);
        targets_.emplace_back(place, path_.pose(place));
      }
      layer.clear();
      for (std::size_t node = first, last = nodes_.size(); node < last; ++node) expand(static_cast<int>(node), layer);
      first = keep(layer, has_spare_ ? width_ : 2 * width_);
    }
    layer.clear();
    for (; first < nodes_.size(); ++first) layer.push_back(whole(nodes_[first]));
    std::ranges::stable_sort(layer, {}, &Node::cost);
    return layer;
  }

  /// The same node with no parent.
  [[nodiscard]] Node whole(const Node& last) const {
    Route route;
    for (const Node* node = &last; node != nullptr; node = node->parent < 0 ? nullptr : &nodes_[node->parent])
      route.insert(route.end(), node->way.rbegin(), node->way.rend());
    std::ranges::reverse(route);
    return {-1, std::move(route), last.strategy, last.cost, last.blocked};
  }

  /// Moves the best of a layer to the end of `nodes_`, and returns where they begin.
  std::size_t keep(std::vector<Node>& layer, int count) {
    constexpr double kFarApart = 3;
    const std::size_t first = nodes_.size();
    if (layer.empty()) return first;
    std::ranges::stable_sort(layer, {}, [](const Node& node) { return std::pair(node.blocked, node.cost); });
    std::erase_if(layer, [least = layer.front().blocked](const Node& node) { return node.blocked > least; });
    const double least = layer.front().cost;
    const Config unit = tracker_.ease.cwiseMax(0.25).cwiseMin(1);
    std::vector<double> apart(layer.size(), kFarApart);
    for (std::size_t best = 0; count-- > 0 && apart[best] >= kDistinct;) {
      apart[best] = 0;
      const Config& q = nodes_.emplace_back(std::move(layer[best])).q();
      double most = 0;
      for (std::size_t i = 0; i < layer.size(); ++i) {
        if (apart[i] < kDistinct) continue;
        apart[i] = std::min(apart[i], (layer[i].q() - q).cwiseQuotient(unit).cwiseAbs().maxCoeff());
        const double worth = apart[i] / (1 + layer[i].cost - least);
        if (apart[i] >= kDistinct && worth > std::exchange(most, std::max(most, worth))) best = i;
      }
    }
    return first;
  }

  void expand(int parent, std::vector<Node>& layer, int rewinds = 3) {
    Random& random = tracker_.validator.random;
    tracker_.validator.deadline.check();
    const std::size_t before = layer.size();
    if (const auto joint = add_child(parent, {}, layer);
        joint && !options_.from_start && rewinds > 0 && rewind(parent, *joint))
      return expand(static_cast<int>(nodes_.size()) - 1, layer, rewinds - 1);
    if (options_.greedy) return;
    if (!has_spare_) {
      if (had_choice_ && options_.round > 0) add_child(parent, {}, layer);  // It may be nudged another way.
      return;
    }
    const bool is_hemmed_in = layer.size() == before || layer[before].blocked > nodes_[parent].blocked;
    const std::optional<Strategy> inherited = nodes_[parent].strategy;
    if (inherited) add_child(parent, inherited, layer);
    // A rail or a positioner does all that it can, and the arm all but stands still.
    Strategy external{Config::Zero(tracker_.ease.size()), tracker_.ease};
    for (std::size_t i = 0; i + 6 < tracker_.joints.size(); ++i) external.ease[tracker_.joints[i]] = kExternalEase;
    if (external.ease != (inherited ? inherited->ease : tracker_.ease) && tracker_.joints.size() > 6)
      add_child(parent, external, layer);
    for (int pair = 0; pair < (is_hemmed_in ? 2 : 1) + options_.round / 2; ++pair) {
      const Config wanted = Config::NullaryExpr(tracker_.ease.size(), [&random] { return random.uniform(-1, 1); });
      Config drift = tracker_.null_part(nodes_[parent].q(), tracker_.ease.cwiseProduct(wanted));
      drift *= random.uniform(0.15, 1) * kLongestDrift / std::max(drift.cwiseAbs().maxCoeff(), 0.05) / stage_length_;
      for (const double side : {1, -1}) add_child(parent, Strategy{side * drift, tracker_.ease}, layer);
    }
  }

  /// Adds a copy of the route to a node, with a joint a whole turn farther from the limit that it has met, if that
  /// fits.
  bool rewind(int node, Eigen::Index joint) {
    const double lower = problem_.limits.lower[joint];
    const double upper = problem_.limits.upper[joint];
    const double turn = std::copysign(2 * std::numbers::pi, lower + upper - 2 * stuck_[joint]);
    if (!is_periodic(problem_.group(), joint) || std::abs(turn) >= upper - lower) return false;
    Node copy = whole(nodes_[node]);
    Config root = copy.way.front().q;
    copy.cost -= problem_.least_time(problem_.start, root);
    root[joint] += turn;
    copy.cost += problem_.least_time(problem_.start, root);
    for (Waypoint& waypoint : copy.way) {
      waypoint.q[joint] += turn;
      if (waypoint.q[joint] < lower || waypoint.q[joint] > upper) return false;
    }
    nodes_.push_back(std::move(copy));
    return true;
  }

  /// Tracks the path to a pose, in shorter steps where it must. Appends to `way`, which is not empty.
  bool advance(Route& way, double place, const Rigid& target, const std::optional<Strategy>& strategy, int halvings) {
    const double from = way.back().place;
    const auto step_of = [&](Config& guess) {
      guess = guess.cwiseMax(problem_.limits.lower).cwiseMin(problem_.limits.upper);
      return tracker_.settle(guess, target, kOnPath, strategy ? strategy->ease : tracker_.ease) <= Tracker::kMaxShare
                 ? (guess - way.back().q).cwiseAbs().maxCoeff()
                 : 2 * kLongestJointStep;
    };
    Config q = way.back().q;
    if (strategy) q += std::abs(place - from) * strategy->drift;
    if (has_spare_ && !options_.greedy) tracker_.validator.project(q);
    double step = step_of(q);
    if (step > kLongestJointStep && halvings > 0) {
      const double middle = (from + place) / 2;
      return advance(way, middle, path_.pose(middle), strategy, halvings - 1) &&
             advance(way, place, target, strategy, halvings - 1);
    }
    for (int i = step > kLongestJointStep && !strategy ? 0 : kNudges; i < kNudges; ++i) {
      Config guess = way.back().q;
      for (const Eigen::Index j : tracker_.joints) guess[j] += tracker_.validator.random.uniform(-kNudge, kNudge);
      if (const double other = step_of(guess); other < step) std::tie(step, q) = std::pair(other, guess);
      had_choice_ = had_choice_ || step <= kLongestJointStep;
    }
    if (step <= kLongestJointStep) way.push_back({place, std::move(q)});
    return step <= kLongestJointStep;
  }

  /// Adds a node to the layer, unless it meets a dead end. Returns the joint whose limit that is, if it is one.
  std::optional<Eigen::Index> add_child(int parent, const std::optional<Strategy>& strategy, std::vector<Node>& layer) {
    Node child{parent, {nodes_[parent].way.back()}, strategy, nodes_[parent].cost, nodes_[parent].blocked};
    child.way.reserve(targets_.size() + 1);
    const bool arrived = std::ranges::all_of(targets_, [&](const auto& target) {
      return advance(child.way, target.first, target.second, strategy, strategy ? kHalvings / 2 : kHalvings);
    });
    if (!arrived && strategy) return std::nullopt;
    if (!options_.greedy) add_costs(child);
    if (arrived && (options_.may_touch || child.blocked == 0)) {
      child.way.erase(child.way.begin());
      layer.push_back(std::move(child));
      return std::nullopt;
    }
    const auto [place, q] = child.way.back();
    const bool is_limited = !arrived && (options_.may_touch || child.blocked == 0);
    if (!lost_ || place > lost_->way.back().place) lost_ = std::move(child);
    stuck_ = q;
    return is_limited ? limiting_joint(q, place) : std::nullopt;
  }

  void add_costs(Node& node) {
    const JointLimits& limits = problem_.limits;
    configs_.clear();
    for (auto to = node.way.begin() + 1; to != node.way.end(); ++to) {
      const Waypoint& from = *std::prev(to);
      const double wanted = std::abs(path_.distance(to->place) - path_.distance(from.place)) / options_.speed;
      const Config times = (to->q - from.q).cwiseAbs().cwiseQuotient(limits.velocity);
      node.cost += (wanted > 0 ? kSlowing : 1) * std::max(times.maxCoeff() / kUsableSpeed - wanted, 0.0) +
                   kTravel * (wanted > 0 ? times.cwiseProduct(tracker_.ease).norm() : times.norm());
      for (const Eigen::Index j : tracker_.joints) {
        const double room = std::min(limits.upper[j] - to->q[j], to->q[j] - limits.lower[j]);
        const double near = std::min(kNearLimit, (limits.upper[j] - limits.lower[j]) / 8);
        if (room < near) node.cost += kAtLimit * std::abs(to->place - from.place) * std::pow(1 - room / near, 2);
      }
      configs_.insert(configs_.end(), to->q.begin(), to->q.end());
    }
    const Tracker::Room room = configs_.empty() ? Tracker::Room::kClear : tracker_.room_at(configs_);
    node.cost += std::abs(node.way.back().place - node.way.front().place) *
                 ((room == Tracker::Room::kClear ? 0 : kNearObstacle) -
                  kNearSingularity * tracker_.log_manipulability(node.q()));
    for (auto to = node.way.begin() + 1; room == Tracker::Room::kBlocked && to != node.way.end(); ++to) {
      if (tracker_.room_at({to->q.data(), to->q.data() + to->q.size()}) != room) continue;
      ++node.blocked;
      if (options_.may_touch) continue;
      node.way.erase(to + 1, node.way.end());
      break;
    }
  }

  /// The joint that would pass a limit a little farther on, if the tool could otherwise go on.
  std::optional<Eigen::Index> limiting_joint(const Config& q, double place) {
    Config further = q;
    const Rigid target =
        path_.pose(place + std::clamp(targets_.back().first - place, -kStationSpacing / 8, kStationSpacing / 8));
    if (tracker_.settle(further, target, kOnPath, tracker_.ease, false) > Tracker::kMaxShare) return std::nullopt;
    Eigen::Index joint = 0;
    const double past = (further - problem_.limits.upper).cwiseMax(problem_.limits.lower - further).maxCoeff(&joint);
    return past > 0 ? std::optional(joint) : std::nullopt;
  }

  DeadEnd explain() {
    const Route route = lost_ ? whole(*lost_).way : Route{{0, problem_.start}};
    const auto& [place, q] = route.back();
    // A collision on the way there comes first.
    Path corners;
    for (const Waypoint& waypoint : route) corners.push_back(waypoint.q);
    const Trajectory so_far = through_corners(problem_.group().joint_names(), corners);
    if (auto failure = options_.greedy || (lost_ && lost_->blocked > 0)
                           ? tracker_.validator.try_proof(so_far, MotionKind::kPath, MotionEnd::kOpen)
                           : std::nullopt) {
      const double time = failure->time.value_or(0);
      const auto corner = static_cast<std::size_t>(time);
      return {std::lerp(route[corner].place, route[std::min(corner + 1, route.size() - 1)].place,
                        share_between_corners(time)),
              *failure, so_far.sample(time).positions};
    }
    if (const auto joint = limiting_joint(q, place)) {
      const bool is_upper = problem_.limits.upper[*joint] - q[*joint] < q[*joint] - problem_.limits.lower[*joint];
      const double limit = (is_upper ? problem_.limits.upper : problem_.limits.lower)[*joint];
      const double value = limit + (is_upper ? 1e-9 : -1e-9);
      return {
          place,
          {FailureKind::kPositionLimit, {problem_.group().joint_names()[*joint]}, {{"value", value}, {"limit", limit}}},
          q};
    }
    Failure singular{FailureKind::kSingularity, {tool_}};
    if (std::ssize(tracker_.joints) < path_.bound_freedoms())
      singular.amounts["joints"] = static_cast<double>(tracker_.joints.size());
    return {place, singular, q};
  }

  Tracker& tracker_;
  const ToolPath& path_;
  const MoveProblem& problem_;
  const std::string& tool_;
  const RouteOptions& options_;
  bool has_spare_;
  int width_;
  double stage_length_ = 0;
  std::vector<std::pair<double, Rigid>> targets_;  ///< The places and poses of this stage's stations.
  std::vector<Node> nodes_;                        ///< Layer after layer.
  std::optional<Node> lost_;                       ///< The one that came farthest before a dead end.
  Config stuck_;                                   ///< Where the latest dead end was.
  std::vector<double> configs_;
  bool had_choice_ = false;
};
}  // namespace

Routes find_routes(Tracker& tracker, const std::string& tool, double place, const std::vector<GoalSampler::End>& roots,
                   const RouteOptions& options) {
  return RouteSearch(tracker, tool, options).run(place, roots);
}
}  // namespace clearway::detail
