// From a failure's data to its status and its words.
#include "planning/src/failure.hpp"

#include <algorithm>
#include <array>

#include "clearway/core/internal/text.hpp"

namespace clearway {
// clang-format off
std::string_view to_string(Status status) {
  constexpr std::array kNames{
      "success", "start_in_collision", "goal_in_collision", "start_out_of_limits", "goal_out_of_limits",
      "goal_unreachable", "timeout", "cancelled", "not_proved", "start_breaks_constraint", "goal_breaks_constraint",
      "load_too_heavy", "line_not_followed", "cannot_stop", "collision", "limit_breach", "constraint_breach",
      "wrong_start", "wrong_end", "not_at_gripper", "path_not_followed"};
  return static_cast<std::size_t>(status) < kNames.size() ? kNames[static_cast<std::size_t>(status)] : "unknown";
}

std::string_view to_string(FailureKind kind) {
  constexpr std::array kNames{
      "contact", "not_moving_away", "no_escape", "position_limit", "velocity_limit", "acceleration_limit", "jerk_limit",
      "torque_limit", "holding_torque", "tilt", "off_line", "tool_speed", "out_of_reach", "singularity", "no_goal",
      "no_path", "goal_missed", "late_start", "wrong_state", "wrong_segment", "not_at_gripper", "out_of_time",
      "cancelled", "off_path", "too_slow", "not_tracked"};
  return static_cast<std::size_t>(kind) < kNames.size() ? kNames[static_cast<std::size_t>(kind)] : "unknown";
}

std::string_view to_string(FailurePlace place) {
  constexpr std::array kNames{
      "request", "start", "goal", "afterwards", "path", "sweep", "line", "braking", "trajectory", "planned_curve",
      "tool_path", "standing"};
  return static_cast<std::size_t>(place) < kNames.size() ? kNames[static_cast<std::size_t>(place)] : "unknown";
}
// clang-format on

namespace detail {
namespace {
using Kind = FailureKind;
using Place = FailurePlace;

/// Metres. A pose that is missed by more was probably given in millimetres.
constexpr double kSurelyMillimetres = 10;

class Wording {
 public:
  explicit Wording(const Failure& failure) : failure_(failure) {}

  [[nodiscard]] std::string sentence() const {
    const std::string when = failure_.time ? "at " + number(*failure_.time) + " s " : "";
    const std::string at = when + "the trajectory ";
    const std::string progress = has("progress") ? number(100 * amount("progress"), 3) + "% of the way" : "";
    switch (failure_.place) {
      case Place::kStart:
        return "the start " + predicate();
      case Place::kGoal:
        return (has("goal") ? "Goal " + figure("goal", 9) + " " : "the goal ") + predicate();
      case Place::kAfterwards:
        return "afterwards the robot " + predicate();
      case Place::kPath:
        if (!has("waypoint")) return progress + " along, the direct motion " + predicate();
        if (amount("progress") == 0) return "waypoint " + figure("waypoint", 9) + " " + predicate();
        return progress + " on from waypoint " + figure("waypoint", 9) + ", the path " + predicate();
      case Place::kSweep:
        if (has("duration")) return "in that time it " + predicate() + "; it needs " + figure("duration", 3) + " s";
        if (!has("progress")) return when + "it " + predicate();
        return progress + ", it " + predicate() +
               (failure_.kind == Kind::kContact
                    ? "; if that is a finger on its part, the finger must be among the touch_links"
                    : "");
      case Place::kLine:
      case Place::kToolPath:
        return (failure_.place == Place::kLine ? "the straight move" : "the path") + (" gets " + progress) + " (" +
               millimetres(amount("progress") * amount("length")) + " of " + length("length") + "), where it " +
               (failure_.kind == Kind::kContact && !has("solutions") ? "meets a collision, which " : "") + predicate();
      case Place::kBraking:
        return "no way was found to brake or swerve from the start's velocity; braking straight, " + at + predicate();
      case Place::kTrajectory:
        return at + predicate();
      case Place::kPlannedCurve:
        return "a motion was found, but its final curve could not be proved: " + at + predicate();
      case Place::kStanding:
        return when + "standing still " + predicate();
      case Place::kRequest:
        break;
    }
    return predicate();
  }

