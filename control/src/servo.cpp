// One tick: aim, look ahead, lead the goal, track it, and let the shield decide.
#include "clearway/control/servo.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/planning/internal/given_state.hpp"
#include "control/src/horizon.hpp"
#include "control/src/navigator.hpp"
#include "control/src/tracker.hpp"

namespace clearway {
namespace {
using detail::Cell;
using detail::Hindrance;
using Manoeuvre = detail::Horizon::Manoeuvre;
using detail::number;

const ServoOptions& valid(const JointGroup& group, const ServoOptions& options) {
  if (group.size() == 0) throw InputError("the group has no movable joint, so there is nothing to servo");
  if (!(options.rate >= 1 && options.rate <= 1e4))
    throw InputError("the rate is " + number(options.rate) + ", but must be from 1 to 10000 Hz");
  if (!(options.timeout >= 0))
    throw InputError("the timeout is " + number(options.timeout) + ", but must be 0 or more seconds");
  if (!(options.clearance >= 0) || !std::isfinite(options.clearance))
    throw InputError("the clearance is " + number(options.clearance) + ", but must be 0 or more metres");
  return options;
}

TrajectoryPoint start_of(const JointGroup& group, ConfigView start, const ServoOptions& options) {
  TrajectoryPoint state = detail::start_state(group, start, options.start_velocity, options.start_acceleration);
  detail::require_checkable(Config(start.cwiseAbs().array() + 1), group, "the start");
  return state;
}
}  // namespace

class Servo::Loop {
 public:
  Loop(const CollisionModel& model, const World& world, ConfigView start, const ServoOptions& given)
      : model_(model),
        options_(valid(model.group(), given)),
        last_{start_of(model.group(), start, given)},
        shield_(model.group(), last_.point, std::llround(1e9 / given.rate)),
        aim_(last_.point.positions, options_, shield_.period()),
        cells_(model_, options_, world, last_.point),
        guide_(model.group(), options_, shield_, cells_.current()),
        horizon_(options_, guide_),
        navigator_(model, options_, cells_, shield_),
        goals_(shield_.states().size()),
        rates_(shield_.rates()),
        accelerations_(goals_.size()),
        heading_(last_.point.positions) {
    shield_.adopt(cells_.current());
    may_renew_ = !shield_.can_move();
    guide_.fall_back(shield_);
    publish({ServoStatus::kStopped, {ServoCause::kNoTarget}});
  }

  void set_world(const World& world) { cells_.offer(world); }

  void step(const ServoTarget& target) {
    const bool is_new = cells_.take();
    Cell& cell = cells_.current();
    if (is_new) {
      aim_.adopt(cell);
      navigator_.note_new_world();
      horizon_.note_new_world();
      may_renew_ = true;
    }
    const bool has_lapsed = cell.grows && shield_.time() + period() >= cell.proved_until;
    if (is_new || has_lapsed) {
      shield_.adopt(cell);
    } else if (shield_.danger()) {
      shield_.review(cell);
    } else {
      shield_.restore_margins(cell);
    }
    aim_.update(cell, target, guide_.goal());
    const Report report = steer(cell);
    shield_.advance();
    publish(report);
    // The arm may have braked into a margin. A cell that is made for where it now stands lets it out.
    if (may_renew_ && !shield_.can_move() && last_.at_rest && last_.point.positions != cell.eased_at) {
      may_renew_ = false;
      cells_.ask_to_renew();
      if (options_.detours == Detours::kInStep) cells_.renew();
    }
  }

  [[nodiscard]] const JointGroup& group() const { return model_.group(); }
  [[nodiscard]] double period() const { return shield_.period(); }
  [[nodiscard]] const ServoStep& last() const { return last_; }

 private:
  struct Report {
    ServoStatus status;
    Hindrance hindrance;
  };

