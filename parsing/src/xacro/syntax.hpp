#pragma once
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "parsing/src/xacro/value.hpp"

namespace clearway::detail::xacro {
/// A part of a Python expression.
struct Expression {
  enum Type {
    kConstant,       ///< `value`
    kName,           ///< `text`
    kOperator,       ///< `text`, inside one of the next three
    kBinary,         ///< Operand, operator, operand and so on, worked out from the left
    kComparison,     ///< Likewise, but chained
    kLogic,          ///< Likewise, with "and" or "or"
    kUnary,          ///< The operator `text` and its operand
    kConditional,    ///< The condition, then the values if it is true and false
    kAttribute,      ///< Its operand's attribute `text`
    kSubscript,      ///< The operand and an index
    kSlice,          ///< The operand, start, stop and step
    kCall,           ///< The function and its arguments
    kKeyword,        ///< An argument named `text`
    kStar,           ///< `*operand`
    kDoubleStar,     ///< `**operand`
    kPair,           ///< `key: value`
    kDisplay,        ///< The items of a container of `value.kind`
    kComprehension,  ///< The item of a container of `value.kind`, then kFor and conditions
    kFor,            ///< The target and what it loops over
    kLambda,         ///< The names of the parameters, then the body
    kJoin,           ///< The parts of an f-string
    kField,          ///< The value and format of a field in an f-string, with the conversion `text`
  };
  Type type = kConstant;
  std::string text;
  Value value;
  std::vector<const Expression*> parts;
};

/// Parses an expression into `nodes`, and returns its top.
[[nodiscard]] const Expression& parse_expression(std::string_view source, Heap& heap, std::deque<Expression>& nodes);

/// A stretch of a format string: literal text, then perhaps `{field!conversion:spec}`.
struct FormatPart {
  std::string literal;
  bool has_field = false;
  std::string_view field, conversion, spec;
};
/// Removes the first stretch from a format string that is not empty.
[[nodiscard]] FormatPart take_format_part(std::string_view& pattern);
}  // namespace clearway::detail::xacro
