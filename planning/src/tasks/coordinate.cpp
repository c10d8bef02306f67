#include "planning/src/tasks/coordinate.hpp"

#include <algorithm>

#include "planning/src/tasks/schedule.hpp"

namespace clearway::detail {
namespace {
/// Of the time that is left, for a search that another arm may well have made hopeless.
constexpr double kShareForSearch = 0.2;

/// The moves and events from one plain step up to another, counted from the first.
PlannedTask some_of(const PlannedTask& task, std::size_t first, std::size_t end) {
  const auto some = [first, end]<class Item>(const std::vector<Item>& all) {
    std::vector<Item> kept(std::ranges::lower_bound(all, first, {}, &Item::step),
                           std::ranges::lower_bound(all, end, {}, &Item::step));
    for (Item& item : kept) item.step -= first;
    return kept;
  };
  return {some(task.moves), some(task.events)};
}

class Coordinator {
 public:
  Coordinator(const SharedCell& cell, const std::vector<SoloPlan>& plans, const std::vector<PlanOptions>& options,
              const Coordination& how, const Deadline& deadline)
      : cell_(cell), plans_(plans), options_(options), how_(how), deadline_(deadline) {
    for (std::size_t i = 0; i < cell.size(); ++i) {
      const Request& request = cell.alone(i);
      courses_.push_back(cell.at_start(i));
      Progress& arm = arms_.emplace_back(Progress{request.cell, plans[i].task});
      arm.cell.clock = request.begins;
      if (cell.arm(i).segments.empty()) continue;
      std::ignore = cell.follow(i, plans[i].segments, courses_[i], deadline);
      arm.stretches.push_back({request, plans[i].segments, courses_[i].mark().time});
      arm.step = request.steps.size();
    }
  }

  std::variant<std::vector<std::vector<Segment>>, ArmFailure> run() {
    for (std::vector<std::size_t> ready = unfinished(); !ready.empty(); ready = unfinished()) {
      std::optional<ArmFailure> blocked;
      // An arm that is blocked tries again once another has moved on.
      const auto advances = [&](std::size_t i) {
        const std::optional<Failure> failure = cell_.for_arm(i, [&] { return advance(i); });
        if (failure && !blocked) blocked = {i, *failure};
        return !failure;
      };
      if (std::ranges::any_of(ready, advances)) continue;
      // Each stands in another's way, as when two swap places. The first goes anyway, and the rest must step aside.
      for (const std::size_t i : std::span(ready).subspan(1)) giving_way_.insert(&courses_[i]);
      if (giving_way_.empty() || !advances(ready.front())) return blocked.value();
      giving_way_.clear();
    }
    std::vector<std::vector<Segment>> segments(arms_.size());
    for (std::size_t i = 0; i < arms_.size(); ++i) {
      for (Stretch& stretch : arms_[i].stretches) std::ranges::move(stretch.segments, std::back_inserter(segments[i]));
    }
    return segments;
  }

 private:
  struct Stretch {
    Request request;
    std::vector<Segment> segments;
    double end;
  };
  struct Progress {
    CellState cell;
    std::optional<PlannedTask> task;  ///< From the plain step `task_from` on.
    std::size_t task_from = 0;
    std::size_t step = 0;
    std::vector<Stretch> stretches{};
  };

  /// Those that are ready soonest come first.
  [[nodiscard]] std::vector<std::size_t> unfinished() const {
    std::vector<std::size_t> ready;
    for (std::size_t k = 0; k < arms_.size(); ++k) {
      const std::size_t i = (how_.first_arm + k) % arms_.size();
      if (arms_[i].step < cell_.alone(i).steps.size()) ready.push_back(i);
    }
    std::ranges::stable_sort(ready, {}, [this](std::size_t i) { return arms_[i].cell.clock.value_or(0); });
    return ready;
  }

  [[nodiscard]] Request steps_until(std::size_t i, std::size_t end) const {
    const Progress& arm = arms_[i];
    Request request = cell_.among(i, cell_.alone(i).part(arm.step, end, arm.cell, arm.cell.clock.value_or(0)), courses_,
                                  how_.padding, giving_way_);
    request.rounds = how_.rounds;
    request.is_final = true;  // Until its next stretch is settled, it has to be able to stay.
    return request;
  }

