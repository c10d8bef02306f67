// The usual recipe, OMPL with FCL, on the problems that `clearway bench` reads.
#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>
#include <sstream>

#include "benchmarks/baseline/ompl_recipe.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/deadline.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "clearway/scenes/results.hpp"
#include "clearway/scenes/scene.hpp"
#include "cli/src/summary.hpp"

namespace clearway::baseline {
namespace {
struct Arguments {
  std::filesystem::path problems;
  std::filesystem::path results;
  std::size_t every = 1;
  std::uint32_t seed = 1;
  double timeout = 5;
};

const JointValues& joint_goal(const Scene& scene) {
  const auto* goal = std::get_if<JointValues>(std::get_if<Goal>(&scene.goal));
  if (goal == nullptr || scene.load_options.srdf.empty() || !std::holds_alternative<std::string>(scene.group) ||
      !std::holds_alternative<JointValues>(scene.start) || !scene.attached.empty() ||
      !scene.allowed_collisions.empty() || scene.margin != 0 || !scene.margins.empty() || scene.self_margin != 0) {
    throw InputError(scene.source,
                     "the baseline needs an SRDF group and joint values for the start and the goal, and takes no "
                     "attached bodies, allowed collisions or margin");
  }
  return *goal;
}

/// Like `clearway bench`, it keeps the robot between problems and times the rest.
class Runner {
 public:
  ScenePlanResult plan(const Scene& scene, double timeout) {
    const JointValues& goal_values = joint_goal(scene);
    const auto& start_values = std::get<JointValues>(scene.start);

    const auto loading = std::chrono::steady_clock::now();
    const LoadOptions& options = scene.load_options;
    const bool is_loaded = robot_ && scene.model == model_ && options.srdf == options_.srdf &&
                           options.packages == options_.packages && options.X_WR.matrix() == options_.X_WR.matrix();
    if (!is_loaded) robot_ = load_robot(scene.model, options);
    model_ = scene.model;
    options_ = options;
    const JointGroup group(*robot_, std::get<std::string>(scene.group), {.held = start_values});
    if (!is_loaded) checker_.emplace(group);
    const Config start = group.config(start_values);
    const Config goal = group.config(goal_values, start);
    const double load_us = is_loaded ? 0 : detail::microseconds_since(loading);

    const auto planning = std::chrono::steady_clock::now();
    checker_->set_problem(group, scene.obstacles);
    PlanResult result = plan_with_ompl(group, *checker_, start, goal, timeout);
    result.stats.path_us = result.stats.total_us = detail::microseconds_since(planning);
    result.stats.load_us = load_us;
    result.joint_names = group.joint_names();
    return {std::move(result), scene.name};
  }

 private:
  std::filesystem::path model_;
  LoadOptions options_;
  std::optional<Robot> robot_;
  std::optional<FclChecker> checker_;
};

void run(const Arguments& arguments) {
  std::istringstream lines(detail::read_text_file(arguments.problems));
  if (std::filesystem::weakly_canonical(arguments.results) == std::filesystem::canonical(arguments.problems)) {
    throw InputError(arguments.results, "is the file of problems; write the results to another");
  }
  std::ofstream results(arguments.results);
  set_up_ompl(arguments.seed);
  Runner runner;
  std::vector<cli::Outcome> outcomes;
  std::size_t problem = 0;
  std::string line;
  for (std::size_t number = 1; results && std::getline(lines, line); ++number) {
    if (line.find_first_not_of(" \t\r") == std::string::npos || problem++ % arguments.every != 0) continue;
    const ScenePlanResult result =
        runner.plan(parse_scene(line, arguments.problems.parent_path(), arguments.problems, number), arguments.timeout);
    results << to_json(result, JsonLayout::kOneLine) << '\n';
    outcomes.push_back({result.name, std::string(to_string(result.status)), result.stats});
  }
  if (!results.flush()) throw InputError(arguments.results, "cannot be written");
  std::cout << cli::summarize(outcomes, /*path_only=*/true);
}
}  // namespace
}  // namespace clearway::baseline

int main(int argc, char** argv) {
  clearway::baseline::Arguments arguments;
  CLI::App app("Plans with OMPL's RRTConnect and simplifier on FCL, and reports as 'clearway bench --path-only' does.");
  app.add_option("problems", arguments.problems, "A .jsonl file with one scene a line")->required();
  app.add_option("-o,--output", arguments.results, "The file for the results, one a line")->required();
  app.add_option("--every", arguments.every, "Plan only every Nth problem")->check(CLI::PositiveNumber);
  app.add_option("--seed", arguments.seed, "OMPL's seed (default 1)")->check(CLI::PositiveNumber);
  app.add_option("--timeout", arguments.timeout, "Seconds for each search (default 5)")->check(CLI::PositiveNumber);
  try {
    app.parse(argc, argv);
    clearway::baseline::run(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "baseline: " << error.what() << '\n';
    return 2;
  }
}
