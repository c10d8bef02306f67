#include "clearway/planning/result.hpp"

namespace clearway {
std::string_view to_string(Status status) {
  switch (status) {
    case Status::kSuccess:
      return "success";
    case Status::kStartInCollision:
      return "start_in_collision";
    case Status::kGoalInCollision:
      return "goal_in_collision";
    case Status::kStartOutOfLimits:
      return "start_out_of_limits";
    case Status::kGoalOutOfLimits:
      return "goal_out_of_limits";
    case Status::kGoalUnreachable:
      return "goal_unreachable";
    case Status::kTimeout:
      return "timeout";
    case Status::kCancelled:
      return "cancelled";
    case Status::kNotProved:
      return "not_proved";
    case Status::kStartBreaksConstraint:
      return "start_breaks_constraint";
    case Status::kGoalBreaksConstraint:
      return "goal_breaks_constraint";
    case Status::kLoadTooHeavy:
      return "load_too_heavy";
    case Status::kLineNotFollowed:
      return "line_not_followed";
    case Status::kCannotStop:
      return "cannot_stop";
    case Status::kCollision:
      return "collision";
    case Status::kLimitBreach:
      return "limit_breach";
    case Status::kConstraintBreach:
      return "constraint_breach";
    case Status::kWrongStart:
      return "wrong_start";
    case Status::kWrongEnd:
      return "wrong_end";
  }
  return "unknown";
}
}  // namespace clearway
