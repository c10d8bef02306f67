#include "clearway/collision/world.hpp"

#include "clearway/core/error.hpp"
#include "collision/src/solid.hpp"
#include "core/src/text.hpp"
#include "core/src/validate.hpp"

namespace clearway {
namespace {
void require_valid(const char* kind, const std::string& name, const Shape& shape, const Pose& pose) {
  if (name.empty()) throw InputError(std::string("an ") + kind + " has no name; give it one for messages to use");
  for (const char* fault : {detail::fault_of(shape), detail::fault_of(pose)}) {
    if (fault != nullptr) throw InputError(std::string(kind) + " " + detail::quote(name) + " " + fault);
  }
}
std::shared_ptr<const detail::Solid> prepare(const Obstacle& obstacle) {
  require_valid("obstacle", obstacle.name, obstacle.shape, obstacle.X_WB);
  return detail::prepare_fixed(obstacle.shape);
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
  require_valid("attached body", body.name, body.shape, body.X_LB);
  if (!(body.mass >= 0) || !std::isfinite(body.mass)) {
    throw InputError("attached body " + detail::quote(body.name) + " has a mass that is negative or not finite");
  }
  attached_solids_.push_back(detail::prepare_moving(body.shape));
  attached_.push_back(std::move(body));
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
}  // namespace clearway
