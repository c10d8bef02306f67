#pragma once
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <sstream>
#include <vector>

#include "tests/support/data.hpp"

// Runs the built program as a user would.
namespace clearway::test {
using Json = nlohmann::json;

inline std::filesystem::path case_file(const std::string& name) { return source_dir() / "tests" / "cases" / name; }

inline std::string contents(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

/// One of the cases, made to work from any folder.
inline Json case_scene(const std::string& name) {
  Json scene = Json::parse(contents(case_file(name + ".json")));
  scene["robot"]["model"] = case_file(scene["robot"]["model"]).string();
  return scene;
}

struct Ended {
  int status;  ///< The exit status, or minus the signal that ended it.
  std::string out;
  std::string err;

  [[nodiscard]] Json json() const { return Json::parse(out); }
};

struct Surroundings {
  std::string out{};  ///< What standard output appends to. By default it is captured.
  std::string err{};
  rlim_t largest_file = RLIM_INFINITY;
};

class Program {
 public:
  explicit Program(std::vector<std::string> arguments, const Surroundings& around = {}) {
    arguments.insert(arguments.begin(), CLEARWAY_PROGRAM);
    std::vector<char*> argv;
    argv.reserve(arguments.size() + 1);
    for (std::string& argument : arguments) argv.push_back(argument.data());
    argv.push_back(nullptr);
    const std::string out = around.out.empty() ? (folder_.path() / "out").string() : around.out;
    const std::string err = around.err.empty() ? (folder_.path() / "err").string() : around.err;
    id_ = fork();
    if (id_ < 0) throw std::runtime_error("cannot start the program");
    if (id_ > 0) return;
    constexpr int kFlags = O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY;
    dup2(open(out.c_str(), kFlags, 0600), STDOUT_FILENO);
    dup2(open(err.c_str(), kFlags, 0600), STDERR_FILENO);
    const rlimit limit{around.largest_file, around.largest_file};
    if (around.largest_file != RLIM_INFINITY) setrlimit(RLIMIT_FSIZE, &limit);
    setenv("TERM", "xterm", 1);
    alarm(60);  // Ends a program that hangs.
    execv(argv[0], argv.data());
    _exit(127);
  }

  /// Sends Ctrl-C, once the program is ready to cancel.
  void interrupt() const {
    for (int i = 0; i < 5000 && !has_second_thread(); ++i) usleep(1000);
    kill(id_, SIGINT);
  }

  [[nodiscard]] Ended wait() const {
    int status = 0;
    waitpid(id_, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), contents(folder_.path() / "out"),
            contents(folder_.path() / "err")};
  }

 private:
  [[nodiscard]] bool has_second_thread() const {
    std::error_code error;
    return std::distance(std::filesystem::directory_iterator("/proc/" + std::to_string(id_) + "/task", error), {}) > 1;
  }

  TempDir folder_;
  pid_t id_ = 0;
};

inline Ended run(std::vector<std::string> arguments, const Surroundings& around = {}) {
  return Program(std::move(arguments), around).wait();
}
}  // namespace clearway::test
