#include "clearway/scenes/scene_runner.hpp"
#include "cli/src/answer.hpp"

namespace clearway::cli {
ExitStatus run_check(const Arguments& arguments) {
  Output output(arguments.output, {arguments.input, arguments.trajectory});
  Scene scene = read_scene(arguments.input);
  override_options(arguments, scene.plan_options);
  const SceneCheckResult result = SceneRunner().check(scene, read_segments(arguments.trajectory), arguments.mass_error);
  print_warnings(result.warnings);
  deliver(output, to_json(result) + "\n");  // A refutation too: it must not leave an earlier pass standing.
  return result ? kDone : explain_failure(result);
}
}  // namespace clearway::cli