 private:
  [[nodiscard]] bool is_on_curve() const { return failure_.place >= Place::kSweep; }
  [[nodiscard]] bool has(const char* key) const { return failure_.amounts.contains(key); }
  [[nodiscard]] double amount(const char* key) const { return failure_.amounts.at(key); }
  [[nodiscard]] std::string figure(const char* key, int digits = 6) const { return number(amount(key), digits); }
  [[nodiscard]] std::string length(const char* key) const { return millimetres(amount(key)); }
  [[nodiscard]] std::string name(std::size_t i = 0) const { return quote(failure_.names.at(i)); }
  [[nodiscard]] std::string miss() const { return length("distance") + " and " + figure("angle", 3) + " rad"; }

  [[nodiscard]] std::string contact() const {
    constexpr double kTouching = 2e-6;
    const double distance = amount("distance");
    std::string text = has("solutions") ? "collides in every configuration found; the one nearest the start " : "";
    text += "puts " + name() + " ";
    if (has("outside") && distance <= kTouching) {
      text += distance < -kTouching ? length("outside") + " outside the zone" : "on the edge of the zone";
    } else if (distance < -kTouching) {
      text += millimetres(-distance) + " inside " + name(1);
    } else if (distance <= kTouching || amount("margin") == 0) {
      text += "in contact with " + name(1);
    } else {
      text += length("distance") + " from " + name(1) + ", where the margin is " + length("margin");
    }
    if (has("early_by"))
      text +=
          ", if that is " + number(std::abs(amount("early_by")), 3) + (amount("early_by") > 0 ? " s early" : " s late");
    for (const Failure& other : failure_.causes) text += "; it " + Wording(other).contact();
    return has("more") ? text + "; and " + figure("more", 9) + " more pairs touch" : text;
  }

  [[nodiscard]] std::string limit() const {
    const std::string_view kind = to_string(failure_.kind);
    const std::string what(kind.substr(0, kind.find('_')));
    const double past = std::abs(amount("value") - amount("limit"));
    const std::string side = amount("value") > amount("limit") ? "upper" : "lower";
    if (has("length") && failure_.kind == Kind::kPositionLimit)
      return "brings joint " + name() + " to its " + side + " limit of " + figure("limit");
    if (!is_on_curve()) {
      return "has joint " + name() + " at " + figure("value") + ", which is " + number(past, 3) + " past its " +
             (failure_.kind == Kind::kPositionLimit ? side : what) + " limit of " + figure("limit");
    }
    return "takes joint " + name() + " past its " + what + " limit of " + figure("limit") +
           (std::isfinite(past) ? ", by " + number(past, 3) + " to " + figure("value")
                                : ", by too much to compute; look at the times and values of the points there");
  }

  [[nodiscard]] std::string off_path() const {
    const bool is_placed = failure_.place == Place::kLine || failure_.place == Place::kToolPath;
    const std::string along = is_placed ? "" : " " + millimetres(amount("progress") * amount("length")) + " along,";
    return "takes " + name() +
           (failure_.kind == Kind::kOffLine ? " off its line," : " off its path or out of its order,") + along +
           " by up to " + miss() + ", where " + length("distance_limit") + " and " + figure("angle_limit", 3) +
           " rad are allowed";
  }

  [[nodiscard]] std::string wrong_state() const {
    const std::string joint = "has joint " + name() + " at ";
    if (has("position"))
      return joint + figure("position", 9) + ", but the start has it at " + figure("start_position", 9);
    const std::string rates =
        joint + "a velocity of " + figure("velocity") + " and an acceleration of " + figure("acceleration");
    if (!has("start_velocity")) return rates + ", but at its end both must be exactly 0";
    return rates + ", but the start has " + figure("start_velocity") + " and " + figure("start_acceleration");
  }

