#include "clearway/model/internal/stated_limits.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"

namespace clearway::detail {
namespace {
// The room that a continuous joint with one stated end keeps on its other side. More lets it start further wound up,
// and spreads the samples of a search more thinly.
constexpr double kOpenEndRoom = 4 * std::numbers::pi;
constexpr double kPrintedRounding = 1e-6;

bool is_assumed(const LimitSource& source) { return source.origin == kAssumedOrigin; }

bool passes_stated_range(const Joint& joint, double lower, double upper) {
  const LimitSources& sources = joint.limit_sources;
  return (std::isfinite(lower) && !is_assumed(sources.lower) && lower < joint.lower - kPrintedRounding) ||
         (std::isfinite(upper) && !is_assumed(sources.upper) && upper > joint.upper + kPrintedRounding);
}

void close_open_end(Joint& joint, const std::string& place) {
  if (!std::isfinite(joint.lower)) {
    joint.lower = std::min(joint.upper, 0.0) - kOpenEndRoom;
    joint.limit_sources.lower = {kAssumedOrigin, place};
  }
  if (!std::isfinite(joint.upper)) {
    joint.upper = std::max(joint.lower, 0.0) + kOpenEndRoom;
    joint.limit_sources.upper = {kAssumedOrigin, place};
  }
}
}  // namespace

void tighten_rate(Joint& joint, const RateLimit& rate, double value, const LimitSource& source) {
  const double size = std::abs(value);
  std::optional<double>& limit = joint.*rate.value;
  if (size == 0 || !std::isfinite(size) || (limit && *limit <= size)) return;
  limit = size;
  joint.limit_sources.*rate.source = source;
}

bool tighten_range(Joint& joint, double lower, double upper, const LimitSource& source) {
  if (!std::isfinite(lower) && !std::isfinite(upper)) return false;
  if (lower > upper) {
    throw InputError(source.place, "joint " + quote(joint.name) + " has lower limit " + number(lower) +
                                       " above upper limit " + number(upper) + "; are they swapped?");
  }
  if (joint.lower > joint.upper) return false;  // `Robot` refuses the joint's own, at their place.
  complete_sources(joint);
  const bool wider = passes_stated_range(joint, lower, upper);
  LimitSources& sources = joint.limit_sources;
  if (std::isfinite(lower) && (lower > joint.lower || is_assumed(sources.lower))) {
    joint.lower = lower;
    sources.lower = source;
  }
  if (std::isfinite(upper) && (upper < joint.upper || is_assumed(sources.upper))) {
    joint.upper = upper;
    sources.upper = source;
  }
  if (joint.type == JointType::kContinuous) joint.type = JointType::kRevolute;
  close_open_end(joint, source.place);
  if (joint.lower > joint.upper) {
    throw InputError(source.place, "joint " + quote(joint.name) + " has no position left: its lower limit is " +
                                       number(joint.lower) + " (" + describe(sources.lower) + "), and its upper is " +
                                       number(joint.upper) + " (" + describe(sources.upper) + "); mend one");
  }
  return wider;
}

void replace_range(Joint& joint, double lower, double upper, std::vector<std::string>& warnings) {
  if (passes_stated_range(joint, lower, upper)) {
    warnings.push_back("the bounds of joint " + quote(joint.name) + " are wider than its limits of " +
                       number(joint.lower) + " to " + number(joint.upper) + ", and replace them");
  }
  joint.lower = lower;
  joint.upper = upper;
  joint.limit_sources.lower = joint.limit_sources.upper = {"bounds", ""};
  if (joint.type == JointType::kContinuous) joint.type = JointType::kRevolute;
}

void complete_sources(Joint& joint) {
  const auto complete = [&joint](bool is_limited, LimitSource& source) {
    if (!is_limited) source = {};
    if (is_limited && source.origin.empty()) source = {"limit", joint.source};
  };
  const bool has_range = joint.type == JointType::kRevolute || joint.type == JointType::kPrismatic;
  complete(has_range, joint.limit_sources.lower);
  complete(has_range, joint.limit_sources.upper);
  for (const RateLimit& rate : kRateLimits) complete((joint.*rate.value).has_value(), joint.limit_sources.*rate.source);
}

std::string describe(const LimitSource& source) {
  return source.place.empty() ? source.origin : source.origin + " at " + source.place;
}
}  // namespace clearway::detail
