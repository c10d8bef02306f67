#include "control/src/navigator.hpp"

#include <algorithm>

#include "clearway/kinematics/internal/turns.hpp"
#include "clearway/planning/internal/bounded_path.hpp"

namespace clearway::detail {
namespace {
/// A goal that moves fewer radians than this in a window of so many seconds has stalled.
constexpr double kStallTravel = 0.002;
constexpr double kWindow = 0.1;
/// Radians in a window under which sliding to a far target that stands still is not worth it.
constexpr double kCreepTravel = 0.06;
/// Metres of error that are worth a detour, and that a target may move before it counts as another.
constexpr double kWorthDetour = 1e-4;
constexpr double kSameTarget = 0.02;
constexpr int kMaxTries = 3;
/// The tick makes no system call, so the planner's thread looks for work this often.
constexpr std::chrono::milliseconds kPoll(2);

World without_moving_bodies(World world) {
  for (const Obstacle& body : std::vector(world.obstacles())) {
    if (body.changes() && std::ranges::count(world.obstacles(), body.name, &Obstacle::name) > 0)
      world.remove(body.name);
  }
  return world;
}
}  // namespace

Navigator::Navigator(CollisionModel model, const ServoOptions& options, CellExchange& cells, const Shield& shield)
    : model_(std::move(model)),
      options_{.constraints = options.constraints, .clearance = std::max(options.clearance, PlanOptions().clearance)},
      mode_(options.detours),
      cells_(cells),
      target_{.q = Config::Zero(std::ssize(shield.states()))},
      watched_(target_.q),
      watched_target_(target_),
      here_(target_.q),
      start_(target_.q),
      end_(target_),
      seed_(options.seed) {
  line_.set_line(here_.data(), here_.data(), static_cast<int>(here_.size()));
  if (mode_ == Detours::kInStep) return;
  planner_ = std::jthread([this](const std::stop_token& cancel) {
    while (!cancel.stop_requested()) {
      if (mail_ == Mail::kAsked) answer(cancel);
      try {
        cells_.renew();
      } catch (const std::exception&) {
        // Memory ran out. The arm stands, and its steps go on saying that it is unsafe.
      }
      std::this_thread::sleep_for(kPoll);
    }
  });
}

void Navigator::answer(const std::stop_token& cancel) {
  options_.cancel = cancel;
  options_.seed = seed_++;
  route_.clear();
  try {
    const World world = without_moving_bodies(*cells_.latest_world());
    const std::vector<Link>& links = model_.group().robot().links();
    const auto tool = static_cast<std::size_t>(end_.tool);
    Goal goal = JointGoal{end_.q};
    if (end_.tool >= 0)
      goal = PoseGoal{tool < links.size() ? links[tool].name : world.attached().at(tool - links.size()).name,
                      to_pose(end_.X_WT)};
    route_ = bounded_path(model_, world, start_, goal, options_);
    // The planner may end a whole turn from a joint's target, which here is another place.
    if (end_.tool < 0 && !route_.empty() && (route_.back() - end_.q).norm() > 1) route_.clear();
  } catch (const std::exception&) {
    route_.clear();  // A target that the planner refuses, such as one that is too far to check, has no route.
  }
  mail_ = Mail::kIdle;
}

void Navigator::ask(const Shield& shield) {
  for (Eigen::Index j = 0; j < start_.size(); ++j) start_[j] = shield.rest_position(j);
  end_ = target_;
  asked_ = true;
  mail_ = Mail::kAsked;
  if (mode_ == Detours::kInStep) answer({});
}

void Navigator::give_up() {
  phase_ = Phase::kSliding;
  stalled_ = false;
}

void Navigator::start_afresh() {
  give_up();
  hindered_ = false;
  tries_ = 0;
}

void Navigator::watch(const Aim& aim, const Shield& shield, const Guide& guide, const Guide::Progress& progress) {
  const double travel = (guide.goal() - watched_).cwiseAbs().maxCoeff();
  const bool is_short = progress.error > kWorthDetour;
  stalled_ = stalled_ && is_short && travel < kStallTravel;
  hindered_ = is_short && (hindered_ || progress.hindrance);
  if (hindered_ && static_cast<double>(shield.tick() - watched_since_) * shield.period() < kWindow) return;
  const bool is_steady = hindered_ && aim.target().distance(watched_target_) < kWorthDetour;
  const bool creeps =
      is_steady && (travel < std::min(kCreepTravel, progress.error / 2) || progress.error >= watched_error_);
  stalled_ = hindered_ && travel < kStallTravel;
  hindered_ = hindered_ && progress.hindrance;
  watched_ = guide.goal();
  watched_target_ = aim.target();
  watched_error_ = progress.error;
  watched_since_ = shield.tick();
  if (!(stalled_ || creeps) || mode_ == Detours::kOff || aim.is_twist()) return;
  if (aim.target().distance(target_) > kSameTarget) tries_ = 0;
  if (tries_ >= kMaxTries) return;
  target_ = aim.target();
  phase_ = Phase::kWaiting;
  asked_ = false;
}

bool Navigator::lead(Cell& cell, const Aim& aim, const Shield& shield, Guide& guide) {
  if (phase_ == Phase::kSliding) return false;
  if (aim.is_twist() || aim.target().distance(target_) > (phase_ == Phase::kArrived ? kWorthDetour : kSameTarget)) {
    if (phase_ != Phase::kArrived) tries_ = 0;
    give_up();
  } else if (phase_ == Phase::kWaiting) {
    const bool is_idle = mail_ == Mail::kIdle;
    if (is_idle && !asked_) {
      ask(shield);
    } else if (is_idle) {
      phase_ = route_.empty() ? Phase::kSliding : Phase::kOnRoute;
      tries_ = route_.empty() ? kMaxTries : tries_ + 1;
      corner_ = 0;
      refused_for_ = 0;
    }
  }
  if (phase_ == Phase::kSliding || phase_ == Phase::kWaiting) guide.fall_back(shield);
  if (phase_ == Phase::kOnRoute) follow_route(cell, shield, guide);
  watched_since_ = phase_ == Phase::kSliding ? watched_since_ : shield.tick();
  return phase_ != Phase::kSliding;
}

void Navigator::follow_route(Cell& cell, const Shield& shield, Guide& guide) {
  constexpr double kAtCorner = 1e-5;
  constexpr double kBrakingForCorner = 0.02;
  constexpr int kRunsForSight = 100;  // A line that needs more of GJK is too tight to round a corner for.
  constexpr double kPatience = 0.7;   // Seconds of refusals.
  double left = 0;
  double left_at_rest = 0;
  for (Eigen::Index j = 0; j < here_.size(); ++j) {
    here_[j] = shield.states()[j].position;
    left = std::max(left, std::abs(route_[corner_][j] - here_[j]));
    left_at_rest = std::max(left_at_rest, std::abs(route_[corner_][j] - shield.rest_position(j)));
  }
  const bool is_last = corner_ + 1 == route_.size();
  bool turns = std::max(left, left_at_rest) < kAtCorner;
  // A first try rounds each corner once the next is in sight. Later ones keep to the planner's lines.
  if (!turns && !is_last && tries_ == 1 && left_at_rest < kBrakingForCorner) {
    line_.set_line(here_.data(), route_[corner_ + 1].data(), static_cast<int>(here_.size()));
    int runs = kRunsForSight;
    turns = !bounded_check(cell.query(cell.padded_table, shield.time()), line_, runs);
  }
  if (turns && is_last) {
    phase_ = Phase::kArrived;
    tries_ = kMaxTries;
  } else if (turns) {
    ++corner_;
    refused_for_ = 0;
  } else if (refused_for_ > kPatience) {
    give_up();
    guide.fall_back(shield);
    return;
  }
  guide.set_goal(route_[corner_]);
}
}  // namespace clearway::detail
