#include "control/src/forecast.hpp"

#include <algorithm>

#include "clearway/collision/internal/real_time.hpp"

namespace clearway::detail {
namespace {
/// Seconds of penalty for a second with little room, for ending so beside a moving body's way, and for being hit.
constexpr double kCrampedRate = 1;
constexpr double kCrampedEnd = 0.5;
constexpr double kHit = 10;
/// Seconds by which the arm may be earlier than a rollout says. More waits longer behind a moving body.
constexpr double kEarly = 0.05;
/// Samples of a rollout that are checked against moving bodies. The steps between them shrink as the arm nears its end.
constexpr int kMaxMoverSamples = 12;
/// Runs of GJK for one of those. A place that needs more is too close to call, and counts as in the way.
constexpr int kRunsForPlace = 24;
}  // namespace

bool Forecaster::are_free(Cell& cell, const ContactTable& table, const double* first, int count) {
  ++checks_;
  return sampled_check(cell.query(table, 0), std::span(first, count * joints_), hints_);
}

Hindrance Forecaster::meets(Cell& cell, const ContactTable& table, double now, const double* q, double from,
                            double to) {
  ++checks_;
  int runs = kRunsForPlace;
  const auto contact = bounded_standing_check(cell.query(table, now), q, from, std::max(to, from + 1e-3), runs);
  return contact ? cell.collision(contact->pair) : Hindrance{};
}

Hindrance Forecaster::threat(Cell& cell, const Shield& shield, const double* q, double from) {
  if (!has_movers(*cell.prepared)) return {};
  return meets(cell, cell.table(), shield.time(), q, from, cell.proved_until - shield.time());
}

bool Forecaster::is_free(Cell& cell, const Shield& shield, const Config& q) {
  return are_free(cell, shield.table(cell), q.data(), 1);
}

bool Forecaster::may_be_free(Cell& cell, const Shield& shield, const Rollout& rollout) {
  for (int i = 0; i < kBatch; ++i)
    std::copy_n(rollout.position(rollout.samples() * (i + 1) / (kBatch + 1)), joints_, &batch_[i * joints_]);
  return are_free(cell, shield.table(cell), batch_.data(), kBatch);
}

void Forecaster::add_movers(Cell& cell, const Shield& shield, const Rollout& rollout, int end, bool exposed,
                            Forecast& forecast) {
  const double now = shield.time();
  const double until = cell.proved_until - now;
  const int stride = (end + kMaxMoverSamples - 2) / kMaxMoverSamples;
  double before = 0;
  for (int k = 1 + (end - 2) % stride; k < end; k += stride) {
    const double* q = rollout.position(k);
    const double time = rollout.time(k);
    const double seconds = time - std::exchange(before, time);
    const double from = std::max(time - kEarly, 0.0);
    forecast.ends_roomy = !meets(cell, cell.roomy_table, now, q, from, until);
    if (forecast.ends_roomy) {
      forecast.last_roomy = k;
      exposed = false;
      continue;
    }
    forecast.penalty += kCrampedRate * seconds;
    const Hindrance mover = meets(cell, shield.table(cell), now, q, from, until);
    exposed = exposed && mover;
    if (!mover) continue;
    if (!exposed || k + 1 == end) {
      forecast.is_blocked = true;
      forecast.mover = mover;
      forecast.blocked_sample = k;
      return;
    }
    const double left = rollout.time(k + stride) + rollout.braking_time();
    if (!meets(cell, shield.table(cell), now, q, from, left)) continue;
    forecast.is_hit = true;
    forecast.penalty += kHit;
  }
  if (!forecast.ends_roomy) forecast.penalty += kCrampedEnd;
}

Forecast Forecaster::operator()(Cell& cell, const Shield& shield, const Rollout& rollout, const Scope& scope) {
  Forecast forecast;
  int end = rollout.samples();
  for (int first = 1; scope.still && first < end; first += kBatch) {
    const int count = std::min(kBatch, end - first);
    if (scope.room && are_free(cell, cell.roomy_table, rollout.position(first), count)) continue;
    if (scope.room) forecast.penalty += kCrampedRate * (rollout.time(first + count - 1) - rollout.time(first - 1));
    if (are_free(cell, shield.table(cell), rollout.position(first), count)) continue;
    forecast.is_blocked = true;
    end = first;
  }
  if (end > 1 && has_movers(*cell.prepared)) add_movers(cell, shield, rollout, end, scope.exposed, forecast);
  return forecast;
}
}  // namespace clearway::detail
