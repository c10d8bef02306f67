#include "parsing/src/srdf/srdf.hpp"

#include "fuzz/harness.hpp"
#include "parsing/src/urdf/urdf.hpp"

// Each input is read as an SRDF of the example arm, whose URDF must be in the working folder.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clearway;
  static const RobotDescription arm = detail::parse_urdf(detail::read_xml("wren.urdf"));
  return fuzz::run(data, size, [](const std::string& text) {
    const detail::XmlElement srdf = detail::parse_xml(text, "input.srdf");
    RobotDescription description = arm;
    detail::add_virtual_joints(srdf, {{"drive/x", {-1, 1}}}, description);
    const Robot robot(detail::with_srdf(Robot(std::move(description)), srdf));
  });
}
