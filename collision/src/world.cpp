#include "clearway/collision/world.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "clearway/collision/internal/course.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "clearway/kinematics/internal/turns.hpp"

namespace clearway {
namespace {
template <class Body>
void require_valid(const char* kind, const Body& body, const Pose& pose) {
  if (body.name.empty()) throw InputError(std::string("an ") + kind + " has no name; give it one for messages to use");
  const char* mass = body.mass >= 0 && std::isfinite(body.mass) ? nullptr : "has a mass that is negative or not finite";
  for (const char* fault : {detail::fault_of(body.shape), detail::fault_of(pose), mass}) {
    if (fault != nullptr) throw InputError(std::string(kind).append(" ") + detail::quote(body.name) + " " + fault);
  }
}

/// Beyond these, the rounding of a time would shift a body by more than the proof allows for.
constexpr double kLatestKeyframe = 1e5;
constexpr double kFastestBody = 100;
constexpr double kWidestMargin = 1e3;
constexpr double kWidestSkew = 20;

void admit(Obstacle& obstacle) {
  const auto refuse = [&obstacle](const std::string& fault) {
    throw InputError("obstacle " + detail::quote(obstacle.name) + " " + fault);
  };
  if (!(obstacle.growth >= 0 && obstacle.growth <= kFastestBody))
    refuse("has the growth " + detail::number(obstacle.growth) + ", which must be from 0 to 100 m/s");
  if (!std::isfinite(obstacle.grows_from)) refuse("grows from a time that is not a finite number");
  if (!(obstacle.skew >= 0 && obstacle.skew <= kWidestSkew))
    refuse("has the skew " + detail::number(obstacle.skew) + ", which must be from 0 to 20 s");
  const Keyframe* before = nullptr;
  for (const Keyframe& key : obstacle.motion) {
    require_valid("obstacle", obstacle, key.X_WB);
    const auto at = [&key] { return " at " + detail::number(key.time) + " s"; };
    if (!(std::abs(key.time) <= kLatestKeyframe))
      refuse("has a pose" + at() + "; times are in seconds from the start of the trajectory, and at most 100000");
    if (before != nullptr) {
      const double span = key.time - before->time;
      if (span <= 0)
        refuse("has a pose" + at() + " after one at " + detail::number(before->time) + " s; times must rise");
      const Pose step = before->X_WB.inverse() * key.X_WB;
      if (std::max(step.translation().norm(), Eigen::AngleAxisd(step.linear()).angle()) > kFastestBody * span + 1e-9)
        refuse("moves faster than 100 m/s or rad/s to its pose" + at() + "; poses are in metres and times in seconds");
    }
    before = &key;
  }
  obstacle.X_WB = obstacle.pose_at(0);
  require_valid("obstacle", obstacle, obstacle.X_WB);
}

double valid_margin(double margin) {
  if (margin >= 0 && margin <= kWidestMargin) return margin;
  throw InputError("the margin is " + detail::number(margin) + ", but must be from 0 to 1000 m");
}

template <class Body>
std::vector<std::string> names_of(const std::vector<Body>& bodies, std::vector<std::string> names = {}) {
  for (const Body& body : bodies) names.push_back(body.name);
  return names;
}

void put(std::vector<Margin>& margins, Margin margin) {
  std::erase_if(margins, [&margin](const Margin& old) {
    return std::minmax(old.first, old.second) == std::minmax(margin.first, margin.second);
  });
  margins.push_back(std::move(margin));
}
}  // namespace

Pose Obstacle::pose_at(double time) const {
  if (passage && passage->course) return detail::to_pose(passage->course->pose(time)) * passage->X_CB;
  if (motion.empty()) return X_WB;
  const auto next = std::ranges::upper_bound(motion, time, {}, &Keyframe::time);
  if (next == motion.begin()) return next->X_WB;
  if (next == motion.end()) return motion.back().X_WB;
  return detail::to_pose(detail::Course({next - 1, 2}).pose(time));
}

const Shape& detail::no_shape() {
  static const Shape nothing = PointCloud({}, 1);
  return nothing;
}

void detail::WorldEditor::replace(World& world, std::vector<Obstacle> parts) {
  std::set<std::string_view> names;
  for (const Obstacle& part : parts) names.insert(part.name);
  const auto is_named = [&names](const Obstacle& body) { return names.contains(body.name); };
  std::vector<Obstacle>& all = world.obstacles_;
  const auto place = std::ranges::find_if(all, is_named) - all.begin();
  std::erase_if(all, is_named);
  all.insert(all.begin() + place, std::make_move_iterator(parts.begin()), std::make_move_iterator(parts.end()));
}

World::World(std::vector<Obstacle> obstacles) : obstacles_(std::move(obstacles)) {
  for (Obstacle& obstacle : obstacles_) admit(obstacle);
}

void World::add(Obstacle obstacle) {
  admit(obstacle);
  obstacles_.push_back(std::move(obstacle));
}

void World::attach(AttachedBody body) {
  require_valid("attached body", body, body.X_LB);
  if (std::holds_alternative<PointCloud>(body.shape)) {
    throw InputError("attached body " + detail::quote(body.name) +
                     " is a point cloud, which only an obstacle can be; attach a mesh or a primitive around it");
  }
  attached_.push_back(std::move(body));
}

void World::move(std::string_view name, const Pose& X_WB) {
  const auto first = std::ranges::find(obstacles_, name, &Obstacle::name);
  if (first == obstacles_.end()) {
    throw InputError("there is no obstacle " + detail::quote(name) + detail::did_you_mean(name, names_of(obstacles_)));
  }
  require_valid("obstacle", *first, X_WB);
  const Pose change = X_WB * first->X_WB.inverse();
  for (auto part = first; part != obstacles_.end(); ++part) {
    if (part->name != name) continue;
    part->X_WB = part == first ? X_WB : change * part->X_WB;
    part->motion.clear();
  }
}

void World::remove(std::string_view name) {
  const std::string own(name);  // `name` may be in what is erased.
  const auto named = [&own](const auto& body) { return body.name == own; };
  if (std::erase_if(obstacles_, named) + std::erase_if(attached_, named) == 0) {
    throw InputError("there is no obstacle or attached body " + detail::quote(name) +
                     detail::did_you_mean(name, names_of(obstacles_, names_of(attached_))));
  }
  const auto names_it = [&own](const auto& pair) { return pair.first == own || pair.second == own; };
  std::erase_if(allowed_, names_it);
  std::erase_if(margins_, names_it);
}

World World::after(double seconds) const {
  if (!std::isfinite(seconds)) throw InputError("the time is " + detail::number(seconds) + ", but must be finite");
  World later = *this;
  for (Obstacle& obstacle : later.obstacles_) {
    obstacle.grows_from -= seconds;
    std::vector<Keyframe>& keys = obstacle.motion;
    if (keys.empty()) continue;
    // As much of its past is kept as any skew can reach.
    const Keyframe now{seconds - kWidestSkew, obstacle.pose_at(seconds - kWidestSkew)};
    if (now.time >= keys.front().time) {
      // A leg that is all but over would be too short to give its speed.
      std::erase_if(keys, [&now](const Keyframe& key) { return key.time < now.time + 1e-11; });
      keys.insert(keys.begin(), now);
    }
    for (Keyframe& key : keys) key.time -= seconds;
    admit(obstacle);
  }
  return later;
}

World World::at(double time) const {
  World still = after(time);
  for (Obstacle& obstacle : still.obstacles_) {
    if (const auto passage = obstacle.passage) {
      if (passage->course) obstacle.X_WB = obstacle.pose_at(time);
      if (time < passage->from || time > passage->until) obstacle.shape = detail::no_shape();
      obstacle.passage.reset();
    }
    obstacle.motion.clear();
    const double grown = std::exchange(obstacle.growth, 0) * std::max(-obstacle.grows_from, 0.0);
    if (grown == 0) continue;
    const auto is_own = [&obstacle](const Margin& one) { return one.first == obstacle.name && one.second.empty(); };
    const auto own = std::ranges::find_if(margins_, is_own);
    still.set_margin(obstacle.name, std::min((own != margins_.end() ? own->distance : margin_) + grown, kWidestMargin));
  }
  return still;
}

void World::allow_collision(std::string first, std::string second) {
  if (first.empty() || second.empty()) throw InputError("an allowed collision needs two names");
  allowed_.emplace_back(std::move(first), std::move(second));
}

void World::set_margin(double margin) { margin_ = valid_margin(margin); }

void World::set_margin(std::string name, double margin) {
  if (name.empty()) throw InputError("a margin for one link or body needs its name");
  put(margins_, {std::move(name), "", valid_margin(margin)});
}

void World::set_margin(std::string first, std::string second, double margin) {
  if (first.empty() || second.empty()) throw InputError("a margin for a pair needs two names");
  put(margins_, {std::move(first), std::move(second), valid_margin(margin)});
}

void World::set_self_margin(double margin) { self_margin_ = valid_margin(margin); }

void World::set_zone(std::optional<Zone> zone) {
  if (zone) {
    for (const char* fault : {detail::fault_of(zone->box), detail::fault_of(zone->X_WZ)}) {
      if (fault != nullptr) throw InputError(std::string("the zone ") + fault);
    }
  }
  zone_ = std::move(zone);
}
}  // namespace clearway
