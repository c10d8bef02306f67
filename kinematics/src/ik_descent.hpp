#pragma once
#include <array>
#include <vector>

#include "clearway/kinematics/internal/batch.hpp"
#include "kinematics/src/ik_problem.hpp"

namespace clearway::detail {
/// Eight guesses at an IK solution, in single precision.
struct IkGuesses {
  static constexpr int kCount = 8;
  /// A guess whose `excess` is below this is ready to be polished.
  static constexpr float kConverged = 1e-6F;
  using Row = std::array<float, kMaxBatch>;  ///< Those after `kCount` are scratch for `descend`.

  struct Variable {
    Row value{};
    // Scratch for `descend`.
    Row unlocked{};               ///< 0 while the variable presses on a limit, or else 1.
    std::array<Row, 6> column{};  ///< Of the Jacobian.
  };
  std::vector<Variable> variables;  ///< One for each of the problem's.
  Row excess{};                     ///< The square of the weighted distance to the goal's tolerances.
};

enum class DescendUntil {
  kAllSettle,     ///< Every guess has converged or stalled.
  kOneConverges,  ///< Any guess has converged.
  kFirstSettles,  ///< As above, and guess 0 has converged or stalled.
};

/// Moves the guesses towards the goal by damped least squares, in SIMD lanes, for a bounded number of steps.
/// A variable stays inside its limits or, if it turns freely, within half a turn of zero.
void descend(const IkProblem& problem, DescendUntil until, IkGuesses& guesses);
}  // namespace clearway::detail
