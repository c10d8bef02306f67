#pragma once
#include "parsing/src/mjcf/compiled_model.hpp"

namespace clearway::detail::mjcf {
/// A shape (S) in its body (B). A mesh's frame is the body's.
struct PlacedShape {
  Shape shape;
  Pose X_BS;
};

/// A shape that holds all that MuJoCo collides for a geom, and everything within `padding` metres of that.
/// @throws InputError for a kind of geom that it cannot cover.
[[nodiscard]] PlacedShape collision_shape(const CompiledModel& model, const Geom& geom, double padding = 0);
/// The geom as MuJoCo draws it, if there is such a shape.
[[nodiscard]] std::optional<PlacedShape> visual_shape(const CompiledModel& model, const Geom& geom);
/// Warns if a geom pushes others away before it touches them.
void warn_of_margins(const CompiledModel& model, std::vector<std::string>& warnings);
}  // namespace clearway::detail::mjcf