  [[nodiscard]] std::string causes(const char* separator) const {
    std::string text;
    for (const Failure& cause : failure_.causes) text += separator + Wording(cause).sentence();
    return text;
  }

  [[nodiscard]] std::string predicate() const {
    switch (failure_.kind) {
      case Kind::kContact:
        return contact();
      case Kind::kNotMovingAway:
        return contact() + "; a pair that starts inside its margin may only move away";
      case Kind::kNoEscape:
        return contact() + ", and no short motion was found that " +
               (failure_.place == Place::kGoal ? "gets there" : "gets clear") + "; try a straight move";
      case Kind::kPositionLimit:
      case Kind::kVelocityLimit:
      case Kind::kAccelerationLimit:
      case Kind::kJerkLimit:
      case Kind::kTorqueLimit:
        return limit();
      case Kind::kHoldingTorque:
        return "cannot even be held still: joint " + name() + " needs a torque of " + figure("value", 4) +
               ", but its limit is " + figure("limit");
      case Kind::kTilt:
        return "tilts " + name() + (is_on_curve() ? " by up to " : " by ") + figure("value", 4) + " rad, where " +
               figure("limit") + " is allowed";
      case Kind::kOffLine:
      case Kind::kOffPath:
        return off_path();
      case Kind::kTooSlow:
        return "slows " + name() + " to " + figure("value", 3) + " m/s, under its min_speed of " + figure("limit") +
               (has("feasible_speed") ? ", for the limits of joint " + name(1) + "; a speed of " +
                                            figure("feasible_speed") + " m/s would work"
                                      : "");
      case Kind::kNotTracked:
        if (has("value"))
          return "moves " + name(1) + " at " + figure("value", 3) + " m/s and " + figure("turn_rate", 3) +
                 " rad/s against " + name() + ", which it must keep pace with";
        if (has("angle"))
          return "moves " + name(1) + " by up to " + miss() + " against " + name() + ", which it must keep pace with";
        if (failure_.place == Place::kRequest)
          return "no time was found at which " + name() + " can be tracked" + causes("; at the likeliest, ");
        return "tracks " + name() + " while that turns or changes speed";
      case Kind::kToolSpeed:
        return "takes " + name() + " past its speed of " + figure("limit") + " m/s, to " + figure("value", 4);
      case Kind::kOutOfReach:
        return "is out of reach of " + name() +
               (has("distance") ? " within the joint limits; the nearest try was " + miss() + " away" +
                                      (amount("distance") > kSurelyMillimetres ? "; lengths are in metres" : "")
                                : " in every configuration found for the poses before it");
      case Kind::kSingularity:
        return has("joints")
                   ? "is at a singularity, as " + figure("joints") + " joints cannot move " + name() + " that way"
                   : "meets a singularity, or the edge of the reach of " + name();
      case Kind::kNoGoal:
        return "none of the " + figure("goals", 9) + " goals will do" + causes(". ");
      case Kind::kNoPath:
        return "no path was found in " + figure("timeout") + " s" +
               (has("constraints") ? " that keeps the constraints" : "") +
               (has("torque_limits") ? " along which the load can be held" : "") +
               (has("arms")     ? " that the other arms leave free"
                : has("moving") ? " that the moving obstacles leave free"
                                : ", though the start and the goal are free") +
               causes("; ");
      case Kind::kGoalMissed:
        return "ends with " + (has("error") ? "joint " + name() + " " + figure("error", 3) : name() + " " + miss()) +
               (has("goals") ? " from the first goal, and at no other" : " from the goal");
      case Kind::kLateStart:
        return "has no point, as its first is at " + figure("value") + " s; add the start as a point at time 0";
      case Kind::kWrongState:
        return wrong_state();
      case Kind::kWrongSegment:
        if (!has("segment")) return "the segments end before this step";
        return "segment " + figure("segment", 9) + " does not do what the task asks for next";
      case Kind::kNotAtGripper:
        return name() + " is " + length("distance") + " from the gripper on " + name(1) +
               ", which would close on air; it must be within " + length("limit");
      case Kind::kOutOfTime:
        return "the time ran out after " + figure("timeout") + " s";
      case Kind::kCancelled:
        break;
    }
    return "the request was cancelled";
  }

