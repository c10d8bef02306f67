#include "planning/src/tasks/intercept.hpp"

#include <algorithm>
#include <array>

#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/proof.hpp"
#include "planning/src/proof/standing.hpp"
#include "planning/src/proof/tracking.hpp"
#include "planning/src/timing/convey.hpp"
#include "planning/src/timing/dodge.hpp"

namespace clearway::detail {
namespace {
/// Metres that a body goes between two tries at meeting it, and the least and the most seconds for that.
constexpr double kMeetingStep = 0.04;
constexpr double kShortestStep = 0.05;
constexpr double kLongestStep = 1;
/// Of the time that is left, for planning one meeting.
constexpr double kShareForMeeting = 0.1;
constexpr int kTriesToDodge = 40;

/// Seconds to get up to a body's speed, and by what factor the moves along with it are slowed, to leave room for that.
struct Pace {
  double ramp;
  double slowing;
};
constexpr std::array kPaces{Pace{0.2, 1.1}, Pace{0.4, 1.3}, Pace{0.8, 1.8}, Pace{1.6, 3}};

struct Part {
  std::vector<Segment> segments;
  std::vector<PlannedMove> moves;
};

/// The steps that were planned for a body that stands, as one motion along with it and the events during that.
/// @param approach  To the first goal, which is left `leaves` seconds after it begins.
std::vector<Segment> along_with(const Request& request, const PlannedTask& task, const PlannedMove& approach,
                                const Vec3& velocity, Pace pace, double leaves, const Deadline& deadline) {
  std::vector<TrajectoryPoint> still{at_rest(approach.timed.trajectory.points().back().positions)};
  stand_until(still, pace.ramp);
  const auto now = [&] { return whole_nanoseconds(leaves + still.back().time); };
  std::vector<Arrival> arrivals{{request.given_step(0), approach.path.goal, now()}};
  std::vector<Segment> events;
  auto move = task.moves.begin() + 1;
  auto event = task.events.begin();
  for (std::size_t step = 1; step < request.steps.size(); ++step) {
    if (event != task.events.end() && event->step == step) {
      auto& timed = std::get<Event>(events.emplace_back(*event++));
      timed.step = request.given_step(step);
      timed.time = now();
      stand_until(still, still.back().time + timed.duration);
      continue;
    }
    const double from = still.back().time;
    const auto slowed = [&](double time) { return whole_nanoseconds(from + pace.slowing * time); };
    for (const TrajectoryPoint& point : std::span(move->timed.trajectory.points()).subspan(1))
      still.push_back({slowed(point.time), point.positions, point.velocities / pace.slowing,
                       point.accelerations / (pace.slowing * pace.slowing)});
    Arrival& arrival = arrivals.emplace_back(Arrival{request.given_step(step), move->path.goal, now()});
    if (const auto& times = move->timed.follow_times)
      arrival.follow_times = {whole_nanoseconds(leaves + slowed(times->begin)), arrival.time};
    ++move;
  }
  stand_until(still, still.back().time + pace.ramp);
  const MoveProblem& problem = approach.validator->problem;
  const auto& [tool, pose] = problem.goals[approach.path.goal].poses.front();
  const std::vector<std::string>& names = problem.group().joint_names();
  std::vector<TrajectoryPoint> points = approach.timed.trajectory.points();
  stand_until(points, leaves);
  points = joined({names, std::move(points)},
                  conveyed({names, still}, tool.chain(problem.group()), velocity, pace.ramp, pose.free_axis, deadline))
               .points();
  stand_until(points, whole_ticks(points.back().time));
  events.insert(events.begin(), Motion{{names, std::move(points)}, std::move(arrivals)});
  return events;
}

class Interceptor {
 public:
  Interceptor(const Request& request, const std::string& name, const PlanOptions& options, const Deadline& deadline)
      : request_(request),
        body_(*std::ranges::find(request.cell.world().obstacles(), name, &Obstacle::name)),
        options_(options),
        deadline_(deadline) {}

