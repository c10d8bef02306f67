#include "parsing/src/xacro/xacro.hpp"

#include <algorithm>
#include <optional>

#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/expand_xacro.hpp"
#include "parsing/src/file_locator.hpp"
#include "parsing/src/words.hpp"
#include "parsing/src/xacro/expander.hpp"
#include "parsing/src/xacro/output.hpp"
#include "parsing/src/xacro/prefix_check.hpp"
#include "parsing/src/xacro/strings.hpp"

namespace clearway {
namespace {
/// A lone macro call is often a leftover in a file that has been expanded. The language's own tags never are.
bool has_directive(const detail::XmlElement& element) {
  constexpr std::string_view kDirectives =
      "xacro:macro xacro:include xacro:property xacro:arg xacro:if xacro:unless xacro:element xacro:insert_block";
  if (detail::xacro::is_one_of(element.tag, kDirectives) || detail::xacro::is_bare_directive(element, element.tag))
    return true;
  // Nothing in <gazebo> is needed to plan.
  return element.tag != "gazebo" && std::ranges::any_of(element.children, has_directive);
}
}  // namespace

bool detail::is_xacro(const XmlElement& root, const std::filesystem::path& file) {
  return lower_case(file.extension().string()) == ".xacro" || has_directive(root);
}

detail::XmlElement detail::expand_xacro(const XmlElement& root, const std::filesystem::path& file,
                                        const LoadOptions& options, std::vector<std::string>& warnings,
                                        std::set<std::string>* known_args) {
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
  std::set<std::string> unwanted;
  return xacro::expand(
      root, {file.string(), options.args, find_package, known_args != nullptr ? *known_args : unwanted}, warnings);
}

void detail::warn_of_unused_args(const LoadOptions& options, const std::set<std::string>& known_args,
                                 std::vector<std::string>& warnings) {
  const std::vector<std::string> names(known_args.begin(), known_args.end());
  for (const auto& argument : options.args) {
    if (known_args.contains(argument.first)) continue;
    warnings.push_back("the xacro argument " + quote(argument.first) + " is neither declared nor used" +
                       did_you_mean(argument.first, names));
  }
}

std::string expand_xacro(const std::filesystem::path& file, const LoadOptions& options,
                         std::vector<std::string>* warnings) {
  std::vector<std::string> unwanted;
  if (warnings == nullptr) warnings = &unwanted;
  std::set<std::string> known_args;
  const detail::XmlElement root = detail::expand_xacro(detail::read_xml(file), file, options, *warnings, &known_args);
  detail::warn_of_unused_args(options, known_args, *warnings);
  return detail::xacro::write_xml(root);
}
}  // namespace clearway
