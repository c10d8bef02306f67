#include "clearway/scenes/scene_reach.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/planning/internal/cell_rules.hpp"
#include "clearway/scenes/internal/json_writer.hpp"

namespace clearway {
namespace {
using detail::json_numbers;
using detail::JsonWriter;

std::string first_link(const std::vector<Goal>& goals) {
  for (const Goal& goal : goals) {
    if (const auto* pose = std::get_if<PoseGoal>(&goal)) return pose->link;
    if (const auto* line = std::get_if<LinearGoal>(&goal)) return line->pose.link;
    if (const auto* path = std::get_if<PathGoal>(&goal)) return path->link;
    if (const auto* all = std::get_if<AllPoses>(&goal); all != nullptr && !all->poses.empty())
      return all->poses[0].link;
  }
  return "";
}

std::string first_link(const Scene& scene) {
  for (const TaskStep& step : scene.task) {
    if (const auto* pick = std::get_if<PickStep>(&step)) return pick->link;
    const auto* move = std::get_if<MoveStep>(&step);
    if (std::string link = move != nullptr ? first_link(move->goals) : ""; !link.empty()) return link;
  }
  const auto* one = std::get_if<Goal>(&scene.goal);
  return first_link(one != nullptr ? std::vector{*one} : std::get<std::vector<Goal>>(scene.goal));
}

/// Drops the rules and the constraints that are for the bodies which a task brings in or picks up later.
void keep_to_start(const std::vector<TaskStep>& task, World& world, std::vector<TiltConstraint>& constraints) {
  for (const TaskStep& step : task) {
    const auto* later = std::get_if<AddStep>(&step);
    if (later == nullptr || std::ranges::count(world.attached(), later->body.name, &AttachedBody::name) > 0) continue;
    std::erase_if(constraints, [later](const TiltConstraint& one) { return one.link == later->body.name; });
    if (std::ranges::count(world.obstacles(), later->body.name, &Obstacle::name) == 0)
      detail::drop_rules_for(later->body.name, world);
  }
  std::erase_if(constraints, [&](const TiltConstraint& one) {
    return !task.empty() && std::ranges::count(world.obstacles(), one.link, &Obstacle::name) > 0;
  });
}

std::string places_of_bits(std::uint32_t bits) {
  JsonWriter list = JsonWriter::list();
  for (int k = 0; k < 32; ++k) {
    if ((bits >> k & 1U) != 0) list.add(std::to_string(k));
  }
  return list.text();
}
}  // namespace

SceneReachMap map_reach(const SceneRunner& runner, const Scene& scene, ReachRequest request, std::size_t threads) {
  SceneSetup setup = runner.set_up(scene);
  if (request.link.empty()) request.link = first_link(scene);
  if (request.link.empty()) throw InputError(scene.source, "the scene has no pose goal, so name the link to map");
  const PlanOptions& asked = scene.plan_options;
  BatchIkOptions options{.seed = asked.seed,
                         .threads = threads,
                         .constraints = asked.constraints,
                         .posture = asked.posture,
                         .cancel = asked.cancel};
  keep_to_start(scene.task, setup.world, options.constraints);
  return {map_reach(setup.planner, setup.world, setup.start, std::move(request), options), scene.name,
          std::move(setup.warnings)};
}

std::string to_json(const SceneReachMap& map) {
  const ReachRequest& request = map.request;
  JsonWriter document = JsonWriter::object(2);
  document.add("version", "1");
  if (!map.name.empty()) document.add("name", detail::json_string(map.name));
  document.add("status", detail::json_string(to_string(map.status)));
  if (!map.warnings.empty()) document.add("warnings", detail::json_strings(map.warnings));
  document.add("link", detail::json_string(request.link)).add("axis", json_numbers(request.axis));
  JsonWriter directions = JsonWriter::list();
  for (const Eigen::Vector3d& direction : request.directions) directions.add(json_numbers(direction));
  document.add("directions", directions.text()).add("step", detail::json_number(request.step));
  JsonWriter places = JsonWriter::list(4);
  for (const auto& [xyz, reached, blocked] : map.places) {
    JsonWriter place = JsonWriter::object();
    places.add(place.add("xyz", json_numbers(xyz))
                   .add("reached", places_of_bits(reached))
                   .add("blocked", places_of_bits(blocked))
                   .text());
  }
  return document.add("places", places.text()).text();
}
}  // namespace clearway
