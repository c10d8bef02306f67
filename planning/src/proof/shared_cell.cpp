#include "planning/src/proof/shared_cell.hpp"

#include <algorithm>

#include "clearway/planning/internal/cell_rules.hpp"
#include "clearway/planning/internal/given_state.hpp"
#include "clearway/trajectory/internal/splice.hpp"

namespace clearway::detail {
namespace {
constexpr std::size_t kMaxArms = 32;
constexpr double kMaxSkew = 10;
constexpr double kLatestBeginning = 1e5;  // As for a keyframe.

void require_valid_cell(const World& world, const std::vector<Arm>& arms, double skew) {
  if (arms.empty() || arms.size() > kMaxArms)
    throw InputError("there are " + std::to_string(arms.size()) + " arms, but there must be from 1 to 32");
  if (!(skew >= 0 && skew <= kMaxSkew))
    throw InputError("the skew is " + number(skew) + ", but must be from 0 to 10 seconds");
  if (!world.attached().empty())
    throw InputError(quote(world.attached().front().name) + " is attached in the shared world; give it to its arm");
  std::set<std::string> names;
  for (const Arm& arm : arms) {
    const auto refuse = [&arm](const std::string& fault) { throw InputError("arm " + quote(arm.name), fault); };
    if (arm.name.empty() || arm.name.find('/') != std::string::npos) refuse("give it a name, with no '/' in it");
    if (!names.insert(arm.name).second) refuse("another arm has that name; give each its own");
    if (!arm.own.obstacles().empty() || arm.own.margin() > 0)
      refuse("it has obstacles or a general margin of its own; give those for the whole cell");
    if (!(std::abs(arm.begins) <= kLatestBeginning))
      refuse("it begins at " + number(arm.begins) + ", but must within 100000 s of time 0");
    for (const Obstacle& body : world.obstacles()) {
      if (body.name.starts_with(arm.name + "/"))
        refuse("the obstacle " + quote(body.name) + " is named as its links are; rename that");
    }
  }
}
}  // namespace

Request SharedCell::request_in(std::size_t i, const World& world, bool is_on_time) const {
  const Arm& arm = arms_[i];
  std::vector<TaskStep> task = arm.task;
  for (TaskStep& step : task) {
    if (auto* add = std::get_if<AddStep>(&step); add != nullptr && add->body.changes() && !is_on_time)
      add->body.skew += skew_;
  }
  Request request(arm.planner.model(), world, start_state(arm.planner.group(), arm.start, {}, {}), std::move(task),
                  CommonConstraints(arm), true);
  request.begins = whole_nanoseconds(arm.begins);
  return request;
}

SharedCell::SharedCell(const World& world, const std::vector<Arm>& arms, double skew, const Deadline& deadline)
    : arms_(arms), skew_(skew) {
  require_valid_cell(world, arms, skew);
  std::map<std::string, std::size_t> handlers;
  std::vector<ArmCourse> courses;
  std::vector<bool> tracks;
  for (std::size_t i = 0; i < size(); ++i) {
    for_arm(i, [&] {
      const World whole = bare_world(world, arms[i], world.obstacles());
      const Request request = request_in(i, whole, true);
      require_valid_steps(request, deadline);
      for (const std::string& name : handled_bodies(request)) {
        for (const Arm& other : arms) {
          if (&other == &arms[i] || !is_on(other, name)) continue;
          throw InputError("it handles " + quote(name) + ", and arm " + quote(other.name) +
                           " has a link or an attached body of that name; rename one");
        }
        if (const std::size_t first = handlers.try_emplace(name, i).first->second; first != i)
          throw InputError("it handles " + quote(name) + ", as " + title(first) +
                           " does; plan a handover as one task of a model that has both arms");
      }
      tracks.push_back(request.tracks());
      courses.emplace_back(request, arms[i].name + "/", 0);
    });
  }
  for (std::size_t i = 0; i < size(); ++i) {
    std::vector<Obstacle> obstacles;
    for (const Obstacle& body : world.obstacles()) {
      const auto handler = handlers.find(body.name);
      if (handler != handlers.end() && handler->second != i) continue;
      // Only a controller that tracks a body is taken to start on time for the obstacles.
      obstacles.emplace_back(body).skew += body.changes() && !tracks[i] ? skew : 0;
      // A motion that is given from time 0 on says nothing of where the body was before.
      if (arms[i].begins < 0 && body.changes() && handler == handlers.end())
        obstacles.back().passage = std::make_shared<const Passage>(Passage{.from = 0});
    }
    for_arm(i, [&] {
      World& own = worlds_.emplace_back(bare_world(world, arms[i], std::move(obstacles)));
      try {
        require_valid_steps(request_in(i, own, tracks[i]), deadline);
      } catch (const InputError& error) {
        throw InputError(std::string(error.what()) + " (another arm handles that body, so it has no one place)");
      }
      WorldEditor::replace(own, others(i, courses, &ArmCourse::base));
      write_cell_rules(world, arms, arms[i], own);
      (void)requests_.emplace_back(request_in(i, own, tracks[i])).cell.prepare(arms[i].planner.model(), deadline);
    });
  }
}

std::vector<Obstacle> SharedCell::others(std::size_t i, const std::vector<ArmCourse>& courses,
                                         const std::function<std::vector<Obstacle>(const ArmCourse&)>& view) {
  std::vector<Obstacle> all;
  for (std::size_t other = 0; other < courses.size(); ++other) {
    if (other != i) std::ranges::move(view(courses[other]), std::back_inserter(all));
  }
  return all;
}

Request SharedCell::among(std::size_t i, Request request, const std::vector<ArmCourse>& courses, double padding,
                          const std::set<const ArmCourse*>& giving_way) const {
  // Where the others were before time 0 is not known, and no longer matters.
  const double from = arms_[i].begins < 0 ? 0 : -Passage::kAlways;
  request.cell.replace(others(i, courses, [&](const ArmCourse& other) {
    return other.in_time({skew_, skew_of_obstacles(i), padding, from,
                          giving_way.contains(&other) ? other.mark().time : Passage::kAlways});
  }));
  request.is_timed = true;
  return request;
}

CheckResult SharedCell::follow(std::size_t i, const std::vector<Segment>& segments, ArmCourse& course,
                               const Deadline& deadline) const {
  Request request = alone(i);
  request.is_timed = true;
  return for_arm(i, [&] {
    return detail::prove(request, segments, deadline, {},
                         [&](const ProvedPiece& piece) { course.follow(piece, deadline); });
  });
}

ArmsCheckResult SharedCell::prove(const std::vector<std::vector<Segment>>& segments, bool measures,
                                  const Deadline& deadline) const {
  ArmsCheckResult result;
  result.arms.resize(size(), {.message = "it cannot be checked, as the motion of another arm has a fault of its own"});
  std::vector<ArmCourse> courses;
  for (std::size_t i = 0; i < size(); ++i) {
    if (CheckResult own = follow(i, segments[i], courses.emplace_back(at_start(i)), deadline); !own)
      result.arms[i] = std::move(own);
  }
  const auto has_failed = [](const CheckResult& one) { return one.failure.has_value(); };
  const bool has_courses = std::ranges::none_of(result.arms, has_failed);
  for (std::size_t i = 0; i < size() && has_courses; ++i)
    result.arms[i] = detail::prove(among(i, alone(i), courses), segments[i], deadline);
  // The verdicts stand even if there is no time for the clearances.
  for (std::size_t i = 0; i < size() && measures; ++i) {
    if (!result.arms[i]) continue;
    if (CheckResult measured = check(among(i, alone(i), courses), segments[i], {}, deadline)) result.arms[i] = measured;
  }
  const auto rank = [&](const CheckResult& one) {
    const double clearance = one.clearance ? one.clearance->distance : Passage::kAlways;
    return has_failed(one) ? std::pair(0, one.time) : std::pair(one ? 2 : 1, clearance);
  };
  const auto worst = std::ranges::min_element(result.arms, {}, rank);
  const auto i = static_cast<std::size_t>(worst - result.arms.begin());
  static_cast<CheckResult&>(result) = *worst;
  result.resting_contacts.clear();
  if (!result || result.clearance) result.arm = i;
  if (!result) result.message = title(i) + ": " + result.message;
  for (const CheckResult& one : result.arms) {
    result.obstacle_clearance = result ? nearer(result.obstacle_clearance, one.obstacle_clearance) : std::nullopt;
    result.self_clearance = result ? nearer(result.self_clearance, one.self_clearance) : std::nullopt;
  }
  return result;
}
}  // namespace clearway::detail
