#pragma once
#include <algorithm>
#include <array>
#include <bit>

#include "clearway/parsing/load_point_cloud.hpp"
#include "tests/support/data.hpp"
#include "tests/support/input_error.hpp"

namespace clearway::test {
template <class Number>
std::string bytes_of(Number value, std::endian order = std::endian::little) {
  auto bytes = std::bit_cast<std::array<char, sizeof(Number)>>(value);
  if (order != std::endian::native) std::ranges::reverse(bytes);
  return {bytes.begin(), bytes.end()};
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

class CloudFiles : public testing::Test {
 protected:
  PointCloud load(const std::string& name, const std::string& content,
                  const PointCloudOptions& options = {.radius = 0.01}) {
    warnings.clear();
    std::filesystem::remove(folder.path() / name);  // Writing over a file makes some file systems wait for the disk.
    return load_point_cloud(folder.write(name, content), options, &warnings);
  }
  std::string error(const std::string& name, const std::string& content) {
    return input_error_of([&] { return load(name, content); });
  }
  /// Expects the file to be refused if it is cut anywhere before its last `spare` bytes.
  void expect_cuts_refused(const std::string& name, const std::string& content, std::size_t spare = 0) {
    for (std::size_t size = 0; size + spare < content.size(); ++size) {
      ASSERT_THAT(error(name, content.substr(0, size)), mentions(name)) << "cut to " << size << " bytes";
    }
  }
  /// Changes each byte in turn. The file may still be sound, but nothing other than an InputError may come of it.
  void expect_damage_survived(const std::string& name, const std::string& content) {
    int refused = 0;
    for (std::size_t at = 0; at < content.size(); ++at) {
      for (const char byte : {'\0', '9', '\xFF'}) {
        try {
          load(name, std::string(content).replace(at, 1, 1, byte));
        } catch (const InputError&) {
          ++refused;
        }
      }
    }
    EXPECT_GT(refused, 0);
  }

  TempDir folder;
  std::vector<std::string> warnings;
};
}  // namespace clearway::test
