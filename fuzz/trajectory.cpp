#include <fstream>

#include "clearway/scenes/results.hpp"
#include "fuzz/harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clearway;
  fuzz::run(data, size, [](const std::string& text) { (void)parse_trajectory(text); });
  fuzz::run(data, size, [](const std::string& text) { (void)parse_segments(text); });
  fuzz::run(data, size, [](const std::string& text) { (void)parse_arm_segments(text); });
  return fuzz::run(data, size, [](const std::string& text) {
    if (text.find("path") == std::string::npos) return;  // Paths are read only from files, which is slow.
    std::ofstream("path.json", std::ios::binary) << text;
    (void)read_path("path.json");
  });
}
