#include "planning/src/timing/shortcut.hpp"

namespace clearway::detail {
namespace {
/// More shortcuts make a motion quicker, and its planning slower.
constexpr int kTriesPerCorner = 6;
/// A motion that takes no more than this times the least possible is left as it is, unless it is being refined.
constexpr double kQuickEnough = 1.03;
/// A shortcut is first looked at in so many places, which rules out most for little work.
constexpr int kPreviews = 8;

bool try_shortcut(MotionValidator& validator, GridMotion& motion, int from, int to) {
  const int count = motion.fewest_steps(from, to);
  std::vector<double>& positions = validator.preview;
  return count < to - from && motion.preview(from, to, count, kPreviews, positions) &&
         sampled_check(validator.clear_query(), positions, validator.hints) &&
         motion.shortcut(from, to, count, [&validator](const Spline& curve) { return validator.is_valid(curve); });
}
}  // namespace

GridMotion round_corners(MotionValidator& validator, GridMotion motion) {
  const std::vector<int>& corners = motion.corner_places();
  if (try_shortcut(validator, motion, corners.front(), corners.back())) return motion;
  // From the last corner to the first, so that the places of those still to come stay as they are.
  for (std::size_t i = corners.size() - 2; i > 0; --i) {
    const int before = corners[i] - corners[i - 1];
    const int after = std::min(corners[i + 1], motion.steps()) - corners[i];
    for (double share = 1; share > 0.1; share *= 0.65) {
      if (try_shortcut(validator, motion, corners[i] - static_cast<int>(share * before),
                       corners[i] + static_cast<int>(share * after)))
        break;
    }
  }
  const int tries = kTriesPerCorner * static_cast<int>(corners.size());
  const double enough = corners.front() > 0 ? 0 : kQuickEnough * motion.fewest_steps(0, motion.steps());
  const bool knows_least = enough < kQuickEnough * motion.steps();
  return shortcut(validator, std::move(motion), tries, knows_least ? enough : 0);
}

GridMotion shortcut(MotionValidator& validator, GridMotion motion, int tries, double enough) {
  for (int i = 0; i < tries && motion.steps() > enough; ++i) {
    const int steps = motion.steps();
    const int middle = validator.random.below(steps + 1);
    const int half = 1 + validator.random.below(steps / 2 + 1);
    try_shortcut(validator, motion, std::max(middle - half, 0), std::min(middle + half, steps));
  }
  return motion;
}
}  // namespace clearway::detail
