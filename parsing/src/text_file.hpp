#pragma once
#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

#include "clearway/core/internal/limits.hpp"

// Every file is read through here: see docs/input.md. Whatever throws throws an InputError that names the file.
namespace clearway::detail {
/// The bytes of a file or a pipe. Throws if it cannot be read, is a device, holds more than `most_bytes`, or is a pipe
/// that has not ended after `patience`.
[[nodiscard]] std::string read_file(const std::filesystem::path& path, std::size_t most_bytes = kMostFileBytes,
                                    std::chrono::milliseconds patience = std::chrono::seconds(kLongestPipeSeconds));

/// The text of a file, as `decode_text` gives it.
[[nodiscard]] std::string read_text_file(const std::filesystem::path& path,
                                         std::size_t most_bytes = kMostDocumentBytes);

/// The text of `file`, whichever way it was saved, as UTF-8 with "\n" for line ends and no byte order mark.
/// Throws if it is not text.
[[nodiscard]] std::string decode_text(std::string bytes, const std::string& file);

[[nodiscard]] bool is_utf8(std::string_view text);

/// The end of a message about a text that is too long: "larger than 256 MiB, the most that ...".
[[nodiscard]] std::string larger_than(std::size_t most_bytes);
}  // namespace clearway::detail
