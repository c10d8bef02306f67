#include "parsing/src/xacro/xacro.hpp"

#include <optional>

#include "clearway/parsing/expand_xacro.hpp"
#include "parsing/src/file_locator.hpp"
#include "parsing/src/xacro/expander.hpp"
#include "parsing/src/xacro/output.hpp"

namespace clearway {
detail::XmlElement detail::expand_xacro(const XmlElement& root, const std::filesystem::path& file,
                                        const LoadOptions& options, std::vector<std::string>& warnings) {
  std::optional<FileLocator> locator;
  const auto find_package = [&](const std::string& name) {
    if (!locator) locator.emplace(file, options);
    const FileLocator::Result found = locator->find_package(name);
    if (found.path.empty()) {
      xacro::fail("the package " + xacro::excerpt(name) +
                  " is not found: " + FileLocator::explain_miss("package://" + name, found));
    }
    return found.path.string();
  };
  return xacro::expand(root, {file.string(), options.args, find_package}, warnings);
}

std::string expand_xacro(const std::filesystem::path& file, const LoadOptions& options,
                         std::vector<std::string>* warnings) {
  std::vector<std::string> unwanted;
  return detail::xacro::write_xml(
      detail::expand_xacro(detail::read_xml(file), file, options, warnings != nullptr ? *warnings : unwanted));
}
}  // namespace clearway
