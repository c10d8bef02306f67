#include "clearway/parsing/expand_xacro.hpp"
#include "cli/src/commands.hpp"
#include "cli/src/output.hpp"

namespace clearway::cli {
ExitStatus run_expand(const Arguments& arguments) {
  Output output(arguments.output, {arguments.input});
  std::vector<std::string> warnings;
  const std::string xml = expand_xacro(arguments.input, load_options(arguments), &warnings);
  print_warnings(warnings);
  deliver(output, xml);
  return kDone;
}
}  // namespace clearway::cli
