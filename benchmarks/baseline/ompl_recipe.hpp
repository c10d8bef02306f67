#pragma once
#include <cstdint>

#include "benchmarks/baseline/fcl_checker.hpp"
#include "clearway/planning/result.hpp"

namespace clearway::baseline {
/// Quiets OMPL and seeds it. Call it once, before any plan: OMPL has one generator for the whole process.
void set_up_ompl(std::uint32_t seed);

/// OMPL's RRTConnect and then `simplifySolution`, with motions sampled every 0.5% of the space's extent.
/// Success here is not a proof. Fills in the status, the path and its length.
[[nodiscard]] PlanResult plan_with_ompl(const JointGroup& group, FclChecker& checker, const Config& start,
                                        const Config& goal, double timeout);
}  // namespace clearway::baseline
