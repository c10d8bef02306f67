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
  ArmCourse(const Request& request, std::string prefix);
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

  /// Each of these three has the same names in the same order, though a name may have no shape.
  /// @param from, until  The times outside which only its base is there.
  [[nodiscard]] std::vector<Obstacle> in_time(double skew, double padding, double from = -Passage::kAlways,
                                              double until = Passage::kAlways) const;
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
  void follow_curve(const CellState& cell, const Trajectory& curve, const Deadline& deadline);
  [[nodiscard]] std::string name_of(const std::string& body) const;
  [[nodiscard]] std::vector<Obstacle> by_name(std::vector<Obstacle> parts) const;

  std::string prefix_;
  double end_;
  std::size_t pieces_ = 0;
  std::set<std::string> handled_;
  std::set<std::string> names_;
  std::vector<Obstacle> base_;
  std::map<std::string, Carrier> carriers_;
  std::vector<Stay> stays_;
};
}  // namespace clearway::detail
