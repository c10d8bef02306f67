#pragma once
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace clearway::detail {
/// Finds the files that a description names by `package://`, `file://` or a path, without ROS.
class FileLocator {
 public:
  struct Result {
    std::filesystem::path path;                ///< Empty if the file was not found.
    std::vector<std::filesystem::path> tried;  ///< Where it was not.
    std::string assumption;                    ///< Empty unless finding it took a guess.
  };

  /// @param file      The description that holds the names.
  /// @param packages  The folder of each package that the user has named.
  FileLocator(const std::filesystem::path& file, std::map<std::string, std::filesystem::path> packages);

  [[nodiscard]] Result find(const std::string& uri) const;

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
};
}  // namespace clearway::detail
