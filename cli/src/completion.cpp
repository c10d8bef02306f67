#include "cli/src/completion.hpp"

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"

namespace clearway::cli {
namespace {
std::string joined(const std::vector<std::string>& words, const char* separator) {
  std::string text;
  for (const std::string& word : words) text.append(text.empty() ? "" : separator).append(word);
  return text;
}

/// The branch of a `case` that sets `words`. If it sets none, the shell offers files.
std::string branch_for(const CommandWords& command) {
  std::string text = "    " + command.name + ")\n      case $before in\n";
  std::vector<std::string> names;
  for (const OptionWords& option : command.options) {
    names.insert(names.end(), option.names.begin(), option.names.end());
    if (!option.takes_value) continue;
    text.append("        ").append(joined(option.names, " | ")).append(") ");
    // A number has no completions, not even files.
    if (option.choices.empty() && !option.takes_file) text += "compopt +o default 2>/dev/null ";
    if (!option.choices.empty()) text.append("words='").append(joined(option.choices, " ")).append("' ");
    text += ";;\n";
  }
  text.append("        *) [[ $now != -* ]] || words='").append(joined(names, " ")).append("' ;;\n");
  return text + "      esac ;;\n";
}
}  // namespace

std::string completion_script(const std::string& shell, const std::vector<CommandWords>& commands) {
  if (shell != "bash" && shell != "zsh")
    throw InputError("there is no completion for " + detail::quote(shell) + "; ask for 'bash' or 'zsh'");
  std::string text = shell == "zsh"
                         ? "autoload -Uz compinit bashcompinit\n(( $+functions[compdef] )) || compinit\nbashcompinit\n"
                         : "";
  // Bash splits a word such as ompl:RRT at its colon, and replaces only the last part.
  text += R"sh(_clearway() {
  local typed=${COMP_LINE:0:$COMP_POINT} words=
  local now=${typed##*[ =]}
  local before=${typed%"$now"}
  before=${before%"${before##*[! =]}"}
  before=${before##* }
  case ${COMP_WORDS[1]} in
)sh";
  std::vector<std::string> names{"--help", "--version"};
  for (const CommandWords& command : commands) {
    text += branch_for(command);
    names.push_back(command.name);
  }
  text.append("  esac\n  ((COMP_CWORD != 1)) || words='").append(joined(names, " ")).append("'\n");
  return text + R"sh(  [[ $before != completion ]] || words='bash zsh'
  COMPREPLY=($(compgen -W "$words" -- "$now"))
  [[ $now != *:* || $COMP_WORDBREAKS != *:* ]] || COMPREPLY=("${COMPREPLY[@]#*:}")
}
complete -o default -F _clearway clearway
)sh";
}
}  // namespace clearway::cli
