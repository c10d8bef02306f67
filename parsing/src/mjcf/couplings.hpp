#pragma once
#include "parsing/src/mjcf/compiled_model.hpp"

namespace clearway::detail::mjcf {
/// A joint's value is `multiplier` times that of `driver`, plus `offset`.
struct Coupling {
  int driver = 0;  ///< The joint itself if it is independent, and -1 if it is locked.
  double multiplier = 1;
  double offset = 0;
};

struct Couplings {
  std::vector<Coupling> joints{};
  std::vector<std::pair<double, double>> ranges{};  ///< Of each joint, narrowed by the limits of tendons.
  std::vector<double> paddings{};  ///< For each body, how far its geoms may be from where the couplings put them.
};

/// Turns equalities and fixed tendons into mimics.
/// @param moving  For each joint, whether it is a hinge or a slide of the robot.
/// @throws InputError for a coupling that mimics cannot stand for.
[[nodiscard]] Couplings find_couplings(const CompiledModel& model, const std::vector<bool>& moving,
                                       std::vector<std::string>& warnings);

/// Whether a joint moves freely, in a model that has actuators.
[[nodiscard]] bool is_passive(const CompiledModel& model, const Couplings& couplings, int joint);
}  // namespace clearway::detail::mjcf
