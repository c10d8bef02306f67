#include <strings.h>

#include "clearway/core/error.hpp"
#include "clearway/export/view.hpp"
#include "clearway/scenes/scene_reach.hpp"
#include "clearway/scenes/servo_scene.hpp"
#include "cli/src/answer.hpp"
#include "cli/src/interrupt.hpp"

namespace clearway::cli {
namespace {
Config numbers_of(const std::string& option, const std::string& text, Eigen::Index count) {
  std::vector<double> values;
  for (std::size_t from = 0; from <= text.size();) {
    const std::size_t comma = std::min(text.find(',', from), text.size());
    values.push_back(parse_number(option, text.substr(from, comma - from)));
    from = comma + 1;
  }
  if (std::ssize(values) != count)
    throw InputError(option, "must be " + std::to_string(count) + " numbers with commas between them, but is " + text);
  return Eigen::Map<const Config>(values.data(), count);
}

ReachRequest request_of(const Arguments& arguments) {
  ReachRequest request{.link = arguments.link, .step = arguments.step};
  if (arguments.axis) request.axis = numbers_of("--axis", *arguments.axis, 3);
  for (const std::string& text : arguments.directions) request.directions.emplace_back(numbers_of("--toward", text, 3));
  if (arguments.region) {
    const Config corners = numbers_of("--region", *arguments.region, 6);
    request.region = {corners.head<3>(), corners.tail<3>()};
  }
  return request;
}
}  // namespace

ExitStatus run_reach(const Arguments& arguments) {
  Output output(arguments.output, {arguments.input});
  const ReachRequest request = request_of(arguments);
  Scene scene = read_servo_scene(arguments.input);
  override_options(arguments, scene.plan_options);
  scene.plan_options.cancel = cancel_on_interrupt();
  const SceneReachMap map = map_reach(SceneRunner(), scene, request);
  print_warnings(map.warnings);
  if (!map) {
    print_note("cancelled\n");
    return kNoAnswer;
  }
  const bool is_page = strcasecmp(std::filesystem::path(arguments.output).extension().c_str(), ".html") == 0;
  deliver(output, is_page ? view(scene, map).html : to_json(map) + "\n");
  return kDone;
}
}  // namespace clearway::cli
