#pragma once
#include "clearway/collision/internal/queries.hpp"

namespace clearway::detail {
/// The nearer of the clearances of both kinds, in one search. The query must have the world's own table.
[[nodiscard]] std::optional<Proximity> clearance(const Query& query, const double* q);
}  // namespace clearway::detail