  const Failure& failure_;
};
}  // namespace

JointValues values_of(const JointGroup& group, const Config& q) {
  JointValues values;
  for (Eigen::Index j = 0; j < q.size(); ++j) values[group.joint_names()[j]] = q[j];
  return values;
}

Failure out_of_time(const Deadline& deadline) {
  return deadline.cancelled() ? Failure{Kind::kCancelled}
                              : Failure{Kind::kOutOfTime, {}, {{"timeout", deadline.seconds()}}};
}

Status status_of(const Failure& failure) {
  if (failure.place == Place::kLine) return Status::kLineNotFollowed;
  if (failure.place == Place::kToolPath) return Status::kPathNotFollowed;
  if (failure.place == Place::kBraking) return Status::kCannotStop;
  if (failure.place == Place::kPlannedCurve) return Status::kNotProved;
  const auto by_place = [&failure](Status start, Status goal, Status other) {
    if (failure.place == Place::kStart || failure.place == Place::kAfterwards) return start;
    return failure.place == Place::kGoal ? goal : other;
  };
  switch (failure.kind) {
    case Kind::kContact:
    case Kind::kNotMovingAway:
    case Kind::kNoEscape:
      return by_place(Status::kStartInCollision, Status::kGoalInCollision, Status::kCollision);
    case Kind::kPositionLimit:
    case Kind::kVelocityLimit:
    case Kind::kAccelerationLimit:
    case Kind::kJerkLimit:
    case Kind::kTorqueLimit:
      return by_place(Status::kStartOutOfLimits, Status::kGoalOutOfLimits, Status::kLimitBreach);
    case Kind::kTilt:
    case Kind::kOffLine:
    case Kind::kOffPath:
    case Kind::kTooSlow:
    case Kind::kToolSpeed:
      return by_place(Status::kStartBreaksConstraint, Status::kGoalBreaksConstraint, Status::kConstraintBreach);
    case Kind::kNotTracked:
      return failure.place == Place::kRequest ? Status::kGoalUnreachable : Status::kConstraintBreach;
    case Kind::kHoldingTorque:
      return Status::kLoadTooHeavy;
    case Kind::kOutOfReach:
    case Kind::kSingularity:
      return Status::kGoalUnreachable;
    case Kind::kNoGoal:  // That of the goal that came nearest to working.
      return status_of(*std::ranges::max_element(failure.causes, {}, [](const Failure& cause) {
        return std::pair(cause.kind == Kind::kContact, cause.kind != Kind::kOutOfReach);
      }));
    case Kind::kLateStart:
    case Kind::kWrongState:
      return failure.amounts.contains("velocity") && !failure.amounts.contains("start_velocity") ? Status::kWrongEnd
                                                                                                 : Status::kWrongStart;
    case Kind::kGoalMissed:
    case Kind::kWrongSegment:
      return Status::kWrongEnd;
    case Kind::kNotAtGripper:
      return Status::kNotAtGripper;
    case Kind::kCancelled:
      return Status::kCancelled;
    case Kind::kNoPath:
    case Kind::kOutOfTime:
      break;
  }
  return Status::kTimeout;
}

std::string describe(const Failure& failure, const std::vector<std::string>& titles) {
  return (failure.step ? titles.at(*failure.step) + ": " : "") + Wording(failure).sentence();
}
}  // namespace detail
}  // namespace clearway
