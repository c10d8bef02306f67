#include "clearway/parsing/load_mesh.hpp"
#include "fuzz/harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clearway;
  return fuzz::run_on_files(data, size, {"stl", "obj", "ply", "dae", "gltf"},
                            [](const std::string& file) { (void)load_mesh(file); });
}
