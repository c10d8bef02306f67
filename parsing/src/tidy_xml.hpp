#pragma once
#include <string>
#include <string_view>

namespace clearway::detail {
/// `text` with the same lines, but with ASCII quotes and spaces in its tags, and without `<?...?>`. What is malformed
/// is mostly left for the parser to report.
/// @throws InputError, with the file and line, if the text is past a limit or has a bad character reference.
[[nodiscard]] std::string tidy_xml(std::string_view text, const std::string& file);
}  // namespace clearway::detail
