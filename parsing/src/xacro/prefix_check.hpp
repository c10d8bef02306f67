#pragma once
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "parsing/src/xacro/context.hpp"

namespace clearway::detail::xacro {
/// Finds macro calls and directives that lack the prefix "xacro:". Early versions of xacro expanded them. Later ones
/// copy them, the robot's parser then ignores them, and the links that they stand for are lost.
class PrefixCheck {
 public:
  void note_macro(const std::string& name, const XmlElement& definition);
  /// For each element that is copied to the result, where it is a <tag> in a <parent>. Fails if it is a directive.
  void note_element(const XmlElement& element, std::string_view tag, std::string_view parent);
  /// Fails if an element had the name of a macro, which early versions let a file define after its use, or was a
  /// <property> that `scope`, the global one, also has.
  void finish(Context& context, Scope& scope) const;

 private:
  std::set<std::string, std::less<>> macros_;
  std::set<std::string, std::less<>> wrapped_;  ///< The tags that a macro of the same name writes.
  std::vector<const XmlElement*> properties_;
  std::map<std::string, const XmlElement*>
      unknown_;  ///< The first element with each tag that its parent does not have.
};

/// Whether a <tag> is one of xacro's own, such as <macro>, without the prefix.
[[nodiscard]] bool is_bare_directive(const XmlElement& element, std::string_view tag);
}  // namespace clearway::detail::xacro
