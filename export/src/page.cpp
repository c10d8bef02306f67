// A story as the data in a page: see export/viewer/types.d.ts.
#include <algorithm>
#include <map>
#include <set>

#include "clearway/scenes/internal/json_writer.hpp"
#include "export/src/page_bodies.hpp"
#include "export/src/page_shapes.hpp"
#include "export/src/page_template.hpp"
#include "export/src/story.hpp"

namespace clearway::detail {
namespace {
/// For each chain of the group, the last link that is fixed to its end.
std::set<std::size_t> chain_tips(const JointGroup& group) {
  const Robot& robot = group.robot();
  const auto parent_of = [&robot](std::size_t link) { return robot.link_index(robot.joints()[link - 1].parent); };
  std::set<std::size_t> ends;
  for (const std::string& joint : group.joint_names()) ends.insert(robot.joint_index(joint) + 1);
  for (std::size_t link : std::set(ends)) {
    while (link != 0) ends.erase(link = parent_of(link));
  }
  std::set<std::size_t> tips;
  for (const std::size_t end : ends) {
    std::map<std::size_t, int> depths{{end, 0}};
    std::size_t tip = end;
    for (std::size_t link = end + 1; link < robot.links().size(); ++link) {
      const auto parent = depths.find(parent_of(link));
      if (parent == depths.end() || robot.joints()[link - 1].type != JointType::kFixed) continue;
      const int depth = depths[link] = parent->second + 1;
      if (depth > depths[tip]) tip = link;
    }
    tips.insert(tip);
  }
  return tips;
}

class PageData {
 public:
  explicit PageData(const Story& story)
      : story_(story), robot_(story.robot()), joints_(JointGroup(robot_).joint_names()), bodies_(story) {}

  /// Adds to `warnings`, all of which the page lists.
  std::string write(std::vector<std::string>& warnings) {
    JsonWriter json = JsonWriter::object();
    json.add("name", json_string(story_.name)).add("status", json_string(to_string(story_.status)));
    json.add("message", json_string(story_.message)).add("margin", json_number(story_.shots[0].world.margin()));
    if (story_.fault) json.add("fault", json_number(*story_.fault));
    const auto add_least = [&json](const char* key, const std::optional<TimedProximity>& least) {
      if (least) json.add(key, json_pair(*least).add("time", json_number(least->time)).text());
    };
    add_least("obstacleClearance", story_.obstacle_clearance);
    add_least("selfClearance", story_.self_clearance);
    if (story_.planning_time) json.add("planningTime", json_number(*story_.planning_time));
    json.add("joints", json_list(joints_, [this](const std::string& name) { return joint(name); }));
    json.add("links", json_list(robot_.links(), [this](const Link& one) { return link(one); }));
    json.add("bodies", bodies_.bodies(shapes_));
    if (const auto& zone = story_.shots[0].world.zone()) {
      JsonWriter box = JsonWriter::object().add("name", json_string(Zone::kName));
      json.add("zone", box.add("size", json_numbers(zone->box.size)).add("pose", json_pose(zone->X_WZ)).text());
    }
    json.add("meshes", shapes_.meshes()).add("gaps", json_gaps(story_));
    add_stages(json);
    add_tools(json);
    add_guides(story_, bodies_, json);
    for (std::string& warning : shapes_.warnings()) warnings.push_back(std::move(warning));
    return json.add("warnings", json_strings(warnings)).text();
  }

 private:
  [[nodiscard]] std::string joint_place(const std::string& name) const {
    return std::to_string(std::ranges::find(joints_, name) - joints_.begin());
  }

  [[nodiscard]] std::string joint(const std::string& name) const {
    JsonWriter json = JsonWriter::object().add("name", json_string(name));
    json.add("slides", json_bool(robot_.joints()[robot_.joint_index(name)].type == JointType::kPrismatic));
    for (const Shot& shot : story_.shots) {
      const JointGroup& group = shot.model.group();
      const auto j = std::ranges::find(group.joint_names(), name) - group.joint_names().begin();
      if (j == group.size() || shot.kind == Shot::Kind::kSet) continue;
      JsonWriter limits = JsonWriter::object().add("velocity", json_number(group.limits().velocity[j]));
      json.add("limits", limits.add("acceleration", json_number(group.limits().acceleration[j])).text());
      break;
    }
    return json.text();
  }

