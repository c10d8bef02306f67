// A search in configuration and time. Its tree holds places where the robot can wait, each with the interval in which
// that is safe. A branch is a motion from rest to rest, which sets off as early as the moving obstacles let it.
#include "planning/src/timing/dodge.hpp"

#include <algorithm>
#include <deque>

#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/timing/shortcut.hpp"

namespace clearway::detail {
namespace {
constexpr double kNever = std::numeric_limits<double>::infinity();
/// Seconds between two tries at setting off, and the share of the wait so far if that is more.
constexpr double kDelayStep = 0.04;
constexpr double kDelayShare = 0.02;
/// Once it has a motion, the search tries so many more places, unless that motion is within a share of the quickest.
constexpr int kTriesToImprove = 12;
constexpr double kQuickEnough = 1.1;
/// How far a place may be from the way, in seconds at each joint's full speed.
constexpr double kWidestDetour = 0.6;

class Dodger {
 public:
  Dodger(const Query& query, const PlannedMove& move, const Slot& slot)
      : query_(query),
        move_(move),
        validator_(*move.validator),
        problem_(validator_.problem),
        way_(move.path.corners),
        slot_(slot),
        settled_(last_keyframe(query.world) - query.clock.value_or(0)) {}

  std::optional<PlannedMove> run() {
    const Trajectory& planned = move_.timed.trajectory;
    const Config& end = planned.points().back().positions;
    not_before_ = slot_.not_before;
    while (slot_.is_last && not_before_ < settled_) {
      const auto contact = standing_check(query_, end.data(), not_before_, settled_, ContactSearch::kQuick);
      if (!contact) break;
      for (not_before_ = contact->time + step_after(contact->time);
           not_before_ < settled_ && meets_mover(query_, end.data(), not_before_);)
        not_before_ += step_after(not_before_);
    }
    if (slot_.is_last && meets_mover(query_, end.data(), std::max(settled_, planned.duration()))) return std::nullopt;
    curve_.set_trajectory(planned);
    if (planned.duration() >= not_before_ && !moving_check(query_, curve_, ContactSearch::kQuick)) return move_;
    if (move_.path.followed && move_.path.followed->entry) return std::nullopt;

    const auto& braking = move_.path.braking;
    const Trajectory first = braking ? braking->trajectory : through_corners(planned.joint_names(), {way_.front()});
    curve_.set_trajectory(first);
    if (moving_check(query_, curve_, ContactSearch::kQuick)) return std::nullopt;
    add_stop(nullptr, {way_.front()}, first, 0);
    const double least = std::max(not_before_, planned.duration());
    for (int tries = 0, more = kTriesToImprove; tries < slot_.tries && more > 0 && arrival_ > kQuickEnough * least;
         ++tries) {
      validator_.deadline.check();
      more -= best_ ? 1 : 0;
      try_place();
    }
    return std::move(best_);
  }

 private:
  /// A place to wait, and how it is reached.
  struct Stop {
    const Stop* before;
    Path corners;
    Trajectory leg;
    double departure;
    double safe_until;

    [[nodiscard]] double arrival() const { return whole_nanoseconds(departure + leg.duration()); }
  };

  [[nodiscard]] static double step_after(double wait) { return std::max(kDelayStep, kDelayShare * wait); }

  [[nodiscard]] Trajectory time_leg(const Path& corners) {
    const std::vector<std::string>& names = problem_.group().joint_names();
    if (corners.size() == 1) return through_corners(names, corners);
    GridMotion motion(corners, problem_.limits);
    if (corners.size() > 2) motion = round_corners(validator_, std::move(motion));
    Trajectory leg = motion.trajectory(names);
    return problem_.torque || !problem_.speed_limits.empty() ? within_limits(validator_, leg) : leg;
  }

