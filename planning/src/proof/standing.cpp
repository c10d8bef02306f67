#include "planning/src/proof/standing.hpp"

#include <algorithm>

namespace clearway::detail {
Failure timed_failure(const Query& query, const Config& q, const Contact& contact) {
  Failure failure = contact_failure(query.after(contact.time), q, {contact});
  failure.time = contact.time;
  return failure;
}

std::optional<Failure> prove_waiting(const Query& query, const Config& q, double seconds) {
  if (!query.clock || !has_movers(query.world)) return std::nullopt;
  for (const Contact& contact : contacts(query, q.data())) {
    if (is_mover(query.world, contact.pair.second)) return timed_failure(query, q, contact);
  }
  const std::optional<Contact> contact = standing_check(query, q.data(), 0, seconds, ContactSearch::kFirst);
  return contact ? std::optional(timed_failure(query, q, *contact)) : std::nullopt;
}

std::optional<Failure> prove_aftermath(const CellState& cell, CollisionWorkspace& workspace, const Deadline& deadline) {
  if (std::ranges::none_of(cell.world().obstacles(), &Obstacle::changes)) return std::nullopt;
  const std::vector<std::string>& names = cell.group().joint_names();
  const auto world = cell.prepare(cell.model(names), deadline);
  const Query query = Query(*world, table_of(*world), workspace, deadline).at(cell.clock);
  const auto failure = prove_waiting(query, cell.config(names), last_keyframe(*world) - cell.clock.value_or(0));
  return failure ? std::optional(placed(FailurePlace::kStanding, *failure)) : std::nullopt;
}
}  // namespace clearway::detail
