#include "clearway/model/robot.hpp"
#include "fuzz/harness.hpp"
#include "parsing/src/urdf/joint_limits_file.hpp"
#include "parsing/src/urdf/urdf.hpp"

// Each input is read as the joint_limits.yaml of the example arm, whose URDF must be in the working folder.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clearway;
  static const RobotDescription arm = detail::parse_urdf(detail::read_xml("wren.urdf"));
  return fuzz::run_on_files(data, size, {"yaml"}, [](const std::string& file) {
    RobotDescription description = arm;
    detail::apply_joint_limits(file, description);
    const Robot robot(std::move(description));
  });
}
