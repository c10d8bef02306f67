#pragma once
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "clearway/parsing/load_robot.hpp"
#include "parsing/src/package_index.hpp"

namespace clearway::detail {
/// An address as its scheme, which is empty for a plain path, and the rest.
struct Uri {
  explicit Uri(const std::string& uri);
  [[nodiscard]] bool names_package() const { return scheme == "package" || scheme == "model"; }
  [[nodiscard]] bool names_path() const { return scheme.empty() || scheme == "file"; }
  [[nodiscard]] std::string package() const { return rest.substr(0, rest.find('/')); }

  std::string scheme;
  std::string rest;
};

[[nodiscard]] bool is_file(const std::filesystem::path& path);
/// The folders that a variable of the environment lists.
[[nodiscard]] std::vector<std::filesystem::path> folders_in(const char* variable);

/// Finds the files that a description names by `package://`, `file://` or a path, without ROS.
/// It remembers the folders that it has searched, so it belongs to one thread.
class FileLocator {
 public:
  struct Result {
    std::filesystem::path path;                ///< Empty if the file was not found.
    std::vector<std::filesystem::path> tried;  ///< Where it was not.
    std::string assumption;                    ///< Empty unless finding it took a guess.

    void note_tried(const std::filesystem::path& place);
    /// "looked for a, b"
    [[nodiscard]] std::string describe_search() const;
  };

  /// @param file      The description that holds the names.
  /// @param options   Its `packages` and `package_path` are used.
  FileLocator(const std::filesystem::path& file, const LoadOptions& options);

  [[nodiscard]] Result find(const std::string& uri) const;
  /// The folder of a package, as for `$(find name)`. A miss is explained by `explain_miss("package://" + name, ...)`.
  [[nodiscard]] Result find_package(const std::string& name) const;

  /// For a file that was not found: where it was looked for, and what to do.
  [[nodiscard]] static std::string explain_miss(const std::string& uri, const Result& result);

 private:
  /// The folder of the description, or one above it.
  struct Folder {
    std::filesystem::path path;
    std::string package;  ///< The name in its package.xml, if it has one.
  };

  void find_in_package(const std::string& tail, Result& result) const;
  void find_path(const std::filesystem::path& path, Result& result) const;

  std::vector<Folder> folders_;  ///< Nearest first.
  std::map<std::string, std::filesystem::path> packages_;
  std::vector<std::filesystem::path> package_path_;
  mutable PackageIndex index_;
};
}  // namespace clearway::detail
