#pragma once
#include <utility>

#include "clearway/collision/internal/sampled_check.hpp"
#include "control/src/rollout.hpp"

namespace clearway::detail {
/// What a rollout would meet, with each obstacle where it will be by then. It is sampled, and proves nothing.
struct Forecast {
  bool is_blocked = false;
  Hindrance mover{};       ///< The pair, if it is a moving body that blocks it.
  int blocked_sample = 0;  ///< Where that body does.
  int last_roomy = 0;      ///< The last sample before that at which the arm could stand with room to spare, or 0.
  bool ends_roomy = true;  ///< Whether it could at the end.
  bool is_hit = false;     ///< Whether the arm is too slow to leave a moving body's way.
  double penalty = 0;      ///< In seconds, for having little room.
};

/// Makes forecasts, and counts the work. Only the constructor allocates.
class Forecaster {
 public:
  /// What to look at.
  struct Scope {
    bool still = true;     ///< Obstacles that stand still, and the arm itself.
    bool room = true;      ///< How much room it leaves them.
    bool exposed = false;  ///< The arm starts in a moving body's way, so it may be there for as long as it is not hit.
  };

  explicit Forecaster(Eigen::Index joints) : joints_(joints), batch_(kBatch * joints) {}

  /// For a rollout that starts now.
  [[nodiscard]] Forecast operator()(Cell& cell, const Shield& shield, const Rollout& rollout, const Scope& scope);
  /// A quick look at a few samples from all over a rollout, and only for what stands still.
  [[nodiscard]] bool may_be_free(Cell& cell, const Shield& shield, const Rollout& rollout);
  /// Whether nothing that stands still is in the way at `q`.
  [[nodiscard]] bool is_free(Cell& cell, const Shield& shield, const Config& q);
  /// The moving body that would hit an arm that stands at `q` from so many seconds on, as the shield asks of a stop.
  [[nodiscard]] Hindrance threat(Cell& cell, const Shield& shield, const double* q, double from);

  /// The checks since the last call. Each is of up to eight samples, or of one place against the moving bodies.
  int take_checks() { return std::exchange(checks_, 0); }

 private:
  static constexpr int kBatch = 8;

  [[nodiscard]] bool are_free(Cell& cell, const ContactTable& table, const double* first, int count);
  [[nodiscard]] Hindrance meets(Cell& cell, const ContactTable& table, double now, const double* q, double from,
                                double to);
  /// Looks at the samples before `end` for moving bodies.
  void add_movers(Cell& cell, const Shield& shield, const Rollout& rollout, int end, bool exposed, Forecast& forecast);

  Eigen::Index joints_;
  int checks_ = 0;
  SampledCheckHints hints_;
  std::vector<double> batch_;
};
}  // namespace clearway::detail