  /// The first time tried at which a leg can set off from a stop.
  std::optional<double> departure(const Stop& from, const Trajectory& leg, double earliest, double latest) {
    const double ready = from.arrival();
    // Once nothing moves, waiting longer changes nothing.
    latest = std::min({latest, from.safe_until, std::max({settled_, ready, earliest}) + 2 * step_after(settled_)});
    curve_.set_trajectory(leg);
    Config blocked(leg.points().front().positions.size());
    std::optional<Contact> contact;
    double its_time = 0;  // Of the obstacle that it met, from the leg's time of that.
    for (double time = earliest > ready ? std::max(earliest, ready + kDelayStep) : ready; time <= latest;
         time += step_after(time - ready)) {
      time = whole_nanoseconds(time);
      const auto meets = [&](double lead) {
        return meets_mover(query_.led_by(lead), blocked.data(), time + contact->time);
      };
      if (contact && (meets(its_time - time) || meets(contact->lead) || meets(-kNever))) continue;
      validator_.deadline.check();
      contact = moving_check(query_.after(time), curve_, ContactSearch::kQuick);
      if (!contact) return time;
      its_time = time + contact->lead;
      curve_.evaluate(contact->time, blocked.data());
    }
    return std::nullopt;
  }

  /// The shortest stretch of the planned way, from its start or backwards from its end, that leads on to a place.
  std::optional<Path> by_way_to(const Config& place, bool from_end) {
    Path corners;
    for (std::size_t i = 0; i < way_.size(); ++i) {
      corners.push_back(way_[from_end ? way_.size() - 1 - i : i]);
      if (!validator_.is_valid(corners.back().data(), place.data())) continue;
      corners.push_back(place);
      if (from_end) std::ranges::reverse(corners);
      return corners;
    }
    return std::nullopt;
  }

  /// Near the planned way, and most often near its start.
  Config draw_place() {
    Random& random = validator_.random;
    const double along = std::pow(random.uniform(0, 1), 2) * static_cast<double>(way_.size() - 1);
    const auto corner = static_cast<std::size_t>(along);
    Config place = way_[corner];
    if (corner + 1 < way_.size()) place += (along - std::floor(along)) * (way_[corner + 1] - place);
    const double detour = kWidestDetour * random.uniform(0, 1);
    for (Eigen::Index j = 0; j < place.size(); ++j)
      place[j] += detour * problem_.limits.velocity[j] * random.uniform(-1, 1);
    return place.cwiseMax(validator_.low).cwiseMin(validator_.high);
  }

  void try_place() {
    Config place = draw_place();
    if (!validator_.project(place)) return;
    Random& random = validator_.random;
    const Stop& from = stops_[random.below(2) == 0 ? 0 : random.below(static_cast<int>(stops_.size()))];
    const double rest = problem_.least_time(place, way_.back()) + following_time();
    const double there = from.arrival() + problem_.least_time(from.corners.back(), place);
    if (there + rest >= arrival_) return;
    std::optional<Path> corners;
    if (from.before == nullptr) {
      corners = by_way_to(place, false);
    } else if (validator_.is_valid(from.corners.back().data(), place.data())) {
      corners = {from.corners.back(), place};
    }
    if (!corners) return;
    Trajectory leg = time_leg(*corners);
    // A place may be safe more than once.
    const double patience = std::min(from.safe_until, settled_) - from.arrival();
    const double earliest = random.below(4) == 0 ? from.arrival() + random.uniform(0, 1) * patience : 0;
    if (const auto time = departure(from, leg, earliest, arrival_ - rest - leg.duration()))
      add_stop(&from, std::move(*corners), std::move(leg), *time);
  }

  [[nodiscard]] double following_time() const {
    return move_.path.followed ? move_.path.followed->timed.duration() : 0;
  }

