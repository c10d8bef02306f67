#include "clearway/export/view.hpp"

#include <unistd.h>

#include "clearway/core/error.hpp"
#include "cli/src/answer.hpp"
#include "cli/src/interrupt.hpp"

namespace clearway::cli {
namespace {
ViewResult view_result(const Scene& scene, const std::string& file) {
  return scene.arms.empty() ? view(scene, read_segments(file)) : view(scene, read_arm_segments(file));
}
}  // namespace

ExitStatus run_view(const Arguments& arguments) {
  Output output(arguments.output, {arguments.input, arguments.trajectory});
  if (output.is_standard_output() && ::isatty(STDOUT_FILENO) != 0) {
    throw InputError("the page is for a browser; give -o FILE.html");
  }
  const bool plans = arguments.trajectory.empty();
  if (!plans && (arguments.seed || arguments.planner || arguments.refine)) {
    throw InputError("--seed, --planner and --refine are for planning; leave them out, or the trajectory");
  }
  Scene scene = read_scene(arguments.input);
  override_options(arguments, scene.plan_options);
  if (plans) scene.plan_options.cancel = cancel_on_interrupt();
  const ViewResult page = plans ? view(scene) : view_result(scene, arguments.trajectory);
  print_warnings(page.warnings);
  if (page.status == Status::kCancelled) return explain_failure(page);
  deliver(output, page.html);
  if (!page) explain_failure(page);  // The page was asked for, and shows why.
  return kDone;
}
}  // namespace clearway::cli
