#pragma once
#include <string_view>

#include "parsing/src/xacro/value.hpp"

// Python's operators, each named by its spelling. Where Python raises an error, they fail.
namespace clearway::detail::xacro {
[[nodiscard]] Value unary(std::string_view op, Value operand);
[[nodiscard]] Value binary(Heap& heap, std::string_view op, Value left, Value right);
/// Also "in", "not in", "is" and "is not".
[[nodiscard]] bool compare(Heap& heap, std::string_view op, Value left, Value right);
/// Equality between items of containers.
[[nodiscard]] bool same_item(Heap& heap, Value left, Value right);

/// `from[index]`
[[nodiscard]] Value subscript(Heap& heap, Value from, Value index);
/// `from[start:stop:step]`, with None for what is left out.
[[nodiscard]] Value slice(Heap& heap, Value from, Value start, Value stop, Value step);
/// The place that an index, which may be negative, names among `size` items.
[[nodiscard]] std::size_t position(Value index, std::size_t size);
}  // namespace clearway::detail::xacro
