#pragma once
#include <string>
#include <string_view>

#include "parsing/src/xacro/value.hpp"

// Values as text, spelt as Python spells them.
namespace clearway::detail::xacro {
/// `str(value)`
[[nodiscard]] std::string to_text(Heap& heap, Value value);
/// `repr(value)`
[[nodiscard]] std::string repr(Heap& heap, Value value);
/// A field of `str.format` or an f-string, `{value!conversion:spec}`. The last two may be empty.
[[nodiscard]] std::string format_field(Heap& heap, Value value, std::string_view conversion, std::string_view spec);
/// `pattern % operand`
[[nodiscard]] std::string format_percent(Heap& heap, std::string_view pattern, Value operand);
/// With `places` digits after the point, correctly rounded.
[[nodiscard]] std::string fixed_point(double value, int places);
}  // namespace clearway::detail::xacro
