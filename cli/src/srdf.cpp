#include "clearway/collision/collision_model.hpp"
#include "clearway/parsing/load_robot.hpp"
#include "cli/src/commands.hpp"
#include "cli/src/output.hpp"

namespace clearway::cli {
namespace {
std::string attribute(const std::string& name, const std::string& value) {
  std::string text = " " + name + "=\"";
  for (const char letter : value) {
    const bool special = std::string_view("&<>\"\t\n\r").find(letter) != std::string_view::npos;
    text += special ? "&#" + std::to_string(letter) + ";" : std::string(1, letter);
  }
  return text + "\"";
}

int movable_joints_between(const Robot& robot, const NamePair& links) {
  int count = 0;
  // A link comes after its parent, so the later of the two is never above the other.
  for (std::size_t a = robot.link_index(links.first), b = robot.link_index(links.second); a != b;) {
    std::size_t& later = a > b ? a : b;
    const Joint& joint = robot.joints()[later - 1];
    count += joint.type == JointType::kFixed ? 0 : 1;
    later = robot.link_index(joint.parent);
  }
  return count;
}
}  // namespace

ExitStatus run_srdf(const Arguments& arguments) {
  Output output(arguments.output, {arguments.input});
  LoadOptions options = load_options(arguments);
  options.read_meshes = true;
  options.waived_links = arguments.waived_links;
  const Robot robot = load_robot(arguments.input, options);
  print_warnings(robot.description().warnings);
  const CollisionModel model{JointGroup(robot)};
  print_warnings(model.warnings());
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  text += "<!-- Pairs of links that are never checked against each other. Review each before you rely on it.\n";
  text +=
      "     Adjacent: one movable joint lies between them. Always: they touch in every sampled configuration. -->\n";
  text += "<robot" + attribute("name", robot.description().name) + ">\n";
  for (const NamePair& pair : model.disabled_pairs()) {
    text += "  <disable_collisions" + attribute("link1", pair.first) + attribute("link2", pair.second) +
            attribute("reason", movable_joints_between(robot, pair) == 1 ? "Adjacent" : "Always") + "/>\n";
  }
  deliver(output, text + "</robot>\n");
  return kDone;
}
}  // namespace clearway::cli
