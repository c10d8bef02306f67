#include <algorithm>
#include <atomic>
#include <exception>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "clearway/core/error.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "clearway/scenes/internal/json_writer.hpp"
#include "clearway/scenes/internal/problems_file.hpp"
#include "clearway/scenes/scene_runner.hpp"
#include "cli/src/commands.hpp"
#include "cli/src/interrupt.hpp"
#include "cli/src/output.hpp"
#include "cli/src/progress_bar.hpp"
#include "cli/src/summary.hpp"

namespace clearway::cli {
namespace {
constexpr const char* kInvalidInput = "invalid_input";

using Line = detail::ProblemLine;

struct Finished {
  Outcome outcome{};
  std::string json{};
  std::vector<std::string> warnings{};
  std::string error{};  ///< What is wrong with the line, if anything.
};

Finished refuse(const Line& line, const std::string& error) {
  const std::string name = detail::problem_name(line);
  detail::JsonWriter result = detail::JsonWriter::object();
  result.add("version", "1");
  if (!name.empty()) result.add("name", detail::json_string(name));
  result.add("status", detail::json_string(kInvalidInput)).add("message", detail::json_string(error));
  return {.outcome = {name, kInvalidInput}, .json = result.text() + "\n", .error = error};
}

template <class Result>
Finished answered(const Result& result) {
  return {.outcome = {result.name, std::string(to_string(result.status)), result.stats},
          .json = to_json(result, JsonLayout::kOneLine) + "\n",
          .warnings = result.warnings};
}

Finished solve(const Line& line, const Arguments& arguments, const SceneRunner& runner, const std::stop_token& cancel) {
  try {
    const std::filesystem::path folder = std::filesystem::path(arguments.input).parent_path();
    Scene scene = parse_scene(line.text, folder, arguments.input, line.number);
    override_options(arguments, scene.plan_options);
    scene.plan_options.cancel = cancel;
    return scene.arms.empty() ? answered(runner.plan(scene)) : answered(runner.plan_arms(scene));
  } catch (const InputError& error) {
    return refuse(line, error.what());
  }
}

/// Takes problems as they finish, from any thread, and reports them in the order of the input.
class Collector {
 public:
  Collector(Output& output, std::size_t total) : output_(output), progress_(total) { progress_.show(0, 0); }

  void take(std::size_t index, Finished finished) {
    const std::scoped_lock lock(mutex_);
    if (!finished.outcome.solved()) ++failed_;
    waiting_.emplace(index, std::move(finished));
    while (const auto next = waiting_.extract(outcomes_.size())) report(next.mapped());
    progress_.show(outcomes_.size() + waiting_.size(), failed_);
  }

  /// Once no thread is at work: every outcome, also of problems that finished ahead of one that never did.
  std::vector<Outcome> finish() {
    progress_.clear();
    for (const auto& [index, finished] : waiting_) outcomes_.push_back(finished.outcome);
    return std::move(outcomes_);
  }

 private:
  void report(const Finished& finished) {
    for (const std::string& warning : finished.warnings) {
      if (!warned_.insert(warning).second) continue;
      progress_.clear();
      print_warnings({warning});
    }
    if (!finished.error.empty()) {
      progress_.clear();
      print_error(finished.error);
    }
    if (output_.is_standard_output()) progress_.clear();
    output_.write(finished.json);
    outcomes_.push_back(finished.outcome);
  }

  std::mutex mutex_;
  Output& output_;
  ProgressBar progress_;
  std::map<std::size_t, Finished> waiting_;
  std::vector<Outcome> outcomes_;
  std::set<std::string> warned_;
  std::size_t failed_ = 0;
};

/// Plans every line, unless it is interrupted. The first exception in any thread stops them all, and is thrown here.
std::vector<Outcome> solve_all(const std::vector<Line>& lines, const Arguments& arguments, Output& output) {
  const std::stop_source stop;
  const std::stop_callback on_interrupt(cancel_on_interrupt(), [&stop] { stop.request_stop(); });
  const SceneRunner runner;
  Collector collector(output, lines.size());
  std::atomic<std::size_t> next = 0;
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (std::size_t i = next++; i < lines.size() && !stop.stop_requested(); i = next++) {
        Finished finished = solve(lines[i], arguments, runner, stop.get_token());
        if (!stop.stop_requested()) collector.take(i, std::move(finished));
      }
    } catch (...) {
      if (stop.request_stop()) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> others;
    for (std::size_t i = 1; i < std::min(arguments.threads, lines.size()); ++i) others.emplace_back(work);
    work();
  }
  if (failure) std::rethrow_exception(failure);
  return collector.finish();
}
}  // namespace

ExitStatus run_bench(const Arguments& arguments) {
  Output output(arguments.output, {arguments.input});
  const std::string text = detail::read_text_file(arguments.input, detail::kMaxFileBytes);
  const std::vector<Line> lines = detail::split_problems(text, arguments.input);

  const std::vector<Outcome> outcomes = solve_all(lines, arguments, output);
  const bool complete = outcomes.size() == lines.size();
  if (complete) output.commit();
  (output.is_standard_output() ? print_note : print_result)(summarize(outcomes, arguments.path_only));
  const std::string of_all = " of " + std::to_string(lines.size()) + " problems";
  if (!complete) {
    print_note("cancelled: stopped after " + std::to_string(outcomes.size()) + of_all + "; no file was replaced\n");
    return kNoAnswer;
  }
  const auto invalid = std::ranges::count(outcomes, kInvalidInput, &Outcome::status);
  if (invalid == 0) return kDone;
  print_error(arguments.input + ": bad input in " + std::to_string(invalid) + of_all);
  return kBadInput;
}
}  // namespace clearway::cli
