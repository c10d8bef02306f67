#include "cli/src/interrupt.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <mutex>
#include <thread>

#include "cli/src/commands.hpp"
#include "cli/src/output.hpp"

namespace clearway::cli {
namespace {
/// For a command to stop by itself. Longer lets slower stages report how far they came, and delays the exit.
constexpr std::chrono::seconds kGrace(1);

struct State {
  std::recursive_mutex mutex;  ///< Held while a file is created or replaced, and from `abandon` on.
  std::stop_source interrupt;
  std::atomic<bool> cancellable = false;
  bool committed = false;
  std::string temporary;
};

/// It is never destroyed, as the watching thread outlives `main`.
State& state() {
  static auto* const kState = new State;
  return *kState;
}
}  // namespace

void watch_for_interrupts() {
  // A signal handler may do next to nothing, so the signals are blocked in every thread and one thread waits for them.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // As it is under nohup.
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals] {
    int signal = 0;
    sigwait(&signals, &signal);
    {
      const std::scoped_lock lock(state().mutex);
      if (state().committed) return;
      state().interrupt.request_stop();
    }
    if (state().cancellable) std::this_thread::sleep_for(kGrace);
    exit_if_interrupted();
  }).detach();
}

std::stop_token cancel_on_interrupt() {
  state().cancellable = true;
  return state().interrupt.get_token();
}

void exit_if_interrupted() {
  if (state().interrupt.stop_requested()) abandon(kNoAnswer, "cancelled: interrupted; no file was replaced\n");
}

void abandon(int status, const std::string& message) {
  state().mutex.lock();
  if (!state().temporary.empty()) ::unlink(state().temporary.c_str());
  print_note(message);
  ::_exit(status);
}

void create_temporary(const std::function<std::string()>& create) {
  const std::scoped_lock lock(state().mutex);
  state().temporary = create();
}

void commit_unless_interrupted(const std::function<void()>& replace) {
  const std::scoped_lock lock(state().mutex);
  exit_if_interrupted();
  replace();
  state().committed = true;
}
}  // namespace clearway::cli
