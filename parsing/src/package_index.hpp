#pragma once
#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace clearway::detail {
/// The name in a folder's package.xml, or nothing if it has none.
[[nodiscard]] std::string package_name(const std::filesystem::path& folder);

/// Finds packages under folders by their package.xml, as ROS does. Each folder is searched once.
class PackageIndex {
 public:
  /// The package of this name that is least deep in `root`, which may itself be the package.
  [[nodiscard]] std::optional<std::filesystem::path> find(const std::filesystem::path& root, const std::string& name);

 private:
  std::map<std::filesystem::path, std::map<std::string, std::filesystem::path>> by_root_;
};
}  // namespace clearway::detail
