// The samples behind a page's plot of clearance, and its red pairs.
#include <algorithm>
#include <cmath>
#include <set>

#include "clearway/core/internal/text.hpp"
#include "clearway/scenes/internal/json_writer.hpp"
#include "export/src/story.hpp"

namespace clearway::detail {
namespace {
constexpr double kSamples = 300;
constexpr std::size_t kMaxContacts = 200;
constexpr double kNearly = 2e-5;
constexpr double kFarthest = 1e5;  // The checker takes no value beyond it.

bool is_checkable(const Config& q) { return (q.array().abs() <= kFarthest).all(); }

std::string json_pair(const Proximity& pair) {
  JsonWriter json = JsonWriter::object().add("first", json_string(pair.first)).add("second", json_string(pair.second));
  return json.add("distance", json_number(pair.distance)).text();
}

/// A shot's share of the samples of the whole `duration`, and the instants that matter.
std::set<double> sample_times(const Story& story, double start, double end, double duration) {
  std::set<double> times{start, end};
  const int count = end > start ? static_cast<int>(std::ceil(kSamples * ((end - start) / duration))) : 0;
  for (int i = 1; i < count; ++i) times.insert(start + (end - start) * i / count);
  for (const double time : {story.fault.value_or(start), story.least_clearance ? story.least_clearance->time : start}) {
    if (time >= start && time <= end) times.insert(time);
  }
  return times;
}

/// The world in which only pairs with an obstacle are checked.
World obstacles_only(World world, const Robot& robot) {
  std::vector<std::string> own;
  for (const Link& link : robot.links()) {
    if (!link.collisions.empty()) own.push_back(link.name);
  }
  for (const AttachedBody& body : world.attached()) {
    if (std::ranges::count(own, body.name) == 0) own.push_back(body.name);
  }
  for (std::size_t i = 0; i < own.size(); ++i) {
    for (std::size_t k = 0; k < i; ++k) world.allow_collision(own[k], own[i]);
  }
  return world;
}

World without_obstacles(const World& world, const Robot& robot) {
  World bare;
  for (const AttachedBody& body : world.attached()) bare.attach(body);
  const auto is_own = [&](const std::string& name) {
    return robot.find_link(name) || std::ranges::count(world.attached(), name, &AttachedBody::name) > 0;
  };
  for (const auto& [first, second] : world.allowed_collisions()) {
    if (is_own(first) && is_own(second)) bare.allow_collision(first, second);
  }
  return bare;
}

/// Whether the verdict names both.
bool is_blamed(const Story& story, const Proximity& pair) {
  const auto is_named = [&story](const std::string& name) {
    return story.message.find(quote(name)) != std::string::npos;
  };
  return is_named(pair.first) && is_named(pair.second);
}

/// The shot's world, in which pairs that touch at a proved end of it, as a part does its table, are allowed to.
World with_rests_allowed(const Story& story, const Shot& shot, double start, CollisionWorkspace& workspace) {
  const CollisionChecker checker(shot.model, shot.world);
  World world = shot.world;
  for (const TrajectoryPoint* end : {&shot.motion.points().front(), &shot.motion.points().back()}) {
    const bool is_proved = !story.fault || start + end->time < *story.fault;
    // Where a plan has failed for another reason, what touches is at rest too.
    const bool is_beside_the_point = shot.motion.duration() == 0 && story.status != Status::kStartInCollision &&
                                     story.status != Status::kGoalInCollision;
    if (!(is_proved || is_beside_the_point) || !is_checkable(end->positions)) continue;
    for (const Proximity& pair : checker.contacts(end->positions, workspace)) {
      if (!is_blamed(story, pair)) world.allow_collision(pair.first, pair.second);
    }
  }
  return world;
}

void add_gaps(const Story& story, const Shot& shot, double start, double duration, JsonWriter& gaps) {
  CollisionWorkspace workspace;
  const Robot& robot = shot.model.group().robot();
  const World world = with_rests_allowed(story, shot, start, workspace);
  const CollisionChecker all(shot.model, world);
  const CollisionChecker outward(shot.model, obstacles_only(world, robot));
  const CollisionChecker inward(shot.model, without_obstacles(world, robot));
  for (const double time : sample_times(story, start, start + shot.motion.duration(), duration)) {
    const Config q = shot.motion.sample(time - start).positions;
    if (!is_checkable(q)) continue;
    const std::optional<Proximity> obstacle = outward.clearance(q, workspace);
    const std::optional<Proximity> self = inward.clearance(q, workspace);
    if (!obstacle && !self) continue;
    std::vector<Proximity> contacts;
    if (story.fault && time >= *story.fault) contacts = all.contacts(q, workspace);
    if (contacts.empty() && time == story.fault) {  // A proof stops just short of the contact.
      if (obstacle && obstacle->distance < world.margin() + kNearly) contacts.push_back(*obstacle);
      if (self && self->distance < kNearly) contacts.push_back(*self);
    }
    JsonWriter pairs = JsonWriter::list();
    for (std::size_t i = 0; i < std::min(contacts.size(), kMaxContacts); ++i) pairs.add(json_pair(contacts[i]));
    JsonWriter gap = JsonWriter::object().add("time", json_number(time)).add("contacts", pairs.text());
    if (obstacle) gap.add("obstacle", json_pair(*obstacle));
    if (self) gap.add("self", json_pair(*self));
    gaps.add(gap.text());
  }
}
}  // namespace

std::string json_gaps(const Story& story) {
  double duration = 0;
  for (const Shot& shot : story.shots) duration += shot.motion.duration();
  JsonWriter gaps = JsonWriter::list();
  double start = 0;
  for (const Shot& shot : story.shots) {
    add_gaps(story, shot, start, duration, gaps);
    start += shot.motion.duration();
  }
  return gaps.text();
}
}  // namespace clearway::detail