  Outcome<Part> run() {
    const double last = std::max(body_.motion.back().time, request_.begins);
    try {
      // Once the body has stopped, there is only the robot's way there to allow for.
      for (double time = request_.begins + kPaces[0].ramp;
           time <= last + longest_approach_ + kPaces.back().ramp + kLongestStep;) {
        deadline_.check();
        const double speed =
            (body_.pose_at(time + kShortestStep).translation() - body_.pose_at(time).translation()).norm() /
            kShortestStep;
        if (auto part = meet_at(time)) return std::move(*part);
        time = whole_ticks(time + std::clamp(kMeetingStep / std::max(speed, 1e-9), kShortestStep, kLongestStep));
      }
    } catch (const Interrupted&) {
      return out_of_time(deadline_);
    }
    Failure failure{FailureKind::kNotTracked, {body_.name}};
    failure.step = request_.given_step(0);
    if (likeliest_) failure.causes = {*likeliest_};
    return failure;
  }

 private:
  /// Keeps the failure that came after the most had worked.
  std::nullopt_t fail(std::size_t progress, const Failure& failure) {
    if (!likeliest_ || progress > progress_) likeliest_ = failure;
    progress_ = std::max(progress_, progress);
    return std::nullopt;
  }

  /// The tool waits where the body will be at that time, and sets off half a ramp before.
  std::optional<Part> meet_at(double time) {
    Request frozen = request_;
    frozen.cell.freeze(time);
    std::ranges::fill(frozen.tracking, std::nullopt);
    // A search tries long before it gives up a pose that is out of reach.
    MotionValidator validator(MoveProblem(frozen, frozen.cell, 0, deadline_), options_.seed, deadline_);
    std::vector<std::size_t> all(validator.problem.goals.size());
    std::iota(all.begin(), all.end(), 0);
    GoalSampler ends(validator, validator.problem.goals, all, options_.posture, 0);
    if (const auto failure = ends.find_first(1, 2)) return fail(0, *failure);
    const double soonest = validator.problem.least_time(validator.problem.start, ends.ends().front().q);
    longest_approach_ = std::max(longest_approach_, soonest);
    if (request_.begins + soonest / 2 > time) return std::nullopt;

    TaskSearchResult found = search_task(frozen, options_, true, deadline_.share(kShareForMeeting));
    if (const auto* failure = std::get_if<Failure>(&found.outcome)) return fail(1, *failure);
    auto& task = std::get<PlannedTask>(found.outcome);
    task.moves[0].validator->deadline = deadline_;
    CellState cell = request_.cell;
    cell.clock = request_.begins;
    const MoveProblem problem(request_, cell, 0, deadline_);
    const auto approach =
        dodge(problem.query(validator.workspace, deadline_), task.moves[0], {0, false, kTriesToDodge});
    if (!approach) return std::nullopt;
    longest_approach_ = std::max(longest_approach_, approach->timed.trajectory.duration());
    double tracking = 0;
    for (const Event& event : task.events) tracking += event.duration;
    for (const PlannedMove& move : std::span(task.moves).subspan(1)) tracking += move.timed.trajectory.duration();
    for (const Pace pace : kPaces) {
      const double leaves = whole_nanoseconds(time - pace.ramp / 2 - request_.begins);
      if (leaves < approach->timed.trajectory.duration()) break;
      const std::optional<Vec3> velocity = steady_velocity(body_, time, time + pace.ramp / 2 + tracking);
      if (!velocity) return fail(2, placed(FailurePlace::kTrajectory, {FailureKind::kNotTracked, {body_.name}}));
      std::vector<Segment> segments = along_with(request_, task, *approach, *velocity, pace, leaves, deadline_);
      const std::optional<Failure> failure = prove(request_, segments, deadline_).failure;
      if (!failure) return Part{std::move(segments), std::move(task.moves)};
      fail(3, *failure);
      const FailureKind kind = failure->kind;
      if (kind == FailureKind::kContact || kind == FailureKind::kPositionLimit || kind == FailureKind::kNotTracked)
        break;
    }
    return std::nullopt;
  }

  const Request& request_;
  Obstacle body_;
  const PlanOptions& options_;
  const Deadline& deadline_;
  double longest_approach_ = 0;
  std::optional<Failure> likeliest_;
  std::size_t progress_ = 0;
};
}  // namespace

std::optional<Failure> intercept(const Request& request, const PlanOptions& options, const Deadline& deadline,
                                 std::vector<Segment>& segments, PlannedTask& task) {
  Outcome<Part> outcome = Interceptor(request, request.tracking[0].value().body, options, deadline).run();
  if (const auto* failure = std::get_if<Failure>(&outcome)) return *failure;
  segments = std::move(std::get<Part>(outcome).segments);
  task.moves = std::move(std::get<Part>(outcome).moves);
  return std::nullopt;
}
}  // namespace clearway::detail
