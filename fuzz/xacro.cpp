#include "parsing/src/xacro/xacro.hpp"

#include "clearway/parsing/load_robot.hpp"
#include "fuzz/harness.hpp"

// A xacro file can compute any path, so the linker sends its questions about files and folders through here.
namespace clearway::fuzz {
namespace fs = std::filesystem;

/// `path` if it is in the working folder, or else that of nothing.
fs::path confined(const fs::path& path) {
  static const fs::path home = fs::current_path();
  const std::string relative = (home / path).lexically_normal().lexically_relative(home).string();
  return relative.starts_with("..") ? "absent" : relative;
}

fs::file_status real_status(const fs::path&, std::error_code&) asm("__real_" CLEARWAY_STATUS);
fs::file_status confined_status(const fs::path& path, std::error_code& error) asm("__wrap_" CLEARWAY_STATUS);
fs::file_status confined_status(const fs::path& path, std::error_code& error) {
  return real_status(confined(path), error);
}

using Listing = void(fs::directory_iterator*, const fs::path&, fs::directory_options, std::error_code*);
Listing real_listing asm("__real_" CLEARWAY_LISTING);
Listing confined_listing asm("__wrap_" CLEARWAY_LISTING);
void confined_listing(fs::directory_iterator* self, const fs::path& path, fs::directory_options options,
                      std::error_code* error) {
  real_listing(self, confined(path), options, error);
}
}  // namespace clearway::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clearway;
  return fuzz::run(data, size, [](const std::string& text) {
    std::vector<std::string> warnings;
    (void)detail::expand_xacro(detail::parse_xml(text, "input.xacro"), "input.xacro", {.args = {{"given", "2"}}},
                               warnings);
  });
}
