#include "parsing/src/sdf/sdf_locator.hpp"

#include <algorithm>
#include <utility>

#include "clearway/core/internal/text.hpp"
#include "parsing/src/sdf/sdf_values.hpp"

namespace clearway::detail {
namespace {
namespace fs = std::filesystem;

fs::path folder_of(const fs::path& file) {
  std::error_code error;
  const fs::path folder = fs::canonical(file.has_parent_path() ? file.parent_path() : ".", error);
  return error ? file.parent_path() : folder;
}

std::vector<fs::path> gazebo_folders() {
  std::vector<fs::path> folders;
  for (const char* variable : {"GZ_SIM_RESOURCE_PATH", "IGN_GAZEBO_RESOURCE_PATH", "GAZEBO_MODEL_PATH", "SDF_PATH"}) {
    for (fs::path& folder : folders_in(variable)) folders.push_back(std::move(folder));
  }
  return folders;
}

/// The newest SDF file that a folder's model.config lists, or else its model.sdf.
fs::path model_file_in(const fs::path& folder) {
  if (!is_file(folder / "model.config")) return folder / "model.sdf";
  const XmlElement config = read_xml(folder / "model.config");
  // With the longer first, "1.10" comes after "1.9".
  const auto rank = [](const XmlElement& entry) {
    const std::string version = attribute_text(entry, "version");
    return std::pair(version.size(), version);
  };
  const XmlElement* best = nullptr;
  for (const XmlElement& entry : config.children) {
    if (entry.tag == "sdf" && (best == nullptr || rank(entry) > rank(*best))) best = &entry;
  }
  if (best == nullptr) return folder / "model.sdf";
  fs::path file = folder / trimmed(best->text);
  if (!is_file(file)) refuse(*best, "the model's file " + quote(trimmed(best->text)) + " is not in " + folder.string());
  return file;
}

bool look(SdfLocator::Kind kind, const fs::path& path, FileLocator::Result& result) {
  const fs::path file = kind == SdfLocator::Kind::kModel && !is_file(path) ? model_file_in(path) : path;
  if (!is_file(file)) {
    result.note_tried(path);
    return false;
  }
  std::error_code ignored;
  result.path = fs::absolute(file, ignored);
  return true;
}
}  // namespace

SdfLocator::SdfLocator(const fs::path& top, const LoadOptions& options) : top_(folder_of(top)), options_(options) {}

const FileLocator::Result& SdfLocator::find(Kind kind, const std::string& uri, const fs::path& from) {
  const std::tuple key(kind, uri, from.string());
  if (const auto known = found_.find(key); known != found_.end()) return known->second;
  return found_.emplace(key, search(kind, uri, from)).first->second;
}

std::vector<fs::path> SdfLocator::model_folders(const std::string& name, const fs::path& from) const {
  std::vector<fs::path> folders;
  if (const auto given = options_.packages.find(name); given != options_.packages.end()) return {given->second};
  const auto add = [&](const fs::path& parent) {
    folders.push_back(parent / name);
    folders.push_back(parent / "models" / name);
  };
  for (const fs::path& parent : options_.package_path) add(parent);
  for (fs::path parent : {folder_of(from), top_}) {
    for (; parent.has_relative_path(); parent = parent.parent_path()) add(parent);
  }
  for (const fs::path& parent : gazebo_folders()) folders.push_back(parent / name);
  return folders;
}

FileLocator::Result SdfLocator::search(Kind kind, const std::string& uri, const fs::path& from) {
  const Uri parts(uri);
  const FileLocator& ros = ros_.try_emplace(from, from, options_).first->second;
  FileLocator::Result result;
  if (parts.names_package() && !parts.package().empty()) {
    const fs::path inside = fs::path(parts.rest.substr(parts.package().size())).relative_path();
    const auto look_in = [&](const fs::path& folder) {
      return look(kind, inside.empty() ? folder : folder / inside, result);
    };
    if (parts.scheme == "package") {  // A ROS package's own name comes before a folder that only shares it.
      const fs::path package = ros.find_package(parts.package()).path;
      if (!package.empty() && look_in(package)) return result;
    }
    if (std::ranges::any_of(model_folders(parts.package(), from), look_in)) return result;
    if (std::ranges::any_of(ros.find_package(parts.package()).tried, look_in)) return result;
  } else if (parts.names_path()) {
    if (look(kind, folder_of(from) / parts.rest, result)) return result;
    for (const fs::path& folder : gazebo_folders()) {
      if (look(kind, folder / parts.rest, result)) return result;
    }
  }
  if (kind == Kind::kModel) return result;
  FileLocator::Result guess = ros.find(uri);
  if (!guess.path.empty()) return guess;
  for (const fs::path& path : guess.tried) result.note_tried(path);
  return result;
}

std::string SdfLocator::explain_miss(const std::string& uri, const FileLocator::Result& result) {
  const Uri parts(uri);
  if (!parts.names_package() && !parts.names_path()) {
    return "nothing is downloaded, so save it and name it by model:// or by its path";
  }
  if (result.tried.empty()) return "it names no file";
  std::string text = result.describe_search();
  if (parts.names_package()) {
    text += "; give the folder of " + quote(parts.package()) +
            " in 'packages', or add the folder above it to GZ_SIM_RESOURCE_PATH";
  }
  return text;
}
}  // namespace clearway::detail
