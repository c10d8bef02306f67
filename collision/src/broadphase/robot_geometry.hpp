#pragma once
#include <functional>
#include <memory>
#include <vector>

#include "collision/src/continuous/motion_bound.hpp"

namespace clearway::detail {
struct PreparedShape;

/// One collision shape (S) of a link, or an attached body, in the frame (F) that carries it.
struct Part {
  std::shared_ptr<const PreparedShape> solid;
  int owner;
  int frame;
  Rigid X_FS;
  bool grounded;  ///< Joined rigidly to the root, and so never checked against obstacles.
};

/// The robot's bodies by frame, and the pairs of them that are checked. Immutable.
struct RobotGeometry {
  struct Frame {
    std::vector<const Geom*> bodies;  ///< Those that are checked against obstacles.
    Ball bound{};                     ///< Around all its bodies.
    MotionBound motion_bound;         ///< To the root.
  };
  /// A body of frame B, and those of frame A that are checked against it.
  struct Target {
    const Geom* body;
    std::vector<const Geom*> against;
  };
  /// B is never after A in the tree. They are the same if only held joints lie between the bodies.
  struct FramePair {
    int a;
    int b;
    std::vector<Target> targets;
    MotionBound motion_bound;
  };

  /// @param checked  Whether the bodies of two owners are checked against each other.
  /// @param slide_extents  By variable, the greatest distance from zero that its limits allow.
  RobotGeometry(FrameTree tree, std::vector<Part> parts, const std::function<bool(int, int)>& checked,
                const std::vector<double>& slide_extents);
  RobotGeometry(const RobotGeometry&) = delete;  // It points into itself.
  RobotGeometry& operator=(const RobotGeometry&) = delete;

  FrameTree tree;
  std::vector<Part> parts;
  std::vector<Geom> bodies;  ///< One for each part.
  std::vector<Geom> wraps;
  std::vector<Ball> balls;
  std::vector<Frame> frames;
  std::vector<FramePair> pairs;

  /// By variable, about how far any point moves for a unit of it. It sets step sizes, and no proof relies on it.
  std::vector<double> leverage;
  /// The filter errs by less than `error_rate * (size + the travel of all slides)`. See docs/proof.md.
  double size = 0;
  double error_rate = 0;
};
}  // namespace clearway::detail
