#include "clearway/core/error.hpp"
#include "clearway/scenes/scene_runner.hpp"
#include "cli/src/answer.hpp"

namespace clearway::cli {
namespace {
template <class Result>
ExitStatus report(const Result& result, Output& output) {
  print_warnings(result.warnings);
  deliver(output, to_json(result) + "\n");  // A refutation too: it must not leave an earlier pass standing.
  return result ? kDone : explain_failure(result);
}
}  // namespace

ExitStatus run_check(const Arguments& arguments) {
  Output output(arguments.output, {arguments.input, arguments.trajectory});
  Scene scene = read_scene(arguments.input);
  override_options(arguments, scene.plan_options);
  const SceneRunner runner;
  if (scene.arms.empty())
    return report(runner.check(scene, read_segments(arguments.trajectory), arguments.mass_error), output);
  if (arguments.mass_error) throw InputError("--mass-error", "is for one robot, but the scene has 'arms'");
  return report(runner.check_arms(scene, read_arm_segments(arguments.trajectory)), output);
}
}  // namespace clearway::cli
