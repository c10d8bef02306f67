#include "export/src/guides.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "clearway/core/internal/text.hpp"
#include "clearway/kinematics/internal/ik_stream.hpp"
#include "clearway/kinematics/internal/turns.hpp"
#include "clearway/planning/internal/tool_path.hpp"
#include "export/src/stages.hpp"

namespace clearway::detail {
namespace {
/// Metres by which a drawn path may stray, unless it would then have more than `kMaxPathPoints`, at 16 bytes each.
constexpr double kPathError = 1e-4;
constexpr std::size_t kMaxPathPoints = 20'000;

std::string in_words(const PoseGoal& goal, const char* how) {
  const std::string words = "move " + goal.link + how;
  if (goal.relative == Relative::kNo) return words + " to a pose" + (goal.frame.empty() ? "" : " on " + goal.frame);
  const double shift = goal.X_WL.translation().norm();
  return shift > 0 ? words + " by " + number(1000 * shift, 4) + " mm" : "turn " + goal.link;
}

std::string in_words(const Goal& goal) {
  constexpr std::size_t kMaxJointsNamed = 3;
  if (const auto* named = std::get_if<NamedGoal>(&goal)) return "move to " + named->state;
  if (const auto* pose = std::get_if<PoseGoal>(&goal)) return in_words(*pose, "");
  if (const auto* line = std::get_if<LinearGoal>(&goal)) return in_words(line->pose, " straight");
  if (const auto* path = std::get_if<PathGoal>(&goal)) return "follow a path with " + path->link;
  std::string list;
  if (const auto* all = std::get_if<AllPoses>(&goal)) {
    for (const PoseGoal& pose : all->poses) list += (list.empty() ? "" : " and ") + pose.link;
    return "move " + list + " to their poses";
  }
  const auto* values = std::get_if<JointValues>(&goal);
  if (values == nullptr || values->empty() || values->size() > kMaxJointsNamed) return "move to joint values";
  for (const auto& [joint, value] : *values) list += (list.empty() ? "" : ", ") + joint + " = " + number(value);
  return "move to " + list;
}

std::string in_words(const TaskStep& step) {
  if (const auto* pick = std::get_if<PickStep>(&step)) return "pick " + pick->object;
  if (const auto* place = std::get_if<PlaceStep>(&step)) return "place " + place->object;
  if (const auto* move = std::get_if<MoveStep>(&step)) {
    if (move->goals.size() == 1) return in_words(move->goals[0]);
    const auto is_line = [](const Goal& goal) { return std::holds_alternative<LinearGoal>(goal); };
    return (std::ranges::all_of(move->goals, is_line) ? "move straight to one of " : "move to one of ") +
           std::to_string(move->goals.size()) + " goals";
  }
  const auto* wait = std::get_if<WaitStep>(&step);
  return detail::in_words(Event{.action = action_of(step), .duration = wait != nullptr ? wait->duration : 0});
}

std::vector<PoseGoal> poses_of(const Goal& goal) {
  if (const auto* pose = std::get_if<PoseGoal>(&goal)) return {*pose};
  if (const auto* line = std::get_if<LinearGoal>(&goal)) return {line->pose};
  const auto* all = std::get_if<AllPoses>(&goal);
  return all != nullptr ? all->poses : std::vector<PoseGoal>();
}

/// The links that goals name, or that carry the bodies that they name. For a fixed tool, that of the frame.
std::set<std::size_t> tools_of(const std::vector<TaskStep>& steps, const World& world, const Robot& robot) {
  std::map<std::string, std::string> carriers;
  for (const AttachedBody& body : world.attached()) carriers[body.name] = body.link;
  const auto link_of = [&](const std::string& name) { return robot.find_link(name) ? name : carriers[name]; };
  std::set<std::size_t> tools;
  const auto note = [&](const auto& goal) {
    const std::string link = link_of(link_of(goal.link).empty() ? goal.frame : goal.link);
    if (robot.find_link(link)) tools.insert(robot.link_index(link));
  };
  for (const TaskStep& step : steps) {
    if (const auto* attach = std::get_if<AttachStep>(&step)) carriers[attach->object] = attach->link;
    if (const auto* detach = std::get_if<DetachStep>(&step)) carriers.erase(detach->object);
    const auto* move = std::get_if<MoveStep>(&step);
    if (move == nullptr) continue;
    for (const Goal& goal : move->goals) {
      for (const PoseGoal& pose : poses_of(goal)) note(pose);
      if (const auto* path = std::get_if<PathGoal>(&goal)) note(*path);
    }
  }
  return tools;
}

/// The path of the tool's origin alone, on which a place is a distance.
ToolPath outline_of(PathGoal goal) {
  goal.blend = 0;
  goal.position_tolerance = kPathError;
  goal.orientation_tolerance = std::numbers::pi;
  return {goal, Pose::Identity()};
}

/// How far a plan got along one of its goals, if the failure is plainly that path's: a cause gives only a length.
std::optional<double> progress_along(const Goal& goal, const std::vector<Goal>& goals, const Failure& failure) {
  if (failure.kind == FailureKind::kNoGoal) {
    for (const Failure& cause : failure.causes) {
      if (const auto progress = progress_along(goal, goals, cause)) return progress;
    }
    return std::nullopt;
  }
  if (failure.place != FailurePlace::kToolPath || !failure.amounts.contains("progress")) return std::nullopt;
  const auto fits = [&failure](const Goal& one) {
    const auto* path = std::get_if<PathGoal>(&one);
    return path != nullptr && std::abs(outline_of(*path).length() - failure.amounts.at("length")) < 1e-6;
  };
  if (!fits(goal) || std::ranges::count_if(goals, fits) > 1) return std::nullopt;
  return failure.amounts.at("progress");
}
}  // namespace

GuideWriter::GuideWriter(const Arm& arm, const World& world, ArmStory& story)
    : arm_(arm), story_(story), plain_(arm.task, world) {
  story.tools = tools_of(plain_.steps, world, story.robot);
  for (const TaskStep& step : arm.task) story.steps.push_back(in_words(step));
}

bool GuideWriter::is_shown(const std::string& name) const { return name.empty() || story_.shots.back().has(name); }

std::optional<Pose> GuideWriter::pose_of(const std::string& name, const CellState& cell) const {
  if (name.empty()) return Pose::Identity();
  if (cell.group().robot().find_link(name)) return cell.link_pose(name);
  const World& world = story_.shots.back().world;
  const auto carried = std::ranges::find(world.attached(), name, &AttachedBody::name);
  if (carried != world.attached().end()) return cell.link_pose(carried->link) * carried->X_LB;
  const auto obstacle = std::ranges::find(world.obstacles(), name, &Obstacle::name);
  return obstacle != world.obstacles().end() ? std::optional(obstacle->pose_at(cell.clock.value_or(0))) : std::nullopt;
}

void GuideWriter::track(const Goal& goal) {
  const auto* path = std::get_if<PathGoal>(&goal);
  const std::vector<PoseGoal> poses = poses_of(goal);
  if (poses.size() == 1 && poses[0].relative != Relative::kNo && poses[0].frame.empty()) return;
  const std::string frame = path != nullptr ? path->frame : poses.size() == 1 ? poses[0].frame : "";
  const std::vector<Obstacle>& obstacles = story_.shots.back().world.obstacles();
  const auto body = std::ranges::find(obstacles, frame, &Obstacle::name);
  tracked_ = body != obstacles.end() && !body->motion.empty() ? std::optional(*body) : std::nullopt;
}

void GuideWriter::add_targets(const Goal& goal, std::size_t step, const CellState* cell) {
  const bool is_given = std::holds_alternative<MoveStep>(arm_.task[plain_.origins[step].step]);
  for (PoseGoal pose : poses_of(goal)) {
    if (!is_shown(pose.frame) || (tracked_ && pose.frame.empty())) continue;
    if (pose.relative != Relative::kNo) {
      // A pick's own straight moves only lead to and from its grasp. With a frame, which axes count as the world's
      // depends on what the planner moves.
      if (cell == nullptr || !is_given || (pose.relative == Relative::kWorld && !pose.frame.empty())) continue;
      const std::optional<Pose> X_WF = pose_of(pose.frame, *cell);
      const std::optional<Pose> X_WT = pose_of(pose.link, *cell);
      if (!X_WF || !X_WT) continue;
      pose.X_WL = absolute(pose, to_rigid(Pose(X_WF->inverse() * *X_WT))).X_WL;
    }
    story_.targets.push_back({story_.shots.size() - 1, pose.frame, pose.X_WL});
  }
}

void GuideWriter::add_path(const PathGoal& goal, std::optional<double> progress) {
  if (!is_shown(goal.frame)) return;
  const ToolPath path = outline_of(goal);
  std::vector<ToolPath::Vertex> vertices = path.polyline(1);
  for (int coarser = 4; vertices.size() > kMaxPathPoints; coarser *= 4) vertices = path.polyline(coarser);
  PathGuide drawn{story_.shots.size() - 1, goal.frame};
  for (const ToolPath::Vertex& vertex : vertices) drawn.points.push_back(vertex.point.position);
  if (progress) {
    const double place = *progress * path.end();
    const auto stop = std::ranges::lower_bound(vertices, place, {}, &ToolPath::Vertex::place) - vertices.begin();
    drawn.points.insert(drawn.points.begin() + stop, to_eigen(path.pose(place).p));
    drawn.stop = stop;
  }
  for (const PathPose* end : {&goal.poses.front(), &goal.poses.back()})
    story_.targets.push_back({drawn.shot, goal.frame, end->X_FT});
  story_.paths.push_back(std::move(drawn));
}

void GuideWriter::add_speed(SpeedGuide guide, const std::optional<Obstacle>& tracked) {
  std::string& frame = guide.stretch.frame;
  if (!is_shown(guide.stretch.tool) || !is_shown(frame) || guide.stretch.end <= guide.stretch.begin) return;
  if (tracked) {
    const auto place = [&tracked](double time) { return Eigen::Vector3d(tracked->pose_at(time).translation()); };
    guide.tracked = tracked->name;
    guide.drift = (place(guide.stretch.end) - place(guide.stretch.begin)) / (guide.stretch.end - guide.stretch.begin);
  }
  // Any other obstacle is as still as the world, and a tool then has one curve for all its parts.
  const Shot& shot = story_.shots.back();
  if (!shot.model.group().robot().find_link(frame) &&
      std::ranges::count(shot.world.obstacles(), frame, &Obstacle::name) > 0)
    frame.clear();
  story_.speeds.push_back(std::move(guide));
}

void GuideWriter::add_speeds(const Goal& goal, const Stretch& move, const std::optional<FollowTimes>& follow_times) {
  if (const auto* line = std::get_if<LinearGoal>(&goal))
    add_speed({move.of(line->pose.link, line->pose.frame), line->speed}, tracked_);
  const auto* path = std::get_if<PathGoal>(&goal);
  if (path == nullptr || !is_shown(path->link) || !is_shown(path->frame)) return;
  SpeedGuide guide{move.of(path->link, path->frame), path->speed, path->min_speed, true};
  const double start = story_.shots.back().start;
  if (follow_times) guide.follow_times = FollowTimes{start + follow_times->begin, start + follow_times->end};
  story_.traces.push_back(guide.stretch);
  add_speed(std::move(guide), tracked_);
}

void GuideWriter::add_motion(const Motion& motion, CellState cell, bool may_track) {
  if (!may_track) tracked_.reset();
  const Trajectory& trajectory = motion.trajectory;
  const double start = story_.shots.back().start;
  const bool has_arrivals = !motion.arrivals.empty();
  Stretch stretch{.shot = story_.shots.size() - 1, .end = start};
  for (const Arrival& arrival : has_arrivals ? motion.arrivals : std::vector{Arrival{.time = trajectory.duration()}}) {
    while (next_ < plain_.steps.size() && !std::holds_alternative<MoveStep>(plain_.steps[next_])) ++next_;
    if (next_ == plain_.steps.size() || (has_arrivals && plain_.origins[next_].step != arrival.step)) {
      next_ = plain_.steps.size();  // These are another task's segments.
      return;
    }
    const auto& move = std::get<MoveStep>(plain_.steps[next_]);
    stretch.begin = stretch.end;
    stretch.end = start + std::min(arrival.time, trajectory.duration());
    const std::size_t step = plain_.origins[next_].step;
    const std::string words = plain_.origins[next_].standoff ? "move to the approach" : in_words(plain_.steps[next_]);
    story_.acts.push_back({step, stretch.begin, stretch.end, words});
    if (move.goals.size() == 1 || (has_arrivals && arrival.goal_index < move.goals.size())) {
      const Goal& goal = move.goals[move.goals.size() == 1 ? 0 : arrival.goal_index];
      track(goal);
      add_targets(goal, next_, &cell);
      if (const auto* path = std::get_if<PathGoal>(&goal)) add_path(*path, std::nullopt);
      add_speeds(goal, stretch, arrival.follow_times);
    }
    for (const auto* limits : {&arm_.speed_limits, &move.speed_limits}) {
      for (const SpeedLimit& limit : *limits) add_speed({stretch.of(limit.link, ""), limit.speed}, std::nullopt);
    }
    cell.move_to(trajectory.joint_names(), trajectory.sample(arrival.time).positions);
    cell.clock = stretch.end;
    // Tracking ends with the first move after the body is taken.
    if (move.stop || (tracked_ && std::ranges::count(cell.world().attached(), tracked_->name, &AttachedBody::name) > 0))
      tracked_.reset();
    ++next_;
  }
}

void GuideWriter::add_failure(const PlanResult& result, const CellState* cell) {
  for (std::size_t step = 0; step < plain_.steps.size(); ++step) {
    const auto* move = std::get_if<MoveStep>(&plain_.steps[step]);
    if (move == nullptr || plain_.origins[step].step != result.failed_step.value_or(0)) continue;
    for (const Goal& goal : move->goals) {
      add_targets(goal, step, cell);
      if (const auto* path = std::get_if<PathGoal>(&goal))
        add_path(*path, result.failure ? progress_along(goal, move->goals, *result.failure) : std::nullopt);
    }
  }
}
}  // namespace clearway::detail