  std::string link(const Link& one) {
    JsonWriter json = JsonWriter::object().add("name", json_string(one.name));
    json.add("visuals", shapes_.visuals(one)).add("collisions", shapes_.collisions(one));
    const std::size_t index = robot_.link_index(one.name);
    if (index == 0)
      return json.add("parent", std::to_string(kWorld)).add("pose", json_pose(robot_.description().X_WR)).text();

    const Joint& mount = robot_.joints()[index - 1];
    json.add("parent", std::to_string(robot_.link_index(mount.parent))).add("pose", json_pose(mount.X_PJ));
    if (mount.type == JointType::kFixed) return json.text();
    const Mimic source = mount.mimic.value_or(Mimic{mount.name});
    JsonWriter drive = JsonWriter::object().add("joint", joint_place(source.joint));
    drive.add("slides", json_bool(mount.type == JointType::kPrismatic)).add("axis", json_numbers(mount.axis));
    drive.add("multiplier", json_number(source.multiplier)).add("offset", json_number(source.offset));
    return json.add("drive", drive.text()).text();
  }

  /// Every joint's value at the start of a shot, unless `others` has one.
  [[nodiscard]] std::string values(const Shot& shot, JointValues others = {}) const {
    const JointGroup& group = shot.model.group();
    for (Eigen::Index j = 0; j < group.size(); ++j) {
      others.emplace(group.joint_names()[j], shot.motion.points()[0].positions[j]);
    }
    others.insert(group.held().begin(), group.held().end());
    return json_list(joints_, [&others](const std::string& name) { return json_number(others.at(name)); });
  }

  void add_stages(JsonWriter& json) const {
    const auto write_point = [](const TrajectoryPoint& point) {
      JsonWriter fields = JsonWriter::object().add("time", json_number(point.time));
      fields.add("positions", json_numbers(point.positions)).add("velocities", json_numbers(point.velocities));
      return fields.add("accelerations", json_numbers(point.accelerations)).text();
    };
    JsonWriter stages = JsonWriter::list();
    JsonWriter events = JsonWriter::list();
    for (std::size_t index = 0; index < story_.shots.size(); ++index) {
      const Shot& shot = story_.shots[index];
      for (const std::string& event : shot.events) {
        events.add(JsonWriter::object().add("time", json_number(shot.start)).add("text", json_string(event)).text());
      }
      JsonWriter stage = JsonWriter::object().add("start", json_number(shot.start)).add("values", values(shot));
      stage.add("joints", json_list(shot.motion.joint_names(), [this](const auto& name) { return joint_place(name); }));
      stage.add("points", json_list(shot.motion.points(), write_point));
      stages.add(stage.add("placements", bodies_.placements(index)).text());
    }
    json.add("stages", stages.text())
        .add("events", events.text())
        .add("duration", json_number(story_.shots.back().end()));
  }

  void add_tools(JsonWriter& json) const {
    std::set<std::size_t> tools = story_.tools;
    for (std::size_t i = 0; story_.tools.empty() && i < story_.shots.size(); ++i) {
      if (story_.shots[i].kind != Shot::Kind::kSet) tools.merge(chain_tips(story_.shots[i].model.group()));
    }
    json.add("tools", json_list(tools, [](std::size_t index) { return std::to_string(index); }));
    if (!story_.ghost) return;
    JsonWriter ghost = JsonWriter::object().add("label", json_string(story_.ghost->label));
    json.add("ghost", ghost.add("values", values(story_.shots.back(), story_.ghost->values)).text());
  }

  const Story& story_;
  Robot robot_;
  std::vector<std::string> joints_;  // Every movable joint that mimics none.
  PageBodies bodies_;
  PageShapes shapes_;
};
}  // namespace

ViewResult write_page(const Story& story) {
  ViewResult result{kPageBeforeData, story.status, story.message, story.warnings};
  // In JSON a '<' can only be in a string. With none, no name can end the script element or begin a comment in it.
  for (const char letter : PageData(story).write(result.warnings)) {
    if (letter == '<') {
      result.html += "\\u003c";
    } else {
      result.html += letter;
    }
  }
  result.html += kPageAfterData;
  return result;
}
}  // namespace clearway::detail
