#include "clearway/parsing/inspect.hpp"

#include <algorithm>
#include <set>

#include "clearway/core/internal/text.hpp"
#include "parsing/src/inspect_links.hpp"

namespace clearway {
namespace {
using detail::quote;

void inspect_joint(const Joint& joint, std::vector<Finding>& findings) {
  if (joint.type == JointType::kFixed) return;
  const std::string subject = "joint " + quote(joint.name);
  if (joint.type != JointType::kContinuous && joint.lower == joint.upper) {
    findings.push_back({FindingKind::kEqualLimits, joint.source,
                        subject + " has both position limits at " + detail::number(joint.lower) +
                            (joint.mimic ? ", though it mimics " + quote(joint.mimic->joint) : ", so it cannot move")});
  }
  const bool has_velocity = joint.velocity.value_or(0) > 0;
  const bool has_effort = joint.effort.value_or(0) > 0;
  if (has_velocity && has_effort) return;
  const char* lacking = "an effort limit that is";
  if (!has_velocity) lacking = has_effort ? "a velocity limit that is" : "velocity and effort limits that are";
  findings.push_back(
      {FindingKind::kZeroLimit, joint.source,
       subject + " has " + lacking + " zero or absent" +
           (has_velocity || joint.mimic ? "" : "; a plan assumes a cautious velocity unless given one")});
}

/// Splits "file:line: message".
Finding from_warning(const std::string& warning) {
  for (std::size_t end = warning.find(": "); end != std::string::npos && end > 0; end = warning.find(": ", end + 1)) {
    const std::size_t colon = warning.find_last_not_of("0123456789", end - 1);
    if (colon != std::string::npos && colon + 1 < end && warning[colon] == ':') {
      return {FindingKind::kWarning, warning.substr(0, end), warning.substr(end + 2)};
    }
  }
  return {FindingKind::kWarning, "", warning};
}
}  // namespace

std::string_view to_string(FindingKind kind) {
  switch (kind) {
    case FindingKind::kMissingCollisionMesh:
      return "missing_collision_mesh";
    case FindingKind::kUnreadableCollisionMesh:
      return "unreadable_collision_mesh";
    case FindingKind::kMeshUnits:
      return "mesh_units";
    case FindingKind::kVisualWithoutCollision:
      return "visual_without_collision";
    case FindingKind::kZeroSizeCollision:
      return "zero_size_collision";
    case FindingKind::kOpenCollisionMesh:
      return "open_collision_mesh";
    case FindingKind::kImpossibleInertia:
      return "impossible_inertia";
    case FindingKind::kEqualLimits:
      return "equal_limits";
    case FindingKind::kZeroLimit:
      return "zero_limit";
    case FindingKind::kWarning:
      return "warning";
    case FindingKind::kMissingVisualMesh:
      return "missing_visual_mesh";
    case FindingKind::kUnreadableVisualMesh:
      return "unreadable_visual_mesh";
  }
  return "unknown";
}

std::vector<Finding> inspect(const RobotDescription& robot) {
  std::vector<Finding> all;
  all.reserve(robot.warnings.size());
  for (const std::string& warning : robot.warnings) all.push_back(from_warning(warning));
  detail::inspect_links(robot, all);
  for (const Joint& joint : robot.joints) inspect_joint(joint, all);
  std::ranges::stable_sort(all, {}, &Finding::kind);

  // A link may use one mesh many times.
  std::set<std::string> seen;
  std::vector<Finding> findings;
  for (Finding& finding : all) {
    if (seen.insert(finding.place + '\n' + finding.message).second) findings.push_back(std::move(finding));
  }
  return findings;
}
}  // namespace clearway
