#pragma once
#include "planning/src/proof/move_problem.hpp"

// The joints of a set are taken to move together, along one quintic from rest to rest.
namespace clearway::detail {
/// How long they take to `end`: `stated` if that is above 0, or else the least that the limits on the joints and on
/// links' speeds allow. A limit on acceleration or jerk counts only if the model or the options state it.
[[nodiscard]] Outcome<double> time_set(const MoveProblem& problem, const Config& end, double stated,
                                       const Deadline& deadline);

/// Their first contact with an obstacle that moves or grows. A gripper keeps no exact time, so they must also be free
/// at either end throughout.
[[nodiscard]] std::optional<Failure> prove_set_among_movers(const Query& query, const MoveProblem& problem,
                                                            const Config& end, double seconds);
}  // namespace clearway::detail
