#pragma once
#include <variant>

#include "clearway/core/internal/deadline.hpp"
#include "clearway/planning/result.hpp"

namespace clearway::detail {
/// What a stage returns.
template <class Value>
using Outcome = std::variant<Value, Failure>;

[[nodiscard]] inline Failure placed(FailurePlace place, Failure failure) {
  failure.place = place;
  return failure;
}
[[nodiscard]] JointValues values_of(const JointGroup& group, const Config& q);
/// Why work stopped at its deadline.
[[nodiscard]] Failure out_of_time(const Deadline& deadline);

[[nodiscard]] Status status_of(const Failure& failure);
/// The one function that words a failure. @param titles  Of a task's steps.
[[nodiscard]] std::string describe(const Failure& failure, const std::vector<std::string>& titles);

template <class Result>
[[nodiscard]] Result failed(Result result, Failure failure, const std::vector<std::string>& titles = {}) {
  result.status = status_of(failure);
  result.message = describe(failure, titles);
  result.failure = std::optional<Failure>(std::move(failure));
  return result;
}
}  // namespace clearway::detail
