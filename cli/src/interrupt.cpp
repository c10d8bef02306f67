#include "cli/src/interrupt.hpp"

#include <pthread.h>

#include <chrono>
#include <csignal>
#include <thread>

namespace clearway::cli {
std::stop_token cancel_on_interrupt() {
  // A signal handler may not request a stop, so the signals are blocked in every thread and one thread waits for them.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const std::stop_source source;
  std::thread([source, signals] {
    int signal = 0;
    sigwait(&signals, &signal);
    source.request_stop();
    // Wrappers such as timeout(1) deliver one interrupt twice in quick succession.
    const auto patience = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
    do {
      sigwait(&signals, &signal);
    } while (std::chrono::steady_clock::now() < patience);
    std::signal(signal, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    std::raise(signal);
  }).detach();
  return source.get_token();
}
}  // namespace clearway::cli
