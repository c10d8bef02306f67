#pragma once
#include "clearway/scenes/results.hpp"
#include "cli/src/commands.hpp"
#include "cli/src/output.hpp"

namespace clearway::cli {
/// Says on standard error why there is no answer.
template <class Result>
ExitStatus explain_failure(const Result& result) {
  print_note(std::string(to_string(result.status)) + ": " + result.message + "\n");
  return kNoAnswer;
}

/// Writes a success to `output`. A failure goes to standard output, so that it never replaces a good file.
template <class Result>
ExitStatus answer(const Result& result, Output& output) {
  print_warnings(result.warnings);
  const std::string text = to_json(result) + "\n";
  if (!result) {
    print_result(text);
    return explain_failure(result);
  }
  deliver(output, text);
  return kDone;
}
}  // namespace clearway::cli
