#pragma once
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clearway::detail {
/// An XML element as plain data. Each knows its own file and line, so a tree may be put together from several files.
/// Whatever throws here throws InputError with that place.
struct XmlElement {
  std::string tag;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::vector<XmlElement> children;
  std::string text;                                        ///< All that is directly inside it, joined.
  std::vector<std::pair<std::size_t, std::size_t>> cdata;  ///< Where each CDATA section begins and ends in `text`.
  std::shared_ptr<const std::string> file;
  int line = 0;
};

/// The root element of a file.
[[nodiscard]] XmlElement read_xml(const std::filesystem::path& path);
/// The root element of `text`, whose messages name `file`.
[[nodiscard]] XmlElement parse_xml(std::string_view text, const std::string& file);

/// "file:line"
[[nodiscard]] std::string where(const XmlElement& element);
[[noreturn]] void refuse(const XmlElement& element, const std::string& problem);

/// The child with this tag, or null. Throws if there are two.
[[nodiscard]] const XmlElement* find_child(const XmlElement& element, std::string_view tag);
[[nodiscard]] const XmlElement& required_child(const XmlElement& element, std::string_view tag);

/// The attribute's value, or null.
[[nodiscard]] const std::string* find_attribute(const XmlElement& element, std::string_view name);
/// Throws if the attribute is missing, empty or not UTF-8.
[[nodiscard]] const std::string& required_attribute(const XmlElement& element, std::string_view name);

/// Throws unless the attribute is there and holds `count` finite numbers.
[[nodiscard]] std::vector<double> required_numbers(const XmlElement& element, std::string_view name, std::size_t count);
[[nodiscard]] double required_number(const XmlElement& element, std::string_view name);
/// Nothing if the attribute is missing. Throws if it is not a finite number.
[[nodiscard]] std::optional<double> find_number(const XmlElement& element, std::string_view name);
}  // namespace clearway::detail
