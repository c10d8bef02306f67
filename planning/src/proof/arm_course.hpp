#pragma once
#include <map>
#include <set>

#include "clearway/collision/internal/course.hpp"
#include "planning/src/proof/proof.hpp"

namespace clearway::detail {
/// The bodies of a shared world that an arm's steps attach, add, move or remove. Not those that it starts with.
[[nodiscard]] std::set<std::string> handled_bodies(const Request& request);

/// Where an arm, and all that it handles, is at each time: what it is to the other arms. It is made from proved pieces.
/// After the last of them everything stays as it is.
class ArmCourse {
 public:
  /// No point of a link or its load is farther than this from where its keyframes put it, in metres. Less takes more
  /// keyframes.
  static constexpr double kPadding = 1e-3;

  /// The arm standing at its start. @param prefix  For the names of its links, and of the bodies that it starts with.
  /// @param obstacle_skew  What the request has added to the skew of each obstacle that moves.
  ArmCourse(const Request& request, std::string prefix, double obstacle_skew);
  ArmCourse(ArmCourse&&) = default;
  ArmCourse& operator=(ArmCourse&&) = default;
  ArmCourse(const ArmCourse&) = delete;
  ArmCourse& operator=(const ArmCourse&) = delete;
  ~ArmCourse() = default;

  /// Obstacles that it has given out see the change too. @throws Interrupted
  void follow(const ProvedPiece& proved, const Deadline& deadline);
  /// A state to go back to.
  struct Mark {
    double time;
    std::size_t stays;
    std::size_t pieces;
  };
  [[nodiscard]] Mark mark() const { return {end_, stays_.size(), pieces_}; }
  void go_back(const Mark& mark);
  /// Whether a body has come to lie somewhere since then.
  [[nodiscard]] bool has_left_bodies_since(const Mark& mark) const;

  /// How another arm sees it.
  struct View {
    double skew;           ///< Between the two arms.
    double obstacle_skew;  ///< Between that arm and the clock of the obstacles that move.
    double padding;
    double from = -Passage::kAlways;  ///< Outside these two times only its base is there.
    double until = Passage::kAlways;
  };
  /// Each of these three has the same names in the same order, though a name may have no shape.
  [[nodiscard]] std::vector<Obstacle> in_time(const View& view) const;
  /// Still obstacles: the arm at its start and its end, and each place at which a body lies.
  [[nodiscard]] std::vector<Obstacle> parked() const;
  /// Only the links that never move.
  [[nodiscard]] std::vector<Obstacle> base() const;

 private:
  struct Carrier {
    double radius;  ///< Of its own shapes, about its origin.
    std::shared_ptr<Course> course;
  };
  /// A part of a link or body that stays on one link, or in the world, for a time.
  struct Stay {
    Obstacle body;
    Passage passage;
    std::size_t ended_by = 0;  ///< The count of pieces when it ended.
  };

  void add_carrier(const CellState& cell, const std::string& link);
  void begin_stay(const CellState& cell, const std::string& name, double time);
  void add_ends_of_set(const ProvedPiece& proved, const std::vector<std::string>& joints, const Deadline& deadline);
  static void follow_curve(const CellState& cell, const Trajectory& curve,
                           const std::map<std::string, Carrier>& carriers, const Deadline& deadline);
  [[nodiscard]] std::string name_of(const std::string& body) const;
  [[nodiscard]] std::vector<Obstacle> by_name(std::vector<Obstacle> parts) const;

  std::string prefix_;
  double obstacle_skew_;
  double end_;
  std::size_t pieces_ = 0;
  std::set<std::string> handled_;
  std::set<std::string> names_;
  std::vector<Obstacle> base_;
  std::map<std::string, Carrier> carriers_;
  std::vector<Stay> stays_;
};
}  // namespace clearway::detail
