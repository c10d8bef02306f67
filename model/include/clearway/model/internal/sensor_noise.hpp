#pragma once
#include "clearway/model/description.hpp"

// How far a state that was measured on a real robot may be from what its model allows, in radians or metres.
// Larger values refuse fewer real states, and pass more mistakes.
namespace clearway::detail {
/// What an encoder shows of a joint that stands still.
inline constexpr double kEncoderNoise = 1e-4;

/// The give of a mechanism: how far a joint may read past its stop, or away from the joint that it mimics.
[[nodiscard]] inline double play_of(const Joint& joint) { return joint.type == JointType::kPrismatic ? 0.003 : 0.03; }
/// The velocity that a joint may show while it stands still.
[[nodiscard]] inline double velocity_noise_of(const Joint& joint) {
  return joint.type == JointType::kPrismatic ? 0.01 : 0.05;
}
/// The same for acceleration, which drivers take from velocities some 50 ms apart.
[[nodiscard]] inline double acceleration_noise_of(const Joint& joint) { return velocity_noise_of(joint) / 0.05; }
}  // namespace clearway::detail
