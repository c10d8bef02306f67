#pragma once
#include <cstdint>
#include <optional>

#include "clearway/trajectory/internal/spline.hpp"

namespace clearway::detail {
enum class Rigour : std::uint8_t {
  kQuick,     ///< For searches: give up early, and at any instant that breaks the bound.
  kThorough,  ///< Give up only on a bound that is grazed for long, within a hair; and find where it is first broken.
};

/// A stretch of time within one piece of a curve.
struct Interval {
  int piece;
  double from;
  double to;

  [[nodiscard]] double length() const { return to - from; }
  [[nodiscard]] double middle() const { return from + (to - from) / 2; }
};

/// Proves a bound along a curve, halving each interval until it passes. `Bound` has
/// - `at(time)`, which returns a sample whose `holds` says whether the bound holds at that instant;
/// - `passes(first, last, interval)`, which is true only if it holds throughout an interval with those ends.
template <class Bound>
class Halving {
 public:
  /// Nothing passes for lack of work: once the halvings are spent, the proof fails.
  Halving(Bound& bound, Rigour rigour)
      : bound_(bound), quick_(rigour == Rigour::kQuick), left_(quick_ ? 200 : 4'000'000) {}

  /// Nothing if the bound is proved. Otherwise about when it is first broken, or where its proof was given up.
  [[nodiscard]] std::optional<double> first_doubt(const Spline& curve) {
    auto first = bound_.at(curve.time(0));
    if (!first.holds) return curve.time(0);
    for (int piece = 0; piece < curve.pieces(); ++piece) {
      auto last = bound_.at(curve.time(piece + 1));
      if (auto doubt = within(first, last, {piece, curve.time(piece), curve.time(piece + 1)}, 0)) return doubt;
      first = std::move(last);
    }
    return std::nullopt;
  }

 private:
  static constexpr int kDeepest = 40;

  /// The bound holds at `first`.
  template <class Sample>
  std::optional<double> within(const Sample& first, const Sample& last, const Interval& interval, int depth) {
    if (last.holds && bound_.passes(first, last, interval)) return std::nullopt;
    if ((quick_ && !last.holds) || depth == kDeepest || --left_ < 0) return interval.to;
    const Sample middle = bound_.at(interval.middle());
    if (auto doubt = within(first, middle, {interval.piece, interval.from, interval.middle()}, depth + 1)) return doubt;
    return within(middle, last, {interval.piece, interval.middle(), interval.to}, depth + 1);
  }

  Bound& bound_;
  bool quick_;
  int left_;
};

}  // namespace clearway::detail
