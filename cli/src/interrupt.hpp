#pragma once
#include <stop_token>

namespace clearway::cli {
/// From now on, the first Ctrl-C or SIGTERM stops the returned token, and a later one ends the program at once.
/// Call it once, before any other thread is started.
[[nodiscard]] std::stop_token cancel_on_interrupt();
}  // namespace clearway::cli
