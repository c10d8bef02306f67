#include "parsing/src/file_locator.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"

namespace clearway::detail {
namespace {
namespace fs = std::filesystem;

/// How many folders, the description's own first, may be guessed to be the top of its package.
constexpr std::size_t kGuessedFolders = 4;

bool look(const fs::path& path, FileLocator::Result& result) {
  if (is_file(path)) {
    result.path = path;
    return true;
  }
  result.note_tried(path);
  return false;
}
}  // namespace

Uri::Uri(const std::string& uri) {
  const std::size_t mark = uri.find("://");
  if (mark != std::string::npos) scheme = uri.substr(0, mark);
  rest = mark != std::string::npos ? uri.substr(mark + 3) : uri;
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::vector<fs::path> folders_in(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing here sets it.
  std::vector<fs::path> folders;
  for (std::string_view rest = value == nullptr ? "" : value; !rest.empty();) {
    const std::size_t end = std::min(rest.find(':'), rest.size());
    if (end > 0) folders.emplace_back(rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return folders;
}

void FileLocator::Result::note_tried(const fs::path& place) {
  if (std::ranges::find(tried, place) == tried.end()) tried.push_back(place);
}

std::string FileLocator::Result::describe_search() const {
  std::string text = "looked for";
  const char* separator = " ";
  for (const fs::path& place : tried) text.append(std::exchange(separator, ", ")).append(place.string());
  return text;
}

FileLocator::FileLocator(const fs::path& file, const LoadOptions& options)
    : packages_(options.packages), package_path_(options.package_path) {
  std::error_code error;
  fs::path folder = fs::canonical(file.has_parent_path() ? file.parent_path() : ".", error);
  if (error) throw InputError(file.string(), "its folder cannot be read");
  for (;; folder = folder.parent_path()) {
    folders_.push_back({folder, package_name(folder)});
    if (!folder.has_relative_path()) break;
  }
}

FileLocator::Result FileLocator::find(const std::string& uri) const {
  const Uri parts(uri);
  Result result;
  if (parts.names_package()) find_in_package(parts.rest, result);
  if (parts.names_path()) find_path(parts.rest, result);
  return result;
}

FileLocator::Result FileLocator::find_package(const std::string& name) const {
  Result result;
  const auto take = [&result](const fs::path& folder) {
    std::error_code ignored;
    if (fs::is_directory(folder, ignored)) result.path = fs::absolute(folder, ignored);
    result.note_tried(folder);
    return !result.path.empty();
  };
  const auto search = [&](const fs::path& root) { return take(index_.find(root, name).value_or(root / name)); };
  if (name.empty() || name.find('/') != std::string::npos || name == "." || name == "..") return result;
  if (const auto given = packages_.find(name); given != packages_.end()) {
    take(given->second);
    return result;
  }
  if (std::ranges::any_of(package_path_, search)) return result;
  // A package's own name comes before a folder that only shares it. Then its neighbours, as in a workspace's "src".
  for (const Folder& folder : folders_) {
    if (folder.package == name && take(folder.path)) return result;
  }
  const auto own = std::ranges::find_if(folders_, [](const Folder& folder) { return !folder.package.empty(); });
  for (auto folder = folders_.begin(); folder != folders_.end(); ++folder) {
    const bool in_workspace = folder > own && folder - own <= 2 && folder->path.has_relative_path();
    if (in_workspace ? search(folder->path) : take(folder->path / name)) return result;
  }
  if (std::ranges::any_of(folders_in("ROS_PACKAGE_PATH"), search)) return result;
  for (const fs::path& prefix : folders_in("AMENT_PREFIX_PATH")) {
    if (take(prefix / "share" / name)) break;
  }
  return result;
}

void FileLocator::find_in_package(const std::string& tail, Result& result) const {
  const fs::path whole = fs::path(tail).relative_path();
  if (whole.empty()) return;
  const std::string name = whole.begin()->string();
  const fs::path inside = fs::path(whole.string().substr(name.size())).relative_path();
  const Result package = find_package(name);
  if (!package.path.empty() && look(package.path / inside, result)) return;

  const auto assume = [&](const fs::path& folder) {
    result.assumption = "package " + quote(name) + " is taken to be the folder " + folder.string();
  };
  for (const Folder& folder : folders_) {
    const bool is_top = folder.package == name && look(folder.path / inside, result);
    if (!is_top && !look(folder.path / whole, result)) continue;
    if (packages_.contains(name)) assume(is_top ? folder.path : folder.path / name);
    return;
  }
  for (const fs::path& folder : package.tried) {
    if (look(folder / inside, result)) return;
  }
  for (std::size_t i = 0; i < std::min(kGuessedFolders, folders_.size()); ++i) {
    // A folder that calls itself something else may hold a different file of the same name.
    if (!folders_[i].package.empty()) return;
    if (look(folders_[i].path / inside, result)) return assume(folders_[i].path);
  }
}

void FileLocator::find_path(const fs::path& path, Result& result) const {
  if (look(folders_.front().path / path, result) || path.is_absolute()) return;
  for (std::size_t i = 1; i < std::min(kGuessedFolders, folders_.size()) && folders_[i - 1].package.empty(); ++i) {
    if (look(folders_[i].path / path, result)) {
      result.assumption = "relative paths are taken to start at the folder " + folders_[i].path.string();
      return;
    }
  }
}

std::string FileLocator::explain_miss(const std::string& uri, const Result& result) {
  const Uri parts(uri);
  if (!parts.names_package() && !parts.names_path()) {
    return "only package://, file:// and plain paths are read, so save the file and name it by its path";
  }
  if (result.tried.empty()) return "it names no file";
  std::string text = result.describe_search();
  if (parts.names_package()) {
    text += "; give the folder of package " + quote(parts.package()) + " in 'packages', or add it to ROS_PACKAGE_PATH";
  }
  return text;
}
}  // namespace clearway::detail
