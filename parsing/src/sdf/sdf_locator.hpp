#pragma once
#include <filesystem>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "parsing/src/file_locator.hpp"

namespace clearway::detail {
/// Finds the models and meshes that SDF files name, without Gazebo. It remembers, so it belongs to one thread.
class SdfLocator {
 public:
  enum class Kind { kModel, kMesh };

  /// @param top  The file that was asked for, which includes all the others.
  SdfLocator(const std::filesystem::path& top, const LoadOptions& options);

  /// The file that `uri` names in the file `from`. For a model's folder, that is the SDF file in it.
  [[nodiscard]] const FileLocator::Result& find(Kind kind, const std::string& uri, const std::filesystem::path& from);

  /// For a file that was not found: where it was looked for, and what to do.
  [[nodiscard]] static std::string explain_miss(const std::string& uri, const FileLocator::Result& result);

 private:
  [[nodiscard]] FileLocator::Result search(Kind kind, const std::string& uri, const std::filesystem::path& from);
  [[nodiscard]] std::vector<std::filesystem::path> model_folders(const std::string& name,
                                                                 const std::filesystem::path& from) const;

  std::filesystem::path top_;
  const LoadOptions& options_;
  std::map<std::filesystem::path, FileLocator> ros_;
  std::map<std::tuple<Kind, std::string, std::string>, FileLocator::Result> found_;
};
}  // namespace clearway::detail
