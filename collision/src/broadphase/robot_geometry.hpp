#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "collision/src/continuous/motion_bound.hpp"

namespace clearway::detail {
struct PreparedShape;

/// One collision shape (S) of a link, or an attached body, in the frame (F) that carries it.
struct Part {
  std::shared_ptr<const PreparedShape> shape;
  BodyId body;
  int cluster;  ///< The link nearest the root that it is fixed to. At 0 it is never checked against obstacles.
  int frame;
  Rigid X_FS;
};

/// The robot's geoms by frame, and the pairs of them that are checked. Immutable.
struct RobotGeometry {
  struct Frame {
    std::vector<const Geom*> geoms;  ///< Those that are checked against obstacles.
    Ball bound{};                    ///< Around all its geoms.
    MotionBound motion_bound;        ///< To the root.
  };
  /// A geom of frame B, and those of frame A that are checked against it.
  struct Target {
    const Geom* geom;
    PairKind kind;
    std::vector<const Geom*> against;
  };
  /// B is never after A in the tree. They are the same if only held joints lie between the geoms.
  struct FramePair {
    int a;
    int b;
    std::vector<Target> targets;
    bool has_obstacle_kind;
    MotionBound motion_bound;
  };

  /// The kind of a pair, or nothing if it is not checked.
  using KindOf = std::function<std::optional<PairKind>(const Part&, const Part&)>;

  /// @param slide_extents  By variable, the greatest distance from zero that its limits allow.
  RobotGeometry(FrameTree tree, std::vector<Part> parts, const KindOf& kind_of,
                const std::vector<double>& slide_extents);
  RobotGeometry(const RobotGeometry&) = delete;  // It points into itself.
  RobotGeometry& operator=(const RobotGeometry&) = delete;

  /// Calls `visit(a, b, kind)` with each pair within the robot.
  template <class Visit>
  void for_each_pair(const Visit& visit) const {
    for (const FramePair& pair : pairs) {
      for (const Target& target : pair.targets) {
        for (const Geom* geom : target.against) visit(*geom, *target.geom, target.kind);
      }
    }
  }

  FrameTree tree;
  std::vector<Part> parts;
  std::vector<Geom> geoms;  ///< One for each part.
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
