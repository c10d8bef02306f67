#pragma once
#include <filesystem>
#include <string>

namespace clearway::detail {
/// The bytes of a file. @throws InputError, which names the file, if it cannot be read.
[[nodiscard]] std::string read_file(const std::filesystem::path& path);

/// The text of a UTF-8 file, without a byte order mark. Every text file is read through here.
/// @throws InputError, which names the file, if it cannot be read, is UTF-16 or is not text.
[[nodiscard]] std::string read_text_file(const std::filesystem::path& path);
}  // namespace clearway::detail