  /// Offers the shield a step, if there is anywhere to go.
  Report steer(Cell& cell) {
    if (aim_.lack() != ServoCause::kNone || !shield_.can_move()) {
      navigator_.give_up();
      horizon_.give_up();
      guide_.fall_back(shield_);
      if (aim_.lack() == ServoCause::kNone) aim_.forgive(cell, guide_.goal());
      return {ServoStatus::kStopped, {aim_.lack()}};
    }
    const bool is_led = navigator_.lead(cell, aim_, shield_, guide_);
    const bool is_on_route = is_led && !navigator_.is_waiting();
    horizon_.advance(cell, aim_, shield_, rates_, is_on_route ? &guide_.goal() : nullptr);
    if (horizon_.manoeuvre() != Manoeuvre::kDirect) return manoeuvre(cell);
    if (is_led) {
      if (navigator_.is_waiting()) return {ServoStatus::kStopped, {ServoCause::kDetour}};
      if (navigator_.is_held_up()) shield_.allow_tight();
      if (const Hindrance refusal = pursue(cell).refusal) {
        // An arm that cannot even set off will fare no better for waiting.
        constexpr double kStuck = 5;
        navigator_.note_refusal((last_.at_rest && refusal.cause == ServoCause::kCollision ? kStuck : 1) * period());
        return {ServoStatus::kSlowed, refusal};
      }
      return navigator_.has_arrived() ? Report{ServoStatus::kFollowing, {}}
                                      : Report{ServoStatus::kTurned, {ServoCause::kDetour}};
    }
    detail::Guide::Progress progress = guide_.advance(cell, aim_, shield_);
    const auto [refusal, brake] = pursue(cell);
    if (refusal.cause == ServoCause::kCollision || refusal.cause == ServoCause::kTilt ||
        (refusal && effort_ == kLeastEffort)) {
      guide_.shorten_leash();
      guide_.fall_back(shield_);
      progress.hindrance = refusal;
      progress.error = std::max(progress.error, 1e-3);
    }
    aim_.forgive(cell, guide_.goal());
    navigator_.watch(aim_, shield_, guide_, progress);
    const bool is_blocked = navigator_.is_stalled() || (progress.error < 1e-9 && last_.at_rest);
    if (progress.hindrance && is_blocked) return {ServoStatus::kStopped, progress.hindrance};
    if (refusal) return {ServoStatus::kSlowed, refusal};
    if (progress.hindrance.cause == ServoCause::kSingularity) return {ServoStatus::kSlowed, progress.hindrance};
    if (progress.hindrance) return {ServoStatus::kTurned, progress.hindrance};
    return {brake ? ServoStatus::kSlowed : ServoStatus::kFollowing, brake};
  }

  /// Offers the shield the first step of the horizon's manoeuvre.
  Report manoeuvre(Cell& cell) {
    const bool goes_round = horizon_.manoeuvre() == Manoeuvre::kRound;
    const bool leaves_its_way = goes_round || horizon_.is_exposed();
    if (leaves_its_way) navigator_.start_afresh();
    guide_.set_goal(horizon_.goal());
    const Hindrance refusal = pursue(cell).refusal;
    guide_.fall_back(shield_);
    aim_.forgive(cell, guide_.goal());
    if (refusal) {
      // A torque limit only lowers the effort, until none is left.
      if (refusal.cause != ServoCause::kTorqueLimit || effort_ == kLeastEffort) horizon_.note_refusal(period());
      return {ServoStatus::kSlowed, refusal};
    }
    if (goes_round) return {ServoStatus::kTurned, {ServoCause::kDetour}};
    const ServoStatus waiting = last_.at_rest ? ServoStatus::kStopped : ServoStatus::kSlowed;
    return {leaves_its_way ? ServoStatus::kTurned : waiting, horizon_.mover()};
  }

  struct Pursuit {
    Hindrance refusal{};
    Hindrance brake{};  ///< The limit that kept the proposal from being quicker.
  };

  /// Proposes one tick towards the guide's goal.
  Pursuit pursue(Cell& cell) {
    constexpr double kRecovery = 1;  // How quickly the effort grows again, in e-folds a second.
    const double h = shield_.period();
    const std::vector<detail::JointState>& states = shield_.states();
    bool is_settled = guide_.velocity().isZero(0);
    for (std::size_t j = 0; j < goals_.size(); ++j) {
      goals_[j] = {guide_.goal()[j], guide_.velocity()[j]};
      is_settled = is_settled && std::abs(goals_[j].position - shield_.rest_position(j)) < 1e-11 &&
                   std::abs(goals_[j].position - states[j].position) < 1e-9;
      const detail::Rates& most = shield_.rates()[j];
      rates_[j] = {most.velocity * std::sqrt(effort_), most.acceleration * effort_, most.jerk};
    }
    if (is_settled) return {};
    Pursuit pursuit{.brake = keep_link_speeds(cell)};
    const int leader = detail::track(states, goals_, rates_, h, accelerations_);
    pursuit.refusal = shield_.propose(cell, accelerations_, rates_);
    const bool too_hard = pursuit.refusal.cause == ServoCause::kTorqueLimit;
    effort_ = std::clamp(effort_ * (too_hard ? 0.9 : 1 + kRecovery * h), kLeastEffort, 1.0);
    // A stream that it follows is no farther ahead than the time to build up an acceleration makes it.
    const detail::Rates& most = shield_.rates()[leader];
    const double behind = std::abs(goals_[leader].position - states[leader].position);
    if (!pursuit.brake && behind > 0.25 * most.velocity * (most.acceleration / most.jerk + 4 * h)) {
      pursuit.brake = effort_ < 1 ? Hindrance{ServoCause::kTorqueLimit}
                                  : Hindrance{ServoCause::kRateLimit, {model_.group().joint_names()[leader]}};
    }
    return pursuit;
  }

