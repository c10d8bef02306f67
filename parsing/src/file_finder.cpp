#include "clearway/parsing/internal/file_finder.hpp"

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "parsing/src/file_locator.hpp"

namespace clearway::detail {
FileFinder make_file_finder(const std::filesystem::path& file, const LoadOptions& options) {
  return [locator = FileLocator(file, options)](const std::string& uri, std::vector<std::string>& warnings) {
    const FileLocator::Result found = locator.find(uri);
    if (found.path.empty()) throw InputError(quote(uri) + " was not found: " + FileLocator::explain_miss(uri, found));
    if (!found.assumption.empty()) warnings.push_back(found.assumption);
    return found.path;
  };
}
}  // namespace clearway::detail
