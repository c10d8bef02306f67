#pragma once
#include "collision/src/continuous/motion_bound.hpp"
#include "collision/src/narrowphase/discrete_check.hpp"

namespace clearway::detail {
/// How long a proof goes on halving the intervals that it cannot settle. To give up is to report a contact.
class Halving {
 public:
  /// Batches or halvings between two looks at the clock.
  static constexpr int kStepsPerDeadlineCheck = 8;

  Halving(ContactSearch search, const Deadline& deadline) : search_(search), deadline_(deadline) {}

  [[nodiscard]] bool seeks_first() const { return search_ == ContactSearch::kFirst; }
  void begin_batch() { splits_ = search_ == ContactSearch::kQuick ? splits_ : 0; }
  /// Counts one more, and says whether that is too many. @throws Interrupted
  [[nodiscard]] bool is_exhausted(int depth) {
    if (++splits_ % kStepsPerDeadlineCheck == 0) deadline_.check();
    return depth >= kDeepest || splits_ > (search_ == ContactSearch::kQuick ? kQuickSplits : kSplitsInBatch);
  }

  /// Whether to test the middle of an interval for a contact. One that is found there need not be the first.
  [[nodiscard]] bool looks_inside(const PointMotion& motion) const { return !seeks_first() || motion.travel < 1e-6; }
  /// Whether an interval in which a pair could not be shown apart is not worth halving.
  [[nodiscard]] bool is_too_close_to_call(const PointMotion& motion, double gap) const {
    if (search_ != ContactSearch::kQuick) return motion.travel < 1e-10;
    return motion.travel < 1e-7 || (motion.sag < kQuickShareOfGap * gap && motion.travel < 2 * gap);
  }
  [[nodiscard]] static Effort effort_for(const PointMotion& motion) {
    return motion.sag > kSagWorthSplitting ? Effort::kHulls : Effort::kExact;
  }

 private:
  static constexpr int kDeepest = 60;
  /// A proof that needs more work than this fails. It takes a long graze within about a micrometre to need so much.
  static constexpr int kQuickSplits = 4'000;
  static constexpr int kSplitsInBatch = 200'000;
  /// While the sag is more than this, splitting an interval gains more than opening a near-convex mesh.
  static constexpr double kSagWorthSplitting = 2e-4;
  /// A quick check may refuse a motion that keeps a distance by less than about this share of it.
  static constexpr double kQuickShareOfGap = 0.05;

  ContactSearch search_;
  const Deadline& deadline_;
  int splits_ = 0;
};
}  // namespace clearway::detail
