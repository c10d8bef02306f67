#pragma once
#include <cstddef>
#include <string>
#include <string_view>

// From JSON as people write it to JSON as its standard has it. `source` and `line` are as for `parse_json`.
namespace clearway::detail {
/// `text` without comments and trailing commas, and with standard quotes, spaces and numbers. Valid JSON keeps its
/// meaning, and most faults are left for the parser to report.
/// @throws InputError for a decimal comma, or if the text is past a limit.
[[nodiscard]] std::string tidy_json(std::string_view text, const std::string& source, std::size_t line);

/// The place in `text` that became `offset` in `tidy_json(text)`.
[[nodiscard]] std::size_t offset_before_tidying(std::string_view text, std::size_t offset);

/// The length of the white space and whole comments with which `text` begins.
[[nodiscard]] std::size_t json_filler_at(std::string_view text);

/// Throws an InputError that gives the line and column of `offset`.
[[noreturn]] void refuse_json(std::string_view text, std::size_t offset, const std::string& source, std::size_t line,
                              const std::string& cause);
}  // namespace clearway::detail
