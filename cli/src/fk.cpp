#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/kinematics/forward.hpp"
#include "clearway/parsing/load_robot.hpp"
#include "clearway/scenes/internal/json_writer.hpp"
#include "cli/src/commands.hpp"
#include "cli/src/output.hpp"
#include "cli/src/table.hpp"

namespace clearway::cli {
namespace {
using detail::JsonWriter;
using detail::quote;

JointValues parse_joints(const std::vector<std::string>& assignments) {
  JointValues values;
  for (const std::string& assignment : assignments) {
    if (assignment.empty()) continue;
    const std::size_t equals = assignment.rfind('=');
    if (equals == std::string::npos) throw InputError("--joints", quote(assignment) + " is not NAME=VALUE");
    const std::string name = assignment.substr(0, equals);
    if (!values.emplace(name, parse_number("--joints: " + name, assignment.substr(equals + 1))).second) {
      throw InputError("--joints", "joint " + quote(name) + " is given twice");
    }
  }
  return values;
}

void warn_of_limits(const JointGroup& group, ConfigView q) {
  const JointLimits& limits = group.limits();
  for (Eigen::Index i = 0; i < q.size(); ++i) {
    if (q[i] >= limits.lower[i] && q[i] <= limits.upper[i]) continue;
    print_warnings({"joint " + quote(group.joint_names()[i]) + " is at " + detail::number(q[i]) +
                    ", outside its limits of " + detail::number(limits.lower[i]) + " to " +
                    detail::number(limits.upper[i])});
  }
}

/// x, y, z, qx, qy, qz, qw, with qw not negative.
Config flatten(const Pose& pose) {
  Eigen::Quaterniond turn(Eigen::Matrix3d(pose.linear()));
  if (turn.w() < 0) turn.coeffs() = -turn.coeffs();
  Config values(7);
  values << pose.translation(), turn.normalized().coeffs();
  return values.array() + 0.0;  // Turns -0 into 0.
}

std::string as_json(const std::vector<Link>& links, const std::vector<Pose>& poses) {
  JsonWriter by_link = JsonWriter::object(4);
  for (std::size_t i = 0; i < links.size(); ++i) by_link.add(links[i].name, detail::json_numbers(flatten(poses[i])));
  return JsonWriter::object(2).add("poses", by_link.text()).text() + "\n";
}

std::string as_table(const std::vector<Link>& links, const std::vector<Pose>& poses) {
  std::vector<Row> rows{{"link", "x", "y", "z", "qx", "qy", "qz", "qw"}};
  for (std::size_t i = 0; i < links.size(); ++i) {
    Row& row = rows.emplace_back(Row{links[i].name});
    for (const double value : flatten(poses[i])) row.push_back(fixed(value, 6));
  }
  return format_table(rows);
}
}  // namespace

ExitStatus run_fk(const Arguments& arguments) {
  Output output(arguments.output, {arguments.input});
  const JointValues values = parse_joints(arguments.joints);
  const Robot robot = load_robot(arguments.input, load_options(arguments));
  print_warnings(robot.description().warnings);
  const JointGroup group(robot);
  const Config nearest_zero = group.limits().lower.cwiseMax(0.0).cwiseMin(group.limits().upper);
  Config q;
  try {
    q = group.config(values, nearest_zero);
  } catch (const InputError& error) {
    throw InputError("--joints", error.what());
  }
  warn_of_limits(group, q);
  const std::vector<Pose> poses = link_poses(group, q);
  deliver(output, arguments.json ? as_json(robot.links(), poses) : as_table(robot.links(), poses));
  return kDone;
}
}  // namespace clearway::cli
