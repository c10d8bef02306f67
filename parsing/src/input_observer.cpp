#include <atomic>

#include "clearway/parsing/internal/read_file.hpp"

namespace clearway::detail {
namespace {
std::atomic<InputObserver> installed_observer = nullptr;
}  // namespace

void observe_inputs(InputObserver observer) { installed_observer = observer; }

void report_input(const std::filesystem::path& path) {
  if (const InputObserver observer = installed_observer) observer(path);
}
}  // namespace clearway::detail
