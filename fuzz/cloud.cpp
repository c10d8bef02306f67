#include "clearway/parsing/load_point_cloud.hpp"
#include "fuzz/harness.hpp"

// PLY, PCD and OctoMap are told by their content.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clearway;
  return fuzz::run_on_files(data, size, {"xyz"}, [](const std::string& file) { (void)load_point_cloud(file, {}); });
}
