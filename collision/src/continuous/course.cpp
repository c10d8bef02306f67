#include "clearway/collision/internal/course.hpp"

#include <algorithm>

#include "clearway/kinematics/internal/turns.hpp"

namespace clearway::detail {
Course::Course(std::span<const Keyframe> keys) {
  legs_.reserve(keys.size());
  legs_.push_back({keys.front().time, to_rigid(keys.front().X_WB)});
  for (const Keyframe& key : keys.subspan(1)) extend(key.time, to_rigid(key.X_WB));
}

void Course::extend(double time, const Rigid& X_WC) {
  Leg& leg = legs_.back();
  const double span = time - leg.time;
  if (!(span > 0)) return;
  leg.velocity = (1 / span) * (X_WC.p - leg.X_WC.p);
  leg.spin = (1 / span) * to_vec3(turn_between(leg.X_WC, X_WC));
  leg.speed = {norm(leg.velocity), norm(leg.spin)};
  const Speed gone{leg.gone.linear + span * leg.speed.linear, leg.gone.angular + span * leg.speed.angular};
  legs_.push_back({time, X_WC, gone});
}

void Course::cut_after(double time) {
  while (legs_.size() > 1 && end() > time) legs_.pop_back();
  legs_.back() = {end(), legs_.back().X_WC, legs_.back().gone};
}

const Course::Leg& Course::leg_at(double time) const {
  return *std::prev(std::ranges::upper_bound(legs_.begin() + 1, legs_.end(), time, {}, &Leg::time));
}

Rigid Course::pose(double time) const {
  const Leg& leg = leg_at(time);
  const double passed = std::max(time - leg.time, 0.0);
  Rigid X_WC = turned(leg.X_WC, to_eigen(passed * leg.spin));
  X_WC.p = X_WC.p + passed * leg.velocity;
  return X_WC;
}

double Course::travel(double from, double to, double radius) const {
  const auto gone_by = [this, radius](double time) {
    const Leg& leg = leg_at(time);
    const double passed = std::max(time - leg.time, 0.0);
    return leg.gone.linear + passed * leg.speed.linear + radius * (leg.gone.angular + passed * leg.speed.angular);
  };
  return std::max(gone_by(to) - gone_by(from), 0.0);
}

std::optional<double> Course::keyframe_between(double from, double to) const {
  const auto next = std::ranges::upper_bound(legs_, from + (to - from) / 2, {}, &Leg::time);
  if (next != legs_.end() && next->time < to) return next->time;
  if (next == legs_.begin()) return std::nullopt;
  const double time = std::prev(next)->time;
  return from < time && time < to ? std::optional(time) : std::nullopt;
}

Course::Speed Course::speed(double time) const {
  const Leg& leg = leg_at(time);
  return time < leg.time ? Speed{0, 0} : leg.speed;
}
}  // namespace clearway::detail
