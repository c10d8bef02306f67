#pragma once
#include <string>
#include <string_view>

#include "parsing/src/xacro/context.hpp"
#include "parsing/src/xml.hpp"

// The xacro elements that define something and leave nothing in the result.
namespace clearway::detail::xacro {
void define_property(Context& context, const XmlElement& element, Scope& scope);
void define_argument(Context& context, const XmlElement& element, Scope& scope);

/// The attribute, which may be empty. Fails if it is missing.
[[nodiscard]] const std::string& needed_attribute(const XmlElement& element, std::string_view name);
/// Warns of any attribute that is not one of `known`, which have spaces between them.
void check_attributes(Context& context, const XmlElement& element, std::string_view known);
/// The value of `text` as a condition. A string must spell a truth value or a number.
[[nodiscard]] bool condition(Context& context, const std::string& text, Scope& scope);
}  // namespace clearway::detail::xacro
