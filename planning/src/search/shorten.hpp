#pragma once
#include "planning/src/problem.hpp"

namespace clearway::detail {
/// Shortens a proved path by a bounded amount of work. Its ends stay, and it is still proved.
void shorten(Problem& problem, Path& path);
}  // namespace clearway::detail
