#include "control/src/rollout.hpp"

#include <algorithm>

namespace clearway::detail {
namespace {
constexpr int kMaxSteps = 256;
/// Metres of travel between samples, for a short motion and for a long one. More sees farther, and misses more.
constexpr double kLeastSpacing = 0.05;
constexpr double kMaxSpacing = 0.12;
/// The first samples are closer, as the arm may start beside something.
constexpr double kFirstSpacing = 0.01;

/// The greatest part of a vector, each part weighted.
template <class Vector>
double largest(const Vector& vector, const Config& weights) {
  return vector.cwiseAbs().cwiseProduct(weights).maxCoeff();
}
}  // namespace

Rollout::Rollout(std::vector<double> leverage)
    : leverage_(Config::Map(leverage.data(), std::ssize(leverage))),
      start_(Config::Zero(leverage_.size())),
      start_velocity_(start_),
      per_velocity_(start_),
      per_acceleration_(start_),
      positions_(start_.size(), kMaxSamples),
      q_(start_),
      velocity_(start_),
      change_(start_) {}

void Rollout::start_from(std::span<const JointState> states, std::span<const Rates> rates) {
  braking_time_ = 0;
  for (Eigen::Index j = 0; j < start_.size(); ++j) {
    const Rates& most = rates[j];
    const double braking = most.velocity / most.acceleration + most.acceleration / most.jerk;
    start_[j] = states[j].position;
    start_velocity_[j] = states[j].velocity;
    per_velocity_[j] = 1 / most.velocity;
    per_acceleration_[j] = braking / most.velocity;
    braking_time_ = std::max(braking_time_, braking);
  }
}

double Rollout::seconds_between(const Config& from, const Config& to) const {
  return largest(to - from, per_velocity_);
}

bool Rollout::turns(const Config& q, const Config& velocity, const Config& waypoint) const {
  constexpr double kLeastBraking = 0.02;  // Seconds. An arm at rest turns once it is so near.
  const double braking = std::max(largest(velocity, per_acceleration_), kLeastBraking);
  return largest(waypoint - q, per_acceleration_) <= braking * braking / 2;
}

void Rollout::add_sample(const Config& q, double time) {
  positions_.col(samples_) = q;
  times_[samples_++] = time;
}

void Rollout::run(std::span<const Config> waypoints) {
  double length = 0;
  double seconds = 0;
  const Config* before = &start_;
  for (const Config& waypoint : waypoints) {
    length += (waypoint - *before).cwiseAbs().dot(leverage_);
    seconds += seconds_between(*before, waypoint);
    before = &waypoint;
  }
  const double spacing = std::clamp(1.3 * length / kMaxSamples, kLeastSpacing, kMaxSpacing);
  // A slow motion gets longer steps, in which it travels no more than half of that.
  const double h = std::max(braking_time_ / 10, seconds * spacing / std::max(2 * length, spacing));
  q_ = start_;
  velocity_ = start_velocity_;
  samples_ = 0;
  arrives_ = false;
  add_sample(q_, 0);
  std::size_t next = 0;
  double travel = 0;
  for (int step = 0; step < kMaxSteps && samples_ < kMaxSamples; ++step) {
    while (next + 1 < waypoints.size() && turns(q_, velocity_, waypoints[next])) ++next;
    const Config& waypoint = waypoints[next];
    const double left = largest(waypoint - q_, per_acceleration_);
    if (next + 1 == waypoints.size() && left <= h * h && largest(velocity_, per_acceleration_) <= 2 * h) {
      add_sample(waypoint, step * h + std::sqrt(2 * left));
      arrives_ = true;
      return;
    }
    // The share of what is left to cover in a second: at full speed, or at that from which whole steps can brake.
    const double rate = 1 / std::max(seconds_between(q_, waypoint), (h / 2 + std::sqrt(h * h / 4 + 2 * left)) / 2);
    change_ = rate * (waypoint - q_) - velocity_;
    velocity_ += h / std::max(largest(change_, per_acceleration_), h) * change_;
    q_ += h * velocity_;
    const double stride = h * velocity_.cwiseAbs().dot(leverage_);
    travel += stride;
    if (travel + stride / 2 < std::min(spacing, kFirstSpacing * samples_)) continue;
    add_sample(q_, (step + 1) * h);
    travel = 0;
  }
}
}  // namespace clearway::detail
