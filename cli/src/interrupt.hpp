#pragma once
#include <functional>
#include <stop_token>
#include <string>

// What Ctrl-C, SIGTERM and SIGHUP do: the program exits with `kNoAnswer`, replaces nothing and leaves nothing behind.
namespace clearway::cli {
/// Call it once, before any other thread is started. From then on, an interrupt ends the program at once.
void watch_for_interrupts();

/// A token that an interrupt stops. The command then has a moment to say how far it came, before the program ends.
[[nodiscard]] std::stop_token cancel_on_interrupt();

/// Ends the program if it has been interrupted.
void exit_if_interrupted();

/// Removes the temporary file, prints `message` and exits with `status`. Any thread may call it.
[[noreturn]] void abandon(int status, const std::string& message);

/// Runs `create`, which returns the name of a file that `abandon` is to remove.
void create_temporary(const std::function<std::string()>& create);

/// Runs `replace` unless the program has been interrupted. An interrupt after that comes too late, and is ignored.
void commit_unless_interrupted(const std::function<void()>& replace);
}  // namespace clearway::cli
