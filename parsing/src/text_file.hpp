#pragma once
#include <filesystem>
#include <string>
#include <string_view>

namespace clearway::detail {
/// The bytes of a file. @throws InputError, which names the file, if it cannot be read.
[[nodiscard]] std::string read_file(const std::filesystem::path& path);

/// The text of a UTF-8 file, without a byte order mark. Every text file is read through here.
/// @throws InputError, which names the file, if it cannot be read, is UTF-16 or is not text.
[[nodiscard]] std::string read_text_file(const std::filesystem::path& path);

/// A file may have stray bytes in its comments, but a name goes on into JSON, which may not.
[[nodiscard]] bool is_utf8(std::string_view text);
}  // namespace clearway::detail
