#include "parsing/src/xacro/substitution.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "parsing/src/xacro/format.hpp"
#include "parsing/src/xacro/interpreter.hpp"
#include "parsing/src/xacro/strings.hpp"

namespace clearway::detail::xacro {
namespace {
namespace fs = std::filesystem;
constexpr std::size_t kNowhere = std::string_view::npos;

std::string absolute_folder(Context& context, const fs::path& folder) {
  context.heap.spend(256 + folder.native().size());
  std::error_code error;
  const fs::path whole = fs::absolute(folder / "." / "", error).lexically_normal();
  if (error) fail("the current folder cannot be found");
  return whole.parent_path().string();
}

/// Runs what is inside a `$(...)`, other than `eval`.
std::string run_command(Context& context, std::string_view command) {
  context.heap.spend(16 + command.size());
  std::vector<std::string> words;
  for (std::string_view rest = trim(command); !rest.empty();) {
    words.emplace_back(rest.begin(), std::ranges::find_if(rest, is_blank));
    rest = trim(rest.substr(words.back().size()));
  }
  const std::string verb = words.empty() ? "" : words[0];
  if (verb == "cwd" && words.size() == 1) return absolute_folder(context, ".");
  if (verb == "dirname" && words.size() == 1) return current_folder(context);
  if (verb == "optenv" && words.size() >= 2) {
    std::string usual;
    for (std::size_t i = 2; i < words.size(); ++i) usual.append(i > 2 ? " " : "").append(words[i]);
    return find_variable(words[1]).value_or(usual);
  }
  if (words.size() == 2) {
    if (verb == "arg") return context.argument(words[1]);
    if (verb == "env") return required_variable(words[1]);
    if (verb == "find" || verb == "find-pkg-share") return context.package_folder(words[1]);
  }
  fail("cannot substitute " + excerpt(command) +
       "; a $(...) holds arg NAME, find PACKAGE, find-pkg-share PACKAGE, env NAME, optenv NAME DEFAULT, "
       "eval EXPRESSION, dirname or cwd");
}

/// The value of an argument or variable may itself hold a `$(find ...)`.
std::string find_packages_in(Context& context, std::string_view text) {
  context.heap.scan(text.size());
  std::string result;
  for (std::size_t at = 0; (at = text.find("$(find ")) != kNowhere;) {
    const std::size_t end = text.find(')', at);
    if (end == kNowhere) break;
    result.append(text.substr(0, at)).append(run_command(context, text.substr(at + 2, end - at - 2)));
    check_length(result.size());
    text.remove_prefix(end + 1);
  }
  return result.append(text);
}

/// The end of the `$(` that `text` starts with: its matching bracket, or else the first.
std::size_t closing_bracket(Budget& budget, std::string_view text) {
  std::size_t open = 0;
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '(') ++open;
    if (text[i] == ')' && --open == 0) return i;
  }
  budget.scan(text.size());
  return text.find(')');
}

/// Removes and returns the text up to the next substitution, with the `$$` escapes undone.
std::string take_plain(std::string_view& text) {
  std::string plain;
  while (!text.empty() && !text.starts_with("${") && !text.starts_with("$(")) {
    const std::size_t dollars = std::min(text.find_first_not_of('$'), text.size());
    const bool escapes = dollars > 0 && dollars < text.size() && (text[dollars] == '{' || text[dollars] == '(');
    const std::string_view piece = text.substr(0, text.find('$', dollars));
    plain += piece.substr(escapes ? 1 : 0);
    text.remove_prefix(piece.size());
  }
  return plain;
}

[[noreturn]] void fail_unclosed(std::string_view text) { fail("this is never closed: " + excerpt(text)); }

Value run_substitution(Context& context, std::string_view inside) {
  if (inside.starts_with("eval ")) {
    return context.heap.string(to_text(context.heap, evaluate(context, inside.substr(5), nullptr)));
  }
  return context.heap.string(find_packages_in(context, run_command(context, inside)));
}

/// Removes the substitution that `text` starts with, and returns its value.
Value take_substitution(Context& context, std::string_view& text, Scope& scope) {
  const Budget::Level level(context.heap);
  const bool is_expression = text[1] == '{';
  const std::size_t end = is_expression ? text.find('}') : closing_bracket(context.heap, text);
  if (end == kNowhere) fail_unclosed(text);
  const std::string inside = substitute_text(context, text.substr(2, end - 2), scope);
  text.remove_prefix(end + 1);
  return is_expression ? evaluate(context, inside, &scope) : run_substitution(context, inside);
}

/// As text, the value of the substitution that `source` starts with.
std::string written(Context& context, Value value, std::string_view source) {
  try {
    return to_text(context.heap, value);
  } catch (const Failure& failure) {
    fail(failure.what() + ("\n  in the text " + excerpt(source)));
  }
}

/// Adds the rest of the text to what is `done`.
std::string finish(Context& context, std::string done, std::string_view text, Scope& scope) {
  for (done += take_plain(text); !text.empty(); done += take_plain(text)) {
    const std::string_view source = text;
    done += written(context, take_substitution(context, text, scope), source);
    check_length(done.size());
  }
  return done;
}
}  // namespace

Value substitute(Context& context, std::string_view text, Scope& scope) {
  context.heap.scan(text.size());
  std::string done;
  if (text.starts_with("${")) {
    const std::string_view source = text;
    const Value first = take_substitution(context, text, scope);
    if (text.empty()) return first;
    done = written(context, first, source);
  }
  return context.heap.string(finish(context, std::move(done), text, scope));
}

std::string substitute_text(Context& context, std::string_view text, Scope& scope) {
  const Budget::Level level(context.heap);
  context.heap.scan(text.size());
  return finish(context, {}, text, scope);
}

std::optional<std::string> find_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): nothing here sets it.
  if (value == nullptr) return std::nullopt;
  return value;
}

std::string required_variable(const std::string& name) {
  std::optional<std::string> value = find_variable(name);
  if (!value) fail("the environment variable " + excerpt(name) + " is not set");
  return std::move(*value);
}

std::string current_folder(Context& context) {
  return absolute_folder(context, fs::path(context.files.back()).parent_path());
}
}  // namespace clearway::detail::xacro