  void add_stop(const Stop* before, Path corners, Trajectory leg, double time) {
    Stop& stop = stops_.emplace_back(Stop{before, std::move(corners), std::move(leg), time, kNever});
    const double horizon = std::min(std::max({settled_, not_before_, stop.arrival()}) + 1, arrival_);
    const double* q = stop.corners.back().data();
    if (const auto contact = standing_check(query_, q, stop.arrival(), horizon, ContactSearch::kQuick)) {
      // A quick check names any instant of a contact, not its first.
      stop.safe_until = contact->time;
      do {
        validator_.deadline.check();
        stop.safe_until -= kDelayStep;
      } while (stop.safe_until > stop.arrival() &&
               (meets_mover(query_, q, stop.safe_until) ||
                standing_check(query_, q, stop.arrival(), stop.safe_until, ContactSearch::kQuick)));
      stop.safe_until = std::max(stop.safe_until, stop.arrival());
    } else {
      stop.safe_until = horizon;
    }
    try_finish(stop);
  }

  void try_finish(const Stop& stop) {
    const std::optional<Path> corners = stop.before == nullptr ? way_ : by_way_to(stop.corners.back(), true);
    if (!corners) return;
    const auto& followed = move_.path.followed;
    const bool is_planned = stop.before == nullptr && !move_.path.braking;
    Trajectory leg = is_planned ? move_.timed.trajectory : time_leg(*corners);
    if (followed && !is_planned) leg = joined(leg, followed->timed);
    const auto time = departure(stop, leg, not_before_ - leg.duration(), arrival_ - leg.duration() - kDelayStep);
    if (!time) return;

    std::vector<const Stop*> chain;
    for (const Stop* at = &stop; at != nullptr; at = at->before) chain.push_back(at);
    Trajectory whole = chain.back()->leg;
    Path all{way_.front()};
    const auto go_on = [&](double departure, const Trajectory& next, const Path& through) {
      std::vector<TrajectoryPoint> points = whole.points();
      stand_until(points, departure);
      whole = joined({whole.joint_names(), std::move(points)}, next);
      all.insert(all.end(), through.begin() + 1, through.end());
    };
    for (auto at = chain.rbegin() + 1; at != chain.rend(); ++at) go_on((*at)->departure, (*at)->leg, (*at)->corners);
    go_on(*time, leg, *corners);
    std::optional<FollowTimes> follow_times;
    if (move_.timed.follow_times)
      follow_times = {whole_nanoseconds(whole.duration() - following_time()), whole.duration()};
    // A new way may break a rule that the start or the goal only just keeps.
    const ResolvedGoal& goal = problem_.goals[followed ? followed->goal : move_.path.goal];
    if (validator_.try_proof(whole, MotionKind::kTimed, MotionEnd::kFinal, &goal, follow_times)) return;
    arrival_ = whole.duration();
    best_ = move_;
    best_->path.corners = std::move(all);
    best_->timed = {std::move(whole), std::nullopt, follow_times};
  }

  const Query& query_;
  const PlannedMove& move_;
  MotionValidator& validator_;
  const MoveProblem& problem_;
  const Path& way_;
  Slot slot_;
  double settled_;  ///< When the last obstacle stops.
  double not_before_ = 0;
  std::deque<Stop> stops_;
  Spline curve_;
  std::optional<PlannedMove> best_;
  double arrival_ = kNever;
};
}  // namespace

void stand_until(std::vector<TrajectoryPoint>& points, double time) {
  if (whole_nanoseconds(time) > points.back().time)
    points.push_back(at_rest(points.back().positions, whole_nanoseconds(time)));
}

std::optional<PlannedMove> dodge(const Query& query, const PlannedMove& move, const Slot& slot) {
  MotionValidator& validator = *move.validator;
  if (move.path.clear_table) validator.clear_table = *move.path.clear_table;
  Slot once = slot;
  if (move.path.followed && validator.problem.goals[move.path.followed->goal].is_line()) once.tries = 0;
  if (auto found = Dodger({query, validator.clear_table}, move, once).run(); found || validator.clearance == 0)
    return found;
  return Dodger(query, move, once).run();
}
}  // namespace clearway::detail
