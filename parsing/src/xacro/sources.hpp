#pragma once
#include <map>
#include <string>
#include <vector>

#include "parsing/src/xacro/context.hpp"
#include "parsing/src/xml.hpp"

namespace clearway::detail::xacro {
/// Turns tabs and line breaks in attributes into spaces, as XML asks, and charges for the tree.
void normalize(XmlElement& root, Budget& budget);

/// The files that are included. Each is read once.
class Sources {
 public:
  explicit Sources(Context& context) : context_(context) {}

  /// The files that an include names: those that match, in order, if it has wildcards.
  [[nodiscard]] std::vector<std::string> match(const std::string& name, bool optional);
  [[nodiscard]] const std::pair<const std::string, XmlElement>& read(const std::string& path);

 private:
  Context& context_;
  std::map<std::string, XmlElement> files_;
};
}  // namespace clearway::detail::xacro
