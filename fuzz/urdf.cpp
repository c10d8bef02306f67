#include "parsing/src/urdf/urdf.hpp"

#include "clearway/model/robot.hpp"
#include "fuzz/harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clearway;
  return fuzz::run(data, size, [](const std::string& text) {
    const Robot robot(detail::parse_urdf(detail::parse_xml(text, "input.urdf")));
  });
}
