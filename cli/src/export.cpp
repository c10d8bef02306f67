#include "clearway/export/export.hpp"

#include <unistd.h>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/scenes/results.hpp"
#include "cli/src/commands.hpp"
#include "cli/src/output.hpp"

namespace clearway::cli {
namespace {
ExportFormat choose_format(const Arguments& arguments) {
  const std::string extension = std::filesystem::path(arguments.output).extension().string();
  const std::string name = arguments.format.value_or(extension == ".yaml" || extension == ".yml" ? "ros2"
                                                     : extension.empty()                         ? ""
                                                                                                 : extension.substr(1));
  if (name == "csv") return ExportFormat::kCsv;
  if (name == "ros2") return ExportFormat::kRos2;
  if (name == "mcap") return ExportFormat::kMcap;
  if (!arguments.format) throw InputError("give --format csv, ros2 or mcap, or -o a .csv, .yaml or .mcap file");
  throw InputError("--format", "unknown format " + detail::quote(name) + "; it must be csv, ros2 or mcap");
}
}  // namespace

ExitStatus run_export(const Arguments& arguments) {
  const ExportFormat format = choose_format(arguments);
  Output output(arguments.output, {arguments.trajectory, arguments.input});
  if (format == ExportFormat::kMcap && output.is_standard_output() && ::isatty(STDOUT_FILENO) != 0) {
    throw InputError("an MCAP file is not text; give -o FILE.mcap");
  }
  ExportOptions options{.rate = arguments.rate, .motion = arguments.motion, .stamp = arguments.stamp};
  if (!arguments.input.empty()) options.scene = read_scene(arguments.input);
  const ExportResult result = arguments.arm
                                  ? export_arm(read_arm_segments(arguments.trajectory), *arguments.arm, format, options)
                                  : export_motion(read_segments(arguments.trajectory), format, options);
  print_warnings(result.warnings);
  deliver(output, result.bytes);
  return kDone;
}
}  // namespace clearway::cli
