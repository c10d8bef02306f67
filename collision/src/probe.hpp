#pragma once
#include <memory>
#include <optional>
#include <vector>

#include "clearway/collision/checker.hpp"

namespace clearway::detail {
class Spline;
class Wraps;
struct Geom;

/// @throws InputError, which calls the configuration `what`, unless it suits the group and is small enough to check.
void require_checkable(ConfigView q, const JointGroup& group, const char* what);

/// Two bodies that are near each other. Valid while its probe is.
struct Touch {
  const Geom* a;
  const Geom* b;
  NamePair names;
  bool attached;  ///< The first is an attached body.
  bool obstacle;  ///< The second is an obstacle.
  bool still;     ///< No joint of the group moves the first.
};

/// The planner's view of a checker: quick guesses to search with, and proofs for what the search finds.
/// It checks no arguments, and belongs to one thread.
class Probe {
 public:
  explicit Probe(const CollisionChecker& checker);
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  ~Probe();

  /// By joint, about how many metres any point of the robot moves for a unit of it.
  [[nodiscard]] const std::vector<double>& leverage() const;

  /// Exact, as `CollisionChecker::is_free`.
  [[nodiscard]] bool is_free(const double* q);

  /// The pairs that are not free, and those with an obstacle that are no more than `room` from being so.
  [[nodiscard]] std::vector<Touch> touches(const double* q, double room);
  /// As in `Proximity`.
  [[nodiscard]] double distance(const double* q, const Touch& touch);
  /// A short shift of the first body, in the world's axes, that would take it more than `gap` from the second.
  [[nodiscard]] Eigen::Vector3d way_out(const double* q, const Touch& touch, double gap);

  /// Proofs. Each is true only if the motion is free at every instant, given that one of its ends is free.
  [[nodiscard]] bool proves(const double* from, const double* to);
  [[nodiscard]] bool proves(const Spline& curve);

  /// The same, but it asks for no more than the real shapes need, where the two above may keep to wraps: see wraps.hpp.
  [[nodiscard]] bool proves_unwrapped(const Spline& curve);
  /// Lets guesses and proofs reach a free configuration, however near an obstacle it is.
  void make_room_at(const double* q);

  /// Guesses, from samples and simplified shapes. Either answer may be wrong, by a few millimetres or by an obstacle
  /// that fits between two samples. A motion's first configuration is not sampled.
  [[nodiscard]] bool seems_free(const double* q);
  [[nodiscard]] bool seems_free(const double* from, const double* to);
  [[nodiscard]] bool seems_free(const Spline& curve);

  /// Appends the walls around a configuration, as in walls.hpp, and returns how many blocks they fill.
  int find_walls(const double* q, std::vector<float>& blocks);

  /// From now on, a guess says "blocked" only if the real shapes collide. Slower, but it misses no narrow way.
  void stop_simplifying() { simplified_ = false; }

 private:
  template <class Load>
  [[nodiscard]] bool glance(int batches, const Load& load);
  [[nodiscard]] bool settle_suspects();
  [[nodiscard]] bool is_watched(const Geom* a, const Geom* b) const;
  [[nodiscard]] int batches_for(double travel) const;

  std::shared_ptr<const PreparedWorld> prepared_;
  std::unique_ptr<Scratch> scratch_;
  std::unique_ptr<Wraps> wraps_;
  bool simplified_ = true;
  /// Neighbours on the robot are always close, and seldom collide unseen by their inner balls. A guess looks closer
  /// only at those that have failed a proof.
  std::vector<std::pair<const Geom*, const Geom*>> watched_;
};
}  // namespace clearway::detail
