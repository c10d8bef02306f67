#pragma once
#include "planning/src/cartesian/banded_system.hpp"
#include "planning/src/cartesian/tracker.hpp"

namespace clearway::detail {
/// Turns a route into a smooth path of the joints along which the tool keeps within what its path allows.
///
/// It is a smoothing spline, found by Gauss and Newton's method. Its cost is the joints' acceleration and jerk, the
/// tool's error, and a weak pull towards the route. Wherever the error is too great, its weight is raised. So the tool
/// spends the tolerance only where that spares the joints, as at corners, on noise and near singularities. The spline's
/// parameter is its natural time.
class PathSmoother {
 public:
  /// @param pinned  Whether the route's first configuration must stay as it is.
  /// @param at_end  How near the tool must come to the last pose.
  PathSmoother(Tracker& tracker, const Route& route, double speed, bool pinned, const PoseError& at_end);

  /// As in smooth_path.hpp. It still has to be proved. @throws Interrupted
  [[nodiscard]] Trajectory solve();
  /// The place on the tool's path for a value of the last solution's parameter.
  [[nodiscard]] double place_at(double s) const;
  /// Keeps the next solution nearer the route, around such a value.
  void hold_near(double s);
  /// The same wherever the last solution has less room than the route. Returns whether there is any such place.
  bool hold_where_cramped();

 private:
  struct Knot {
    double place;
    Config anchor;  ///< On the route.
    Config q;
    Rigid target{};
    PoseError allowed{};
    double budget = 0;  ///< The share of that which may be used.
    double span = 0;    ///< The parameter's change to the next knot.
    double least_span = 0;
    double pace = 0;       ///< The parameter's change for one of place.
    PoseError gain{1, 1};  ///< What the weights of its errors have been multiplied by.
    double hold = 1;       ///< The same for the pull towards the route.
    Tracker::Twist error{};
    Jacobian jacobian{};
    bool moved = true;  ///< Since its error was measured.
    bool unsettled = true;
  };

  [[nodiscard]] Knot make_knot(double place, Config q);
  [[nodiscard]] double natural_span(const Knot& from, const Knot& to) const;
  void measure(bool reweigh);
  void respace();
  bool step();
  void add_tracking(std::size_t row, const Knot& knot, double span);
  template <std::size_t Order>
  void add_roughness(std::size_t from, std::size_t first, std::size_t last);
  void step(std::size_t first, std::size_t last);
  [[nodiscard]] Trajectory spline();
  bool add_knots(const Trajectory& path);

  Tracker& tracker_;
  const JointLimits& limits_;
  double speed_;
  bool pinned_;
  std::vector<Knot> knots_;
  std::vector<double> s_;  ///< By knot, in the last solution.
  BandedSystem system_;
  int steps_ = 0;
};
}  // namespace clearway::detail
