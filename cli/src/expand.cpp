#include "clearway/core/error.hpp"
#include "clearway/parsing/expand_xacro.hpp"
#include "cli/src/commands.hpp"
#include "cli/src/output.hpp"

namespace clearway::cli {
ExitStatus run_expand(const Arguments& arguments) {
  Output output(arguments.output, {arguments.input});
  std::vector<std::string> warnings;
  std::string xml;
  try {
    xml = expand_xacro(arguments.input, load_options(arguments), &warnings);
  } catch (const InputError&) {
    print_warnings(warnings);  // A file often explains itself with xacro.error() just before it fails.
    throw;
  }
  print_warnings(warnings);
  deliver(output, xml);
  return kDone;
}
}  // namespace clearway::cli
