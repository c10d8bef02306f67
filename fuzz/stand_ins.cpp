// What the parsers call that would leave the working folder.
#include <fstream>
#include <iterator>

#include "fuzz/harness.hpp"
#include "parsing/src/file_locator.hpp"
#include "parsing/src/mjcf/mjcf.hpp"
#include "parsing/src/sdf/sdf_locator.hpp"

namespace clearway::detail {
/// Reads only what lies directly in the working folder, as a xacro file can compute any path.
std::string read_file(const std::filesystem::path& path, std::size_t /*most_bytes*/,
                      std::chrono::milliseconds /*patience*/) {
  if (path.stem() == "fuzzed") return fuzz::file_bytes;
  std::error_code error;
  if (!std::filesystem::is_regular_file(path.filename(), error)) throw InputError(path.string(), "no such file");
  std::ifstream in(path.filename(), std::ios::binary);
  return {std::istreambuf_iterator<char>(in), {}};
}

// Every package is the working folder.
FileLocator::FileLocator(const std::filesystem::path& /*file*/, const LoadOptions& /*options*/) {}

FileLocator::Result FileLocator::find(const std::string& uri) const {
  return {std::filesystem::path(uri).filename(), {}, {}};
}

FileLocator::Result FileLocator::find_package(const std::string& name) const {
  return {name.empty() ? "" : ".", {}, {}};
}

std::string FileLocator::explain_miss(const std::string& uri, const Result& /*result*/) { return uri; }

SdfLocator::SdfLocator(const std::filesystem::path& /*top*/, const LoadOptions& options) : options_(options) {}

const FileLocator::Result& SdfLocator::find(Kind kind, const std::string& uri, const std::filesystem::path& /*from*/) {
  return found_[{kind, uri, ""}] = {std::filesystem::path(uri).filename(), {}, {}};
}

std::string SdfLocator::explain_miss(const std::string& uri, const FileLocator::Result& /*result*/) { return uri; }

/// It is MuJoCo that parses MJCF, and it opens any file that the text names.
std::vector<WorldShape> read_mjcf_world(const XmlElement& root, const std::filesystem::path& /*file*/,
                                        std::vector<std::string>& /*warnings*/) {
  refuse(root, "MJCF is not fuzzed");
}
}  // namespace clearway::detail
