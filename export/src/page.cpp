// A story as the data in a page: see export/viewer/types.d.ts.
#include <algorithm>
#include <cmath>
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

class ArmData {
 public:
  ArmData(const Story& story, std::size_t index, const PageBodies& bodies, PageShapes& shapes)
      : story_(story),
        index_(index),
        arm_(story.arms[index]),
        robot_(arm_.robot),
        joints_(JointGroup(robot_).joint_names()),
        bodies_(bodies),
        shapes_(shapes) {}

  std::string write() {
    const World& world = arm_.shots[0].world;
    JsonWriter json = JsonWriter::object().add("name", json_string(arm_.name));
    json.add("begins", json_number(arm_.begins)).add("margin", json_number(world.margin()));
    json.add("joints", json_list(joints_, [this](const std::string& name) { return joint(name); }));
    json.add("links", json_list(robot_.links(), [this](const Link& one) { return link(one); }));
    if (const auto& zone = world.zone()) {
      JsonWriter box = JsonWriter::object().add("name", json_string(Zone::kName));
      json.add("zone", box.add("size", json_numbers(zone->box.size)).add("pose", json_pose(zone->X_WZ)).text());
    }
    json.add("gaps", json_gaps(story_, arm_));
    add_steps(json);
    add_stages(json);
    add_tools(json);
    add_guides(story_, index_, bodies_, json);
    return json.text();
  }

 private:
  [[nodiscard]] std::string joint_place(const std::string& name) const {
    return std::to_string(std::ranges::find(joints_, name) - joints_.begin());
  }

  [[nodiscard]] std::string joint(const std::string& name) const {
    JsonWriter json = JsonWriter::object().add("name", json_string(name));
    json.add("slides", json_bool(robot_.joints()[robot_.joint_index(name)].type == JointType::kPrismatic));
    for (const Shot& shot : arm_.shots) {
      const JointGroup& group = shot.model.group();
      const auto j = std::ranges::find(group.joint_names(), name) - group.joint_names().begin();
      if (j == group.size() || shot.kind == Shot::Kind::kSet) continue;
      JsonWriter limits = JsonWriter::object().add("velocity", json_number(group.limits().velocity[j]));
      if (std::isfinite(group.limits().lower[j])) limits.add("lower", json_number(group.limits().lower[j]));
      if (std::isfinite(group.limits().upper[j])) limits.add("upper", json_number(group.limits().upper[j]));
      json.add("limits", limits.add("acceleration", json_number(group.limits().acceleration[j])).text());
      break;
    }
    return json.text();
  }

  std::string link(const Link& one) {
    JsonWriter json = JsonWriter::object().add("name", json_string(arm_.full_name(one.name)));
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

  void add_steps(JsonWriter& json) const {
    JsonWriter steps = JsonWriter::list();
    std::vector<JsonWriter> acts(story_.has_steps ? arm_.steps.size() : 0, JsonWriter::list());
    for (const Act& act : arm_.acts) {
      if (act.step >= acts.size()) continue;
      JsonWriter fields = JsonWriter::object().add("text", json_string(act.words));
      acts[act.step].add(fields.add("begin", json_number(act.begin)).add("end", json_number(act.end)).text());
    }
    for (std::size_t step = 0; step < acts.size(); ++step)
      steps.add(JsonWriter::object().add("text", json_string(arm_.steps[step])).add("acts", acts[step].text()).text());
    json.add("steps", steps.text());
    if (arm_.failed_step) json.add("failedStep", std::to_string(*arm_.failed_step));
  }

  void add_stages(JsonWriter& json) const {
    const auto write_point = [](const TrajectoryPoint& point) {
      JsonWriter fields = JsonWriter::object().add("time", json_number(point.time));
      fields.add("positions", json_numbers(point.positions)).add("velocities", json_numbers(point.velocities));
      return fields.add("accelerations", json_numbers(point.accelerations)).text();
    };
    JsonWriter stages = JsonWriter::list();
    for (std::size_t index = 0; index < arm_.shots.size(); ++index) {
      const Shot& shot = arm_.shots[index];
      JsonWriter stage = JsonWriter::object().add("start", json_number(shot.start)).add("values", values(shot));
      stage.add("joints", json_list(shot.motion.joint_names(), [this](const auto& name) { return joint_place(name); }));
      stage.add("points", json_list(shot.motion.points(), write_point));
      stages.add(stage.add("placements", bodies_.placements(index_, index)).text());
    }
    json.add("stages", stages.text());
  }

  void add_tools(JsonWriter& json) const {
    std::set<std::size_t> tools = arm_.tools;
    for (std::size_t i = 0; arm_.tools.empty() && i < arm_.shots.size(); ++i) {
      if (arm_.shots[i].kind != Shot::Kind::kSet) tools.merge(chain_tips(arm_.shots[i].model.group()));
    }
    json.add("tools", json_list(tools, [](std::size_t index) { return std::to_string(index); }));
    if (!arm_.ghost) return;
    JsonWriter ghost = JsonWriter::object().add("label", json_string(arm_.ghost->label));
    json.add("ghost", ghost.add("values", values(arm_.shots.back(), arm_.ghost->values)).text());
  }

  const Story& story_;
  std::size_t index_;
  const ArmStory& arm_;
  const Robot& robot_;
  std::vector<std::string> joints_;  // Every movable joint that mimics none.
  const PageBodies& bodies_;
  PageShapes& shapes_;
};

std::string json_fault(const ArmStory& arm, std::size_t index) {
  const auto write_name = [&arm](const std::string& name) { return json_string(arm.full_name(name)); };
  JsonWriter json = JsonWriter::object().add("time", json_number(arm.fault.value_or(0)));
  return json.add("arm", std::to_string(index)).add("names", json_list(arm.fault_names, write_name)).text();
}

/// Adds to `warnings`, all of which the page lists.
std::string page_data(const Story& story, std::vector<std::string>& warnings) {
  const PageBodies bodies(story);
  PageShapes shapes;
  JsonWriter json = JsonWriter::object().add("name", json_string(story.name));
  json.add("status", json_string(to_string(story.status))).add("message", json_string(story.message));
  json.add("begin", json_number(story.begin)).add("end", json_number(story.end));
  json.add("done", json_number(story.done));
  if (story.skew) json.add("skew", json_number(*story.skew));
  if (const auto& arm = story.arm_at_fault) json.add("fault", json_fault(story.arms[*arm], *arm));
  if (story.planning_time) json.add("planningTime", json_number(*story.planning_time));
  if (story.reach != nullptr) json.add("reach", to_json(*story.reach));
  JsonWriter arms = JsonWriter::list();
  for (std::size_t i = 0; i < story.arms.size(); ++i) arms.add(ArmData(story, i, bodies, shapes).write());
  json.add("arms", arms.text()).add("bodies", bodies.bodies(shapes));
  json.add("meshes", shapes.meshes());
  for (std::string& warning : shapes.warnings()) warnings.push_back(std::move(warning));
  return json.add("warnings", json_strings(warnings)).text();
}
}  // namespace

ViewResult write_page(const Story& story) {
  ViewResult result{kPageBeforeData, story.status, story.message, story.warnings};
  // In JSON a '<' can only be in a string. With none, no name can end the script element or begin a comment in it.
  for (const char letter : page_data(story, result.warnings)) {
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
