#include "cli/src/progress_bar.hpp"

#include <unistd.h>

#include <cstdlib>
#include <string>
#include <utility>

#include "cli/src/output.hpp"

namespace clearway::cli {
namespace {
constexpr const char* kEraseLine = "\r\x1b[K";

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) == 1 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}
}  // namespace

ProgressBar::ProgressBar(std::size_t total) : total_(total), enabled_(total > 0 && can_redraw()) {}

void ProgressBar::show(std::size_t done, std::size_t failed) {
  if (!enabled_) return;
  const auto now = std::chrono::steady_clock::now();
  if (drawn_ && done < total_ && now - last_drawn_ < std::chrono::milliseconds(50)) return;
  constexpr std::size_t kWidth = 30;
  const std::size_t filled = kWidth * done / total_;
  std::string line = kEraseLine;
  line.append("[").append(filled, '#').append(kWidth - filled, '.').append("] ");
  line += std::to_string(done) + "/" + std::to_string(total_);
  if (failed > 0) line += ", " + std::to_string(failed) + " not solved";
  print_note(line);
  drawn_ = true;
  last_drawn_ = now;
}

void ProgressBar::clear() {
  if (std::exchange(drawn_, false)) print_note(kEraseLine);
}
}  // namespace clearway::cli
