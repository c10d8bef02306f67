#include "clearway/parsing/load_world.hpp"
#include "fuzz/harness.hpp"
#include "parsing/src/sdf/sdf_robot.hpp"

// Each input is read as an SDF robot, and as a world in SDF or in MoveIt's format.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clearway;
  fuzz::run(data, size, [](const std::string& text) {
    const Robot robot(detail::read_sdf_robot(detail::parse_xml(text, "fuzzed.sdf"), "fuzzed.sdf", {}));
  });
  return fuzz::run_on_files(data, size, {"any"}, [](const std::string& file) { (void)load_world(file); });
}
