#include "clearway/scenes/scene_runner.hpp"
#include "cli/src/answer.hpp"

namespace clearway::cli {
ExitStatus run_retime(const Arguments& arguments) {
  Output output(arguments.output, {arguments.input, arguments.trajectory});
  Scene scene = read_scene(arguments.input);
  override_options(arguments, scene.plan_options);
  const double tolerance = arguments.tolerance.value_or(RetimeOptions().tolerance);
  return answer(SceneRunner().retime(scene, read_path(arguments.trajectory), tolerance), output);
}
}  // namespace clearway::cli
