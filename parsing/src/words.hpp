#pragma once
#include <string>
#include <string_view>

// The lines and words of a text, whatever the locale.
namespace clearway::detail {
/// Removes the first line from `text`, and returns it without its end.
std::string_view take_line(std::string_view& text);
/// Removes the first word from `text` and returns it. It is empty if only white space was left.
std::string_view take_word(std::string_view& text);

/// Only ASCII letters change.
[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] bool is_utf8(std::string_view text);

/// The number, from 1, of the line that holds the byte at `offset`.
[[nodiscard]] std::size_t line_of(std::string_view text, std::size_t offset);
/// "file:3", or "line 3" if `file` is empty.
[[nodiscard]] std::string file_and_line(const std::string& file, std::size_t line);
/// For a message about `text`, its first character that is not ASCII, which may be invisible or look like one that is:
/// "; it holds the character U+00A0, where an ASCII one may be meant". Empty if there is none.
[[nodiscard]] std::string non_ascii_hint(std::string_view text);
/// The same about one line of `text`, counted from 1.
[[nodiscard]] std::string non_ascii_hint(std::string_view text, std::size_t line);
/// The end of a message about a YAML error in `line`, if that or the one before has a tab in its indent or a character
/// that is not ASCII. yaml-cpp's own account names neither.
[[nodiscard]] std::string yaml_hint(std::string_view text, std::size_t line);
}  // namespace clearway::detail
