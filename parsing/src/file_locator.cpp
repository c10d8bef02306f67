#include "parsing/src/file_locator.hpp"

#include <algorithm>
#include <utility>

#include "clearway/core/error.hpp"
#include "core/src/text.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/xml.hpp"

namespace clearway::detail {
namespace {
namespace fs = std::filesystem;

/// How many folders, the description's own first, may be guessed to be the top of its package.
constexpr std::size_t kGuessedFolders = 4;

struct Uri {
  std::string scheme;
  std::string rest;
};

Uri split(const std::string& uri) {
  const std::size_t mark = uri.find("://");
  if (mark == std::string::npos) return {"", uri};
  return {uri.substr(0, mark), uri.substr(mark + 3)};
}

bool names_package(const Uri& uri) { return uri.scheme == "package" || uri.scheme == "model"; }
bool names_path(const Uri& uri) { return uri.scheme.empty() || uri.scheme == "file"; }

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::string package_name(const fs::path& folder) {
  const fs::path manifest = folder / "package.xml";
  if (!is_file(manifest)) return {};
  try {
    const XmlElement root = read_xml(manifest);
    std::string_view text = required_child(root, "name").text;
    return std::string(take_word(text));
  } catch (const InputError&) {
    return {};  // Other tools have files of this name too.
  }
}

bool look(const fs::path& path, FileLocator::Result& result) {
  if (is_file(path)) {
    result.path = path;
    return true;
  }
  if (std::ranges::find(result.tried, path) == result.tried.end()) result.tried.push_back(path);
  return false;
}
}  // namespace

FileLocator::FileLocator(const fs::path& file, std::map<std::string, fs::path> packages)
    : packages_(std::move(packages)) {
  std::error_code error;
  fs::path folder = fs::canonical(file.has_parent_path() ? file.parent_path() : ".", error);
  if (error) throw InputError(file.string(), "its folder cannot be read");
  for (;; folder = folder.parent_path()) {
    folders_.push_back({folder, package_name(folder)});
    if (!folder.has_relative_path()) break;
  }
}

FileLocator::Result FileLocator::find(const std::string& uri) const {
  const Uri parts = split(uri);
  Result result;
  if (names_package(parts)) find_in_package(parts.rest, result);
  if (names_path(parts)) find_path(parts.rest, result);
  return result;
}

void FileLocator::find_in_package(const std::string& tail, Result& result) const {
  const fs::path whole = fs::path(tail).relative_path();
  if (whole.empty()) return;
  const std::string name = whole.begin()->string();
  const fs::path inside = fs::path(whole.string().substr(name.size())).relative_path();
  const auto given = packages_.find(name);
  if (given != packages_.end() && look(given->second / inside, result)) return;

  const auto assume = [&](const fs::path& folder) {
    result.assumption = "package " + quote(name) + " is taken to be the folder " + folder.string();
  };
  for (const Folder& folder : folders_) {
    const bool is_top = folder.package == name && look(folder.path / inside, result);
    if (!is_top && !look(folder.path / whole, result)) continue;
    if (given != packages_.end()) assume(is_top ? folder.path : folder.path / name);
    return;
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
  const Uri parts = split(uri);
  if (!names_package(parts) && !names_path(parts)) {
    return "only package://, file:// and plain paths are read, so save the file and name it by its path";
  }
  if (result.tried.empty()) return "it names no file";
  std::string text = "looked for";
  const char* separator = " ";
  for (const fs::path& path : result.tried) text.append(std::exchange(separator, ", ")).append(path.string());
  if (names_package(parts)) {
    text += "; give the folder of package " + quote(parts.rest.substr(0, parts.rest.find('/'))) + " in 'packages'";
  }
  return text;
}
}  // namespace clearway::detail
