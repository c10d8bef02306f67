#include "collision/src/continuous/motion_bound.hpp"

#include <algorithm>

namespace clearway::detail {
MotionBound::MotionBound(const FrameTree& tree, int from, int to, const std::vector<Ball>& balls) {
  // Each ball grows into one that holds it at every angle of the joints passed so far.
  std::vector<std::pair<Vec3, double>> swept;
  swept.reserve(balls.size());
  for (const Ball& ball : balls) swept.emplace_back(centre_of(ball), ball.outer);
  const auto pass = [&](int frame) {
    Step step{frame, tree.frames[frame].slides, 0};
    for (auto& [centre, radius] : swept) {
      if (step.slides) break;
      radius += std::sqrt(centre.x * centre.x + centre.y * centre.y);
      centre = {0, 0, centre.z};
      step.reach = std::max(step.reach, radius * (1 + 1e-5) + 1e-6 * std::abs(centre.z));  // Balls are rounded.
    }
    steps_.push_back(step);
  };
  std::vector<int> downwards;
  while (from != to) {
    if (from < to) {
      downwards.push_back(to);
      to = tree.frames[to].parent;
      continue;
    }
    pass(from);
    for (auto& ball : swept) ball.first = tree.frames[from].X_PJ.apply(ball.first);
    from = tree.frames[from].parent;
  }
  for (auto frame = downwards.rbegin(); frame != downwards.rend(); ++frame) {
    for (auto& ball : swept) ball.first = tree.frames[*frame].X_PJ.unapply(ball.first);
    pass(*frame);
  }
}
}  // namespace clearway::detail
