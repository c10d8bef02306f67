#include <zlib.h>

#include <vector>

#include "clearway/parsing/load_depth_image.hpp"
#include "clearway/parsing/load_point_cloud.hpp"
#include "clearway/parsing/load_tool_path.hpp"
#include "fuzz/harness.hpp"

namespace {
/// A PNG file with the checksum of each chunk put right. Few changes would get past libpng otherwise.
std::vector<std::uint8_t> with_checksums(std::vector<std::uint8_t> bytes) {
  for (std::size_t at = 8; at + 12 <= bytes.size();) {
    std::size_t length = 0;
    for (std::size_t i = 0; i < 4; ++i) length = length << 8U | bytes[at + i];
    if (length > bytes.size() - at - 12) break;
    const uLong sum = crc32_z(0, &bytes[at + 4], length + 4);
    at += length + 12;
    for (std::size_t i = 0; i < 4; ++i) bytes[at - 1 - i] = static_cast<std::uint8_t>(sum >> 8 * i);
  }
  return bytes;
}
}  // namespace

// PLY, PCD, OctoMap and a depth image's PNG are told by their content. A tool path is a table like a cloud's.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clearway;
  const auto load_depths = [](const std::string& file) { (void)load_depth_image(file, 0.001); };
  fuzz::run_on_files(data, size, {"png"}, load_depths);
  fuzz::run_on_files(with_checksums({data, data + size}).data(), size, {"png"}, load_depths);
  fuzz::run_on_files(data, size, {"csv"}, [](const std::string& file) { (void)load_tool_path(file); });
  return fuzz::run_on_files(data, size, {"xyz"}, [](const std::string& file) { (void)load_point_cloud(file, {}); });
}
