#include "control/src/horizon.hpp"

#include <algorithm>
#include <limits>

#include "clearway/kinematics/internal/turns.hpp"

namespace clearway::detail {
namespace {
constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// Checks that a second pays for, and that one tick may. More finds a manoeuvre sooner, and makes ticks longer.
constexpr double kChecksPerSecond = 8000;
constexpr double kMaxChecks = 160;
/// Seconds between reviews of the direct way and the best manoeuvre.
constexpr double kReviewPeriod = 0.01;
/// Steps towards a pose, the metres of error that each removes, and the error that counts as none.
constexpr std::size_t kMaxDescents = 48;
constexpr double kDescent = 0.06;
constexpr double kThere = 1e-3;
/// Metres that a target may move between reviews, and in a search, before it counts as another.
constexpr double kJump = 0.05;
/// Variations that are tried for a way round to one target, and how many a failed one counts for. The planner is left.
constexpr int kMaxTries = 6000;
constexpr int kTriesOfFailure = 600;
/// Seconds of refusals at which a manoeuvre has failed, and for which the guide then slides the arm clear.
constexpr double kPatience = 0.04;
constexpr double kRespite = 0.15;
/// Seconds that it is worth waiting for a moving body, before a way round it is sought.
constexpr double kWorthWaiting = 1;
/// Seconds of cost: for not arriving, for a metre that the joints move in all, and the least gain that is worth a
/// change.
constexpr double kNotArriving = 1000;
constexpr double kPerMetre = 0.1;
constexpr double kLeastGain = 0.01;
}  // namespace

Horizon::Horizon(const ServoOptions& options, const Guide& guide)
    : guide_(guide),
      has_detours_(options.detours != Detours::kOff),
      random_(options.seed),
      rollout_(guide.leverage()),
      forecaster_(guide.goal().size()),
      reviewed_{.q = guide.goal()},
      best_{guide.goal(), guide.goal()},
      sought_(reviewed_),
      trial_(best_),
      direct_(kMaxDescents, guide.goal()),
      step_(guide.goal()),
      jacobian_(6, step_.size()),
      solver_(step_.size(), 0) {
  give_up();
}

void Horizon::give_up() {
  manoeuvre_ = Manoeuvre::kDirect;
  stage_ = Stage::kDirect;
  leg_ = 0;
  best_cost_ = kInfinity;
  refused_for_ = 0;
}

void Horizon::fail() {
  if (manoeuvre_ == Manoeuvre::kRound) tries_ += kTriesOfFailure;
  give_up();
}

void Horizon::note_refusal(double seconds) {
  refused_for_ += seconds;
  if (refused_for_ <= kPatience) return;
  respite_ = manoeuvre_ == Manoeuvre::kRound ? kRespite : 0;
  fail();
}

void Horizon::note_new_world() {
  mover_ = {};
  stage_ = Stage::kDirect;
  // So that a step can name the body at once.
  if (manoeuvre_ == Manoeuvre::kYield) credit_ = std::max(credit_, 0.0);
}

double Horizon::descend(const Moment& now, Config& q) {
  constexpr double kMaxStride = 4 * kDescent;
  const Place& place = now.aim.place();
  Twist pull = offset_between(now.cell.tools[place.tool].chain.pose(q.data(), jacobian_), place.X_WT);
  const double error = pull.norm();
  pull *= kDescent / std::max(error, kDescent);
  jacobian_.bottomRows<3>() *= kTurnLever;
  solver_.set_metric(jacobian_, Guide::damping(error));
  for (Eigen::Index j = 0; j < q.size(); ++j) step_[j] = jacobian_.col(j).dot(pull);
  solver_.solve(step_.data());
  q += kMaxStride / std::max(step_.cwiseAbs().dot(rollout_.leverage()), kMaxStride) * step_;
  guide_.keep_within_limits(q);
  credit_ -= 0.5;
  return error;
}

std::span<const Config> Horizon::direct_way(const Moment& now) {
  std::size_t count = 1;
  if (now.corner != nullptr || now.aim.place().tool < 0) {
    direct_[0] = now.corner != nullptr ? *now.corner : now.aim.place().q;
    guide_.keep_within_limits(direct_[0]);
    best_[1] = direct_[0];
    has_end_ = true;
    return std::span(direct_).first(count);
  }
  direct_[0] = rollout_.start();
  double error = descend(now, direct_[0]);
  for (double before = kInfinity; error > kThere && error < 0.99 * before && count < kMaxDescents; ++count) {
    direct_[count] = direct_[count - 1];
    before = std::exchange(error, descend(now, direct_[count]));
  }
  // An arm with joints to spare has many ends. A way round keeps to its own.
  if (manoeuvre_ == Manoeuvre::kRound) {
    has_end_ = descend(now, best_[1]) < kJump;
  } else {
    best_[1] = direct_[count - 1];
    has_end_ = error <= kThere;
  }
  return std::span(direct_).first(count);
}

void Horizon::review_direct(const Moment& now) {
  Cell& cell = now.cell;
  const Shield& shield = now.shield;
  const bool is_direct = manoeuvre_ == Manoeuvre::kDirect;
  reviewed_at_ = shield.tick();
  reviewed_ = now.aim.target();
  if (reviewed_.distance(sought_) > kJump) {
    sought_ = reviewed_;
    tries_ = 0;
  }
  mover_ = forecaster_.threat(cell, shield, rollout_.start().data(), 0);
  is_exposed_ = static_cast<bool>(mover_);
  const bool goes_round = has_detours_ && !now.aim.is_twist() && now.corner == nullptr;
  may_yield_ = may_go_round_ = false;
  direct_cost_ = 0;
  if (!goes_round && !has_movers(*cell.prepared)) return;

  rollout_.run(direct_way(now));
  // Unless there may be a way round, what stands still is left to the guide, which slides along it.
  const Forecast forecast = forecaster_(
      cell, shield, rollout_, {.still = goes_round || is_exposed_, .room = !is_direct, .exposed = is_exposed_});
  const bool leaves_late = is_exposed_ && (forecast.is_hit || (!is_direct && !forecast.ends_roomy));
  direct_cost_ = forecast.is_blocked || leaves_late
                     ? kInfinity
                     : rollout_.duration() + forecast.penalty +
                           kPerMetre * (best_[1] - rollout_.start()).cwiseAbs().dot(rollout_.leverage());
  if (direct_cost_ < kInfinity && is_direct) return;

  bool lasts = !forecast.mover;
  may_yield_ = is_exposed_;
  if (forecast.mover) {
    const double* q = rollout_.position(forecast.blocked_sample);
    const double time = rollout_.time(forecast.blocked_sample);
    mover_ = forecast.mover;
    may_yield_ = is_exposed_ || !forecaster_.threat(cell, shield, q, std::max(cell.proved_until - shield.time(), time));
    lasts = !may_yield_ || forecaster_.threat(cell, shield, q, time + kWorthWaiting);
  }
  trial_[0] = Config::Map(rollout_.position(forecast.last_roomy), step_.size());
  // Within some 10 cm, sliding does as well, and keeps nearer to a stream of targets.
  const bool is_far = rollout_.samples() > 6;
  // A way round that is much longer than the direct one is the planner's to find.
  longest_round_ = 2.5 * rollout_.duration() + 1;
  may_go_round_ = goes_round && has_end_ && ((lasts && is_far) || manoeuvre_ == Manoeuvre::kRound) &&
                  tries_ < kMaxTries && respite_ == 0 && forecaster_.is_free(cell, shield, best_[1]);
}

void Horizon::review_best(const Moment& now) {
  const bool is_round = manoeuvre_ == Manoeuvre::kRound;
  if (direct_cost_ < kInfinity && !is_round) {
    may_yield_ = may_go_round_ = false;
    give_up();
  } else if (manoeuvre_ != Manoeuvre::kDirect && !(is_round ? may_go_round_ : may_yield_)) {
    give_up();
  } else if (manoeuvre_ != Manoeuvre::kDirect) {
    best_cost_ = cost_of(now, manoeuvre_, std::span(best_).subspan(leg_, is_round ? 2 - leg_ : 1), kInfinity);
    if (direct_cost_ < kInfinity && direct_cost_ <= best_cost_ + kLeastGain) {
      may_yield_ = may_go_round_ = false;
      give_up();
    } else if (best_cost_ == kInfinity) {
      fail();
    }
  }
}

void Horizon::try_stops(const Moment& now) {
  if (!may_yield_) return;
  consider(now, Manoeuvre::kYield);  // As far along the direct way as there is room.
  if (manoeuvre_ != Manoeuvre::kDirect) return;
  for (Eigen::Index j = 0; j < step_.size(); ++j) trial_[0][j] = now.shield.rest_position(j);
  consider(now, Manoeuvre::kYield);
}

void Horizon::try_variation(const Moment& now) {
  // Metres by which a joint may move a waypoint, at the least and the most. The sizes between are equally likely.
  constexpr double kLeastSize = 0.03;
  constexpr double kMaxSize = 1.2;
  const bool steps_aside = is_exposed_ && (!may_go_round_ || random_.below(2) == 0);
  const Manoeuvre manoeuvre = steps_aside ? Manoeuvre::kYield : Manoeuvre::kRound;
  Config& waypoint = trial_[0];
  waypoint = rollout_.start();
  if (!steps_aside) waypoint += random_.uniform() * (best_[1] - waypoint);
  double size = kLeastSize * std::pow(kMaxSize / kLeastSize, std::sqrt(random_.uniform()));
  if (manoeuvre == manoeuvre_ && leg_ == 0 && random_.below(4) != 0) {
    // Near the best so far, with some joints drawn towards the direct way.
    const double pull = random_.uniform(0, 0.5);
    for (Eigen::Index j = 0; j < waypoint.size(); ++j)
      waypoint[j] = best_[0][j] + (random_.below(2) == 0 ? pull * (waypoint[j] - best_[0][j]) : 0);
    size *= 0.15;
  }
  for (Eigen::Index j = 0; j < waypoint.size(); ++j) {
    const double lever = std::max(rollout_.leverage()[j], 0.5);  // A wrist need not spin round.
    if (random_.below(3) != 0) waypoint[j] += random_.uniform(-size, size) / lever;
  }
  restore_tilts(now, waypoint);
  guide_.keep_within_limits(waypoint);
  tries_ += steps_aside ? 0 : 1;
  consider(now, manoeuvre);
}

void Horizon::restore_tilts(const Moment& now, Config& q) {
  constexpr int kRounds = 3;
  for (std::size_t i = 0; i < kRounds * guide_.tilts().size(); ++i) {
    const std::size_t index = i % guide_.tilts().size();
    const TiltConstraint& tilt = guide_.tilts()[index];
    const Rigid X_WT = now.cell.tools[now.cell.tilt_tools[index]].chain.pose(q.data(), jacobian_);
    const Eigen::Vector3d turn = turn_between(X_WT.rotate(to_vec3(tilt.axis)), to_vec3(tilt.along));
    const double excess = turn.norm() - tilt.max_angle / 2;
    if (excess <= 0) return;
    for (Eigen::Index j = 0; j < q.size(); ++j) step_[j] = jacobian_.col(j).tail<3>().dot(turn.normalized());
    q += excess / (step_.squaredNorm() + 1e-3) * step_;
  }
}

bool Horizon::keeps_tilts(const Moment& now) const {
  for (std::size_t i = 0; i < guide_.tilts().size(); ++i) {
    const TiltConstraint& tilt = guide_.tilts()[i];
    const ToolChain& chain = now.cell.tools[now.cell.tilt_tools[i]].chain;
    const double least = std::cos(tilt.max_angle);
    for (int k = 1; k < rollout_.samples(); k += 2) {
      if (dot(chain.pose(rollout_.position(k)).rotate(to_vec3(tilt.axis)), to_vec3(tilt.along)) < least) return false;
    }
  }
  return true;
}

double Horizon::cost_of(const Moment& now, Manoeuvre manoeuvre, std::span<const Config> waypoints, double most) {
  const Config& start = rollout_.start();
  const Config& first = waypoints.front();
  const Config& end = best_[1];
  const bool yields = manoeuvre == Manoeuvre::kYield;
  const double to_first = (first - start).cwiseAbs().dot(rollout_.leverage());
  const double to_end = (end - first).cwiseAbs().dot(rollout_.leverage());
  // An arm that waits loses nothing by the way to its place, but only by what is left after it.
  const double rest = yields ? kNotArriving + rollout_.seconds_between(first, end) + kPerMetre * (to_end + to_first / 2)
                             : kPerMetre * (to_first + to_end);
  const double least = yields ? 0 : rollout_.seconds_between(start, first) + rollout_.seconds_between(first, end);
  credit_ -= 0.1;
  if (rest + least >= most) return kInfinity;
  // A place in a moving body's way is the commonest fault, and the cheapest to find.
  const double soonest = rollout_.seconds_between(start, first) + 2 * rollout_.braking_time();
  if (yields && forecaster_.threat(now.cell, now.shield, first.data(), soonest)) return kInfinity;
  rollout_.run(waypoints);
  credit_ -= 1 + 2 * static_cast<double>(guide_.tilts().size());
  const double cost = rest + (yields ? 0 : rollout_.duration());
  if (!rollout_.arrives() || cost >= most || !keeps_tilts(now)) return kInfinity;
  if (most < kInfinity && !forecaster_.may_be_free(now.cell, now.shield, rollout_)) return kInfinity;
  const Forecast forecast = forecaster_(now.cell, now.shield, rollout_, {.exposed = is_exposed_});
  return forecast.is_blocked || (forecast.is_hit && !yields) ? kInfinity : cost + forecast.penalty;
}

void Horizon::consider(const Moment& now, Manoeuvre manoeuvre) {
  const bool is_round = manoeuvre == Manoeuvre::kRound;
  const double most = std::min(best_cost_ - kLeastGain, is_round ? longest_round_ : 2 * kNotArriving);
  trial_[1] = best_[1];
  const double cost = cost_of(now, manoeuvre, std::span(trial_).first(is_round ? 2 : 1), most);
  if (cost >= best_cost_ - kLeastGain) return;
  manoeuvre_ = manoeuvre;
  best_[0] = trial_[0];
  best_cost_ = cost;
  leg_ = 0;
}

void Horizon::advance(Cell& cell, const Aim& aim, const Shield& shield, std::span<const Rates> rates,
                      const Config* corner) {
  const Moment now{cell, aim, shield, corner};
  const double h = shield.period();
  const double pay = std::min(kChecksPerSecond * h, kMaxChecks);
  credit_ = std::min(credit_ + pay, pay);
  respite_ = std::max(respite_ - h, 0.0);
  rollout_.start_from(shield.states(), rates);
  if (aim.target().distance(reviewed_) > kJump) {
    if (manoeuvre_ == Manoeuvre::kRound) give_up();
    stage_ = Stage::kDirect;
  }
  if (stage_ == Stage::kSearch && static_cast<double>(shield.tick() - reviewed_at_) * h >= kReviewPeriod)
    stage_ = Stage::kDirect;
  if (manoeuvre_ == Manoeuvre::kRound) best_cost_ -= h;  // So that it can be compared with a rollout from now.
  while (credit_ > 0) {
    if (stage_ == Stage::kDirect) {
      review_direct(now);
      if (manoeuvre_ == Manoeuvre::kYield && !may_yield_) give_up();
      stage_ = Stage::kBest;
    } else if (stage_ == Stage::kBest) {
      review_best(now);
      stage_ = Stage::kStops;
    } else if (stage_ == Stage::kStops) {
      try_stops(now);
      stage_ = Stage::kSearch;
    } else if ((may_yield_ && is_exposed_) || (may_go_round_ && (manoeuvre_ != Manoeuvre::kRound || leg_ == 0))) {
      try_variation(now);
    } else {
      break;
    }
    credit_ -= forecaster_.take_checks();
  }
  if (manoeuvre_ == Manoeuvre::kRound && rollout_.turns_at(best_[leg_]) && ++leg_ == best_.size()) give_up();
}
}  // namespace clearway::detail