  /// Lowers the joints' speeds so that, on the way to the goal, links keep a little under their speed limits.
  Hindrance keep_link_speeds(const Cell& cell) {
    constexpr double kShareOfLimit = 0.95;  // More is refused more often, and takes longer to prove.
    Hindrance hindrance;
    for (std::size_t i = 0; i < cell.speed_tools.size(); ++i) {
      const SpeedLimit& limit = options_.speed_limits[i];
      double seconds = 1e-100;  // In which the joints would cover the heading at full speed.
      for (std::size_t j = 0; j < goals_.size(); ++j) {
        heading_[j] = goals_[j].position - shield_.states()[j].position + goals_[j].velocity;
        seconds = std::max(seconds, std::abs(heading_[j]) / rates_[j].velocity);
      }
      const detail::ToolChain& chain = cell.tools[cell.speed_tools[i]].chain;
      const double* q = last_.point.positions.data();
      const double most = kShareOfLimit * limit.speed;
      const double share = most / std::max(norm(chain.velocity(q, heading_.data())) / seconds, most);
      for (detail::Rates& rates : rates_) rates.velocity *= share;
      if (norm(chain.velocity(q, last_.point.velocities.data())) > kShareOfLimit * most)
        hindrance = {ServoCause::kLinkSpeed, {limit.link}};
    }
    for (std::size_t j = 0; j < goals_.size(); ++j)
      goals_[j].velocity = std::clamp(goals_[j].velocity, -rates_[j].velocity, rates_[j].velocity);
    return hindrance;
  }

  void publish(Report report) {
    if (shield_.danger()) report = {ServoStatus::kUnsafe, shield_.danger()};
    last_.status = report.status;
    last_.cause = report.hindrance.cause;
    last_.names = report.hindrance.names;
    last_.at_rest = true;
    for (std::size_t j = 0; j < goals_.size(); ++j) {
      const detail::JointState& state = shield_.states()[j];
      last_.point.positions[j] = state.position;
      last_.point.velocities[j] = state.velocity;
      last_.point.accelerations[j] = state.acceleration;
      last_.at_rest = last_.at_rest && state.velocity == 0 && state.acceleration == 0;
    }
    last_.is_proved = shield_.can_move();
    last_.inside_margin = cells_.current().is_eased;
    last_.point.time = shield_.time();
    cells_.note_set_point(last_.point);
  }

  static constexpr double kLeastEffort = 0.01;

  const CollisionModel model_;
  const ServoOptions options_;
  ServoStep last_;
  detail::Shield shield_;
  detail::Aim aim_;
  detail::CellExchange cells_;
  detail::Guide guide_;
  detail::Horizon horizon_;
  detail::Navigator navigator_;
  bool may_renew_ = false;  ///< Once for each world, and for the first only if the start has no stop.
  double effort_ = 1;       ///< The share of the acceleration limits that the torque limits have been found to allow.

  // Scratch memory.
  std::vector<detail::JointGoalState> goals_;
  std::vector<detail::Rates> rates_;
  std::vector<double> accelerations_;
  Config heading_;
};

Servo::Servo(const CollisionModel& model, const World& world, ConfigView start, const ServoOptions& options)
    : loop_(std::make_unique<Loop>(model, world, start, options)) {}
Servo::Servo(Servo&&) noexcept = default;
Servo& Servo::operator=(Servo&&) noexcept = default;
Servo::~Servo() = default;

const JointGroup& Servo::group() const { return loop_->group(); }
double Servo::period() const { return loop_->period(); }
const ServoStep& Servo::last() const { return loop_->last(); }
void Servo::set_world(const World& world) { loop_->set_world(world); }

const ServoStep& Servo::step(const ServoTarget& target) {
  loop_->step(target);
  return last();
}

std::string_view to_string(ServoStatus status) {
  constexpr std::array<std::string_view, 5> kNames{"following", "slowed", "turned", "stopped", "unsafe"};
  const auto index = static_cast<std::size_t>(status);
  return index < kNames.size() ? kNames[index] : "unknown";
}

std::string_view to_string(ServoCause cause) {
  constexpr std::array<std::string_view, 11> kNames{"none",         "collision", "position_limit", "rate_limit",
                                                    "torque_limit", "tilt",      "link_speed",     "singularity",
                                                    "detour",       "no_target", "bad_target"};
  const auto index = static_cast<std::size_t>(cause);
  return index < kNames.size() ? kNames[index] : "unknown";
}
}  // namespace clearway
