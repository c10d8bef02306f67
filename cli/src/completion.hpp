#pragma once
#include <string>
#include <vector>

namespace clearway::cli {
struct OptionWords {
  std::vector<std::string> names;  ///< With their dashes.
  bool takes_value = false;
  std::vector<std::string> choices;  ///< Of its value, if there are only a few.
  bool takes_file = false;
};

struct CommandWords {
  std::string name;
  std::vector<OptionWords> options;
};

/// A script that makes a shell complete these commands. @throws InputError unless `shell` is "bash" or "zsh".
[[nodiscard]] std::string completion_script(const std::string& shell, const std::vector<CommandWords>& commands);
}  // namespace clearway::cli
