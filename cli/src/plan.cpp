#include "clearway/scenes/scene_runner.hpp"
#include "cli/src/answer.hpp"
#include "cli/src/interrupt.hpp"

namespace clearway::cli {
ExitStatus run_plan(const Arguments& arguments) {
  Output output(arguments.output, {arguments.input});
  Scene scene = read_scene(arguments.input);
  override_options(arguments, scene.plan_options);
  scene.plan_options.cancel = cancel_on_interrupt();
  if (!scene.arms.empty()) return answer(SceneRunner().plan_arms(scene), output);
  return answer(SceneRunner().plan(scene), output);
}
}  // namespace clearway::cli
