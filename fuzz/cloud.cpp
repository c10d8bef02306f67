#include "clearway/parsing/load_point_cloud.hpp"
#include "clearway/parsing/load_tool_path.hpp"
#include "fuzz/harness.hpp"

// PLY, PCD and OctoMap are told by their content. A tool path is a table like a cloud's.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clearway;
  fuzz::run_on_files(data, size, {"csv"}, [](const std::string& file) { (void)load_tool_path(file); });
  return fuzz::run_on_files(data, size, {"xyz"}, [](const std::string& file) { (void)load_point_cloud(file, {}); });
}