  /// Settles an arm's next stretch, or says why it cannot yet.
  std::optional<Failure> advance(std::size_t i) {
    Progress& arm = arms_[i];
    const std::size_t end = *std::ranges::upper_bound(plans_[i].waits, arm.step);
    if (auto failure = arm.task || cell_.alone(i).tracks() ? std::nullopt : search_rest(i)) return failure;
    const Request request = steps_until(i, end);
    std::optional<Failure> failure;
    for (const bool goes_last : {false, true}) {
      bool keeps_task = false;
      Outcome<std::vector<Segment>> outcome =
          plan_stretch(i, request, goes_last ? latest_end() + cell_.skew() - request.begins : 0, keeps_task);
      if (const auto* blocked = std::get_if<Failure>(&outcome)) return *blocked;
      auto& segments = std::get<0>(outcome);
      const ArmCourse::Mark mark = courses_[i].mark();
      CellState after = arm.cell;
      failure = prove(request, segments, deadline_, {}, [&](const ProvedPiece& piece) {
                  courses_[i].follow(piece, deadline_);
                  after = piece.after;
                }).failure;
      const bool is_proved = !failure;
      if (is_proved && courses_[i].has_left_bodies_since(mark)) failure = harm_to_others(i, request.begins);
      if (!failure) {
        arm.stretches.push_back({request, std::move(segments), after.clock.value_or(0)});
        arm.cell = std::move(after);
        arm.step = end;
        if (!keeps_task) arm.task.reset();
        return std::nullopt;
      }
      courses_[i].go_back(mark);
      if (!is_proved) break;
    }
    return failure;
  }

  /// After a stretch has gone another way, the later moves may begin elsewhere or hold a part otherwise.
  std::optional<Failure> search_rest(std::size_t i) {
    Progress& arm = arms_[i];
    TaskSearchResult found =
        search_task(steps_until(i, cell_.alone(i).steps.size()), options_[i], true, deadline_.share(kShareForSearch));
    if (const auto* failure = std::get_if<Failure>(&found.outcome)) return *failure;
    arm.task = std::move(std::get<PlannedTask>(found.outcome));
    arm.task_from = arm.step;
    return std::nullopt;
  }

  /// @param keeps_task  Set if the stretch makes the moves that were planned.
  Outcome<std::vector<Segment>> plan_stretch(std::size_t i, const Request& request, double not_before,
                                             bool& keeps_task) const {
    const Progress& arm = arms_[i];
    PlannedTask task;
    if (!arm.task) {
      PlanResult result;
      try {
        if (auto failure = run_pipeline(request, options_[i], deadline_.share(kShareForSearch), result, task))
          return *failure;
      } catch (const Interrupted&) {
        return out_of_time(deadline_);
      }
      return std::move(result.segments);
    }
    const std::size_t first = arm.step - arm.task_from;
    task = some_of(*arm.task, first, first + request.steps.size());
    for (PlannedMove& move : task.moves) move.validator->deadline = deadline_;
    const auto first_validator = [&task] { return task.moves.empty() ? nullptr : task.moves.front().validator; };
    const auto planned = first_validator();
    if (auto failure = schedule(request, options_[i], task, deadline_, not_before)) return *failure;
    keeps_task = first_validator() == planned;
    return join_moves(request, task, deadline_);
  }

  [[nodiscard]] double latest_end() const {
    return std::ranges::max_element(courses_, {}, [](const ArmCourse& course) { return course.mark().time; })
        ->mark()
        .time;
  }

  /// A body that an arm has left lying is no part of its own proof, but may be in the way of what others are yet to do.
  [[nodiscard]] std::optional<Failure> harm_to_others(std::size_t i, double since) const {
    for (std::size_t other = 0; other < arms_.size(); ++other) {
      for (const Stretch& stretch : arms_[other].stretches) {
        const bool is_last = &stretch == &arms_[other].stretches.back();
        if (other == i || (!is_last && stretch.end + cell_.skew() < since)) continue;
        Request request = cell_.among(other, stretch.request, courses_);
        request.is_final = is_last;
        if (std::optional<Failure> failure = prove(request, stretch.segments, deadline_).failure) {
          failure->step.reset();
          // It is this arm that cannot go on, so the other's link gets its full name.
          if (!failure->names.empty() && cell_.arm(other).planner.group().robot().find_link(failure->names[0]))
            failure->names[0].insert(0, cell_.arm(other).name + "/");
          return failure;
        }
      }
    }
    return std::nullopt;
  }

  const SharedCell& cell_;
  const std::vector<SoloPlan>& plans_;
  const std::vector<PlanOptions>& options_;
  Coordination how_;
  const Deadline& deadline_;
  std::vector<ArmCourse> courses_;
  std::vector<Progress> arms_;
  std::set<const ArmCourse*> giving_way_;
};
}  // namespace

std::variant<std::vector<std::vector<Segment>>, ArmFailure> coordinate(const SharedCell& cell,
                                                                       const std::vector<SoloPlan>& plans,
                                                                       const std::vector<PlanOptions>& options,
                                                                       const Coordination& how,
                                                                       const Deadline& deadline) {
  return Coordinator(cell, plans, options, how, deadline).run();
}
}  // namespace clearway::detail
