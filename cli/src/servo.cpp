// Answers each line of standard input with a set-point. Time passes only with the lines, never with the clock.
#include <cstdio>
#include <utility>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/scenes/internal/servo_lines.hpp"
#include "cli/src/commands.hpp"
#include "cli/src/output.hpp"

namespace clearway::cli {
namespace {
constexpr std::size_t kLongestLine = std::size_t{1} << 20U;
/// Bad lines that get a message. A stream may have a thousand a second.
constexpr std::size_t kMaxMessages = 10;

/// Reads a line, and keeps no more than one byte past the longest. Returns false at the end of the input.
bool read_line(std::string& text) {
  text.clear();
  for (int byte = std::getchar(); byte != '\n'; byte = std::getchar()) {
    if (byte == EOF) return !text.empty();
    if (text.size() <= kLongestLine) text.push_back(static_cast<char>(byte));
  }
  return true;
}

std::string danger_of(const ServoStep& step) {
  std::vector<std::string> names;
  for (const std::string_view name : step.names) {
    if (!name.empty()) names.emplace_back(name);
  }
  return "unsafe: at " + detail::number(step.point.time) +
         " s no stop is proved: " + std::string(to_string(step.cause)) +
         (names.empty() ? "" : " of " + detail::quote_all(names)) + "\n";
}
}  // namespace

ExitStatus run_servo(const Arguments& arguments) {
  Output output(arguments.output, {arguments.input});
  const Scene scene = read_servo_scene(arguments.input);
  const SceneSetup setup = SceneRunner().set_up(scene);
  ServoOptions options = servo_options(scene, setup.planner.group());
  options.rate = arguments.rate.value_or(options.rate);
  options.seed = arguments.seed.value_or(options.seed);
  options.anticipate = !arguments.no_anticipation;
  options.detours = arguments.no_detours ? Detours::kOff : Detours::kInStep;
  Servo servo(setup.planner.model(), setup.world, setup.start, options);
  print_warnings(setup.warnings);
  if (!servo.last().is_proved) {
    print_note(danger_of(servo.last()));
    return kNoAnswer;
  }

  if (servo.last().inside_margin)
    print_warnings(
        {"the start is inside a margin; the arm comes no nearer there, and keeps the margin once it is clear"});

  bool was_unsafe = false;
  const auto tick = [&](const ServoTarget& aim) {
    const ServoStep& step = servo.step(aim);
    output.write(detail::to_json_line(step) + "\n");
    if (!step.is_proved && !std::exchange(was_unsafe, true)) print_note(danger_of(step));
  };
  ServoTarget target;
  std::size_t bad_lines = 0;
  std::string text;
  for (std::size_t line = 1; read_line(text); ++line) {
    try {
      if (text.size() > kLongestLine)
        throw InputError("standard input:" + std::to_string(line), "the line is too long");
      const auto* joints = std::get_if<JointTarget>(&target);
      const Config& others = joints != nullptr && joints->q.size() > 0 ? joints->q : servo.last().point.positions;
      if (auto given = detail::parse_target(text, line, setup, others)) target = std::move(*given);
    } catch (const InputError& error) {
      if (++bad_lines <= kMaxMessages) print_error(error.what());
      target = JointTarget{};
    }
    tick(target);
  }
  while (!servo.last().at_rest) tick(StopTarget{});
  // An arm in the way of something that is still to come is at fault only if it is left there.
  if (servo.last().status == ServoStatus::kUnsafe && !std::exchange(was_unsafe, true))
    print_note(danger_of(servo.last()));
  if (bad_lines > kMaxMessages) print_error(std::to_string(bad_lines - kMaxMessages) + " more lines were malformed");
  if (bad_lines > 0) return kBadInput;
  if (was_unsafe) return kNoAnswer;
  output.commit();
  return kDone;
}
}  // namespace clearway::cli
