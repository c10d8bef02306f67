#pragma once
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "parsing/src/sdf/sdf_locator.hpp"
#include "parsing/src/sdf/sdf_part.hpp"

namespace clearway::detail {
/// Reads models, and all that they include. It owns the included files, so it must outlive the parts that it returns.
class SdfReader {
 public:
  /// @param root  The <sdf> element of `file`.
  SdfReader(const XmlElement& root, const std::filesystem::path& file, const LoadOptions& options,
            WarningList& warnings);

  /// The models and frames in `holder`: the <sdf> element, or a <world> or <insertions> under it.
  /// @throws InputError with the file and line.
  [[nodiscard]] std::vector<SdfPart> read_parts(const XmlElement& holder);

  [[nodiscard]] SdfLocator& locator() { return locator_; }
  /// Whether a file that was included has a plugin for a drive that cannot move sideways.
  [[nodiscard]] bool includes_nonholonomic_drive() const;

 private:
  struct Included {
    SdfFile file;
    XmlElement root;
  };

  void add_parts(const XmlElement& holder, const SdfFile& file, int depth, std::vector<SdfPart>& parts);
  void add_include(const XmlElement& include, const SdfFile& file, int depth, std::vector<SdfPart>& parts);
  [[nodiscard]] SdfPart read_model(const XmlElement& element, const SdfFile& file, int depth);
  [[nodiscard]] const Included& open(const XmlElement& include, const SdfFile& file);
  void count(const XmlElement& element);

  SdfFile top_;
  SdfLocator locator_;
  WarningList& warnings_;
  std::map<std::filesystem::path, Included> files_;  ///< By the path that found them.
  std::vector<const SdfFile*> open_;                 ///< The chain of includes that is being read.
  std::size_t elements_ = 0;
};
}  // namespace clearway::detail
