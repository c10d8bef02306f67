#include "parsing/src/package_index.hpp"

#include <algorithm>
#include <vector>

#include "clearway/core/error.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/xml.hpp"

namespace clearway::detail {
namespace {
namespace fs = std::filesystem;

// They keep a search of a home folder, or of links that form a loop, short.
constexpr int kDeepest = 6;
constexpr std::size_t kMaxFolders = 20'000;

bool has(const fs::path& folder, const char* name) {
  std::error_code ignored;
  return fs::is_regular_file(folder / name, ignored);
}

std::vector<fs::path> subfolders(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    std::error_code ignored;
    if (entry->is_directory(ignored) && !entry->path().filename().string().starts_with('.'))
      found.push_back(entry->path());
  }
  std::ranges::sort(found);
  return found;
}

std::map<std::string, fs::path> packages_under(const fs::path& root) {
  std::map<std::string, fs::path> packages;
  std::vector<std::pair<fs::path, int>> queue{{root, 0}};
  for (std::size_t i = 0; i < std::min(queue.size(), kMaxFolders); ++i) {
    const auto [folder, depth] = queue[i];
    if (depth > 0 && (has(folder, "CATKIN_IGNORE") || has(folder, "COLCON_IGNORE") || has(folder, "AMENT_IGNORE")))
      continue;
    if (const std::string name = package_name(folder); !name.empty()) {
      packages.emplace(name, folder);
    } else if (depth < kDeepest) {
      for (fs::path& inner : subfolders(folder)) queue.emplace_back(std::move(inner), depth + 1);
    }
  }
  return packages;
}
}  // namespace

std::string package_name(const fs::path& folder) {
  if (!has(folder, "package.xml")) return {};
  try {
    const XmlElement root = read_xml(folder / "package.xml");
    std::string_view text = required_child(root, "name").text;
    return std::string(take_word(text));
  } catch (const InputError&) {
    return {};  // Other tools have files of this name too.
  }
}

std::optional<fs::path> PackageIndex::find(const fs::path& root, const std::string& name) {
  if (package_name(root / name) == name) return root / name;  // The usual place, which spares a search.
  const auto [place, added] = by_root_.try_emplace(root);
  if (added) place->second = packages_under(root);
  const auto found = place->second.find(name);
  return found == place->second.end() ? std::nullopt : std::optional(found->second);
}
}  // namespace clearway::detail
