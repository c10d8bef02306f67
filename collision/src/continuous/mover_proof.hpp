#pragma once
#include <span>

#include "collision/src/continuous/halving.hpp"

namespace clearway::detail {
/// A clearance from a body with a skew is found to about twice so many metres.
constexpr double kSkewedClearancePrecision = 1e-3;

/// The part of the continuous check that is about obstacles which change. The query must have a clock.
class MoverProof {
 public:
  MoverProof(const Query& query, const Spline& curve, ContactSearch search)
      : query_(query), curve_(curve), halving_(search, query.deadline), clock_(query.clock.value_or(0)) {}

  /// A body that is not there at `from`, but may be between then and `to`, and is inside the robot or holds some of it.
  [[nodiscard]] std::optional<Contact> find_nested(double from, double to, double table_time);
  /// Proves the batch that is in the scratch memory, with its frames' poses and motions, and then returns nothing.
  /// @param error  Of those poses.
  /// @param known  A contact that was found in it already. It is returned, unless an earlier one is sought and found.
  [[nodiscard]] std::optional<Contact> prove_batch(std::span<const double> times, double table_time, double error,
                                                   const std::optional<Contact>& known);

 private:
  /// Where a frame (A) of the robot is at a time of the curve.
  struct Moment {
    double time;
    Rigid X_RA;
  };
  /// Each time between two moments, with each time of the mover's between `first` and `last`.
  struct Cell {
    Moment from;
    Moment to;
    PointMotion own;
    double first;
    double last;
  };
  struct Pair {
    const Mover& mover;
    CandidatePair candidate;
    PairTest test;
    Vec3 direction;
  };

  void prove_against(const Mover& mover, std::span<const double> times, double table_time, double error);
  /// Leaves a cell the mover's times that its skew allows, and at which it is there. Returns whether there are any.
  [[nodiscard]] bool clip(const Mover& mover, Cell& cell) const;
  [[nodiscard]] bool is_far(const Mover& mover, const Ball& bound, const Cell& cell, double error) const;
  /// Nothing if the pair keeps its rule throughout the cell. Otherwise how its two bodies move against each other.
  [[nodiscard]] std::optional<PointMotion> doubt(Pair& pair, const Cell& cell, double error) const;
  void prove(Pair& pair, Cell cell, int depth);
  [[nodiscard]] bool touches(Pair& pair, const Moment& moment, double its_time);
  [[nodiscard]] Moment moment_at(double time, int frame) const;
  [[nodiscard]] double swelling(const Mover& mover, double its_time) const;
  void report(const Pair& pair, double time, double its_time);

  const Query& query_;
  const Spline& curve_;
  Halving halving_;
  double clock_;
  std::optional<Contact> contact_;
};
}  // namespace clearway::detail
