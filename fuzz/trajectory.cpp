#include "clearway/scenes/results.hpp"
#include "fuzz/harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return clearway::fuzz::run(data, size, [](const std::string& text) { (void)clearway::parse_trajectory(text); });
}
