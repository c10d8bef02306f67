#include "clearway/collision/world.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "collision/src/geometry/prepared_shape.hpp"
#include "collision/src/world_access.hpp"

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

std::shared_ptr<const detail::PreparedShape> prepare(const Obstacle& obstacle) {
  require_valid("obstacle", obstacle, obstacle.X_WB);
  return detail::prepare_fixed(obstacle.shape);
}

template <class Body>
std::vector<std::string> names_of(const std::vector<Body>& bodies, std::vector<std::string> names = {}) {
  for (const Body& body : bodies) names.push_back(body.name);
  return names;
}

/// Takes out the bodies whose names are `unwanted`, with their solids. Returns whether there were any.
template <class Body, class Solids, class Unwanted>
bool erase_bodies(std::vector<Body>& bodies, Solids& solids, const Unwanted& unwanted) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (unwanted(bodies[i].name)) continue;
    std::swap(bodies[kept], bodies[i]);
    std::swap(solids[kept++], solids[i]);
  }
  const bool found = kept < bodies.size();
  bodies.resize(kept);
  solids.resize(kept);
  return found;
}
}  // namespace

World::World(std::vector<Obstacle> obstacles) : obstacles_(std::move(obstacles)) {
  obstacle_solids_.reserve(obstacles_.size());
  for (const Obstacle& obstacle : obstacles_) obstacle_solids_.push_back(prepare(obstacle));
}

void World::add(Obstacle obstacle) {
  obstacle_solids_.push_back(prepare(obstacle));
  obstacles_.push_back(std::move(obstacle));
}

void World::attach(AttachedBody body) {
  require_valid("attached body", body, body.X_LB);
  if (std::holds_alternative<PointCloud>(body.shape)) {
    throw InputError("attached body " + detail::quote(body.name) +
                     " is a point cloud, which only an obstacle can be; attach a mesh or a primitive around it");
  }
  attached_solids_.push_back(detail::prepare_moving(body.shape));
  attached_.push_back(std::move(body));
}

void World::move(std::string_view name, const Pose& X_WB) {
  const auto first = std::ranges::find(obstacles_, name, &Obstacle::name);
  if (first == obstacles_.end()) {
    throw InputError("there is no obstacle " + detail::quote(name) + detail::did_you_mean(name, names_of(obstacles_)));
  }
  require_valid("obstacle", *first, X_WB);
  const Pose change = X_WB * first->X_WB.inverse();
  first->X_WB = X_WB;
  for (auto part = std::next(first); part != obstacles_.end(); ++part) {
    if (part->name == name) part->X_WB = change * part->X_WB;
  }
}

void World::remove(std::string_view name) {
  const auto named = [own = std::string(name)](const std::string& other) { return other == own; };
  const bool was_obstacle = erase_bodies(obstacles_, obstacle_solids_, named);
  if (!erase_bodies(attached_, attached_solids_, named) && !was_obstacle) {
    throw InputError("there is no obstacle or attached body " + detail::quote(name) +
                     detail::did_you_mean(name, names_of(obstacles_, names_of(attached_))));
  }
  std::erase_if(allowed_, [&named](const NamePair& pair) { return named(pair.first) || named(pair.second); });
}

void World::allow_collision(std::string first, std::string second) {
  if (first.empty() || second.empty()) throw InputError("an allowed collision needs two names");
  allowed_.emplace_back(std::move(first), std::move(second));
}

void World::set_margin(double margin) {
  if (!(margin >= 0 && margin <= 1e3)) {
    throw InputError("the margin is " + detail::number(margin) + ", but must be from 0 to 1000 m");
  }
  margin_ = margin;
}

World detail::WorldAccess::with_only(const World& world, const std::string& obstacle) {
  World only;
  only.attached_ = world.attached_;
  only.attached_solids_ = world.attached_solids_;
  for (std::size_t i = 0; i < world.obstacles_.size(); ++i) {
    if (world.obstacles_[i].name != obstacle) continue;
    only.obstacles_.push_back(world.obstacles_[i]);
    only.obstacle_solids_.push_back(world.obstacle_solids_[i]);
  }
  return only;
}
}  // namespace clearway
