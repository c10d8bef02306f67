#pragma once
#include <chrono>
#include <filesystem>
#include <string>

#include "clearway/core/internal/limits.hpp"

// Every file is read through here: see docs/input.md. Whatever throws throws an InputError that names the file.
namespace clearway::detail {
/// The bytes of a file or a pipe. Throws if it cannot be read, is a device, holds more than `most_bytes`, or is a pipe
/// that has not ended after `patience`.
[[nodiscard]] std::string read_file(const std::filesystem::path& path, std::size_t most_bytes = kMaxFileBytes,
                                    std::chrono::milliseconds patience = std::chrono::seconds(kLongestPipeSeconds));

/// From now on, `observer` hears of each file that any thread reads, or that a model or a mesh names as a part of it.
/// This is for a program that must not write over its inputs. There is one observer, and at first none.
using InputObserver = void (*)(const std::filesystem::path&);
void observe_inputs(InputObserver observer);
void report_input(const std::filesystem::path& path);

/// The text of a file, as `decode_text` gives it.
[[nodiscard]] std::string read_text_file(const std::filesystem::path& path, std::size_t most_bytes = kMaxDocumentBytes);

/// As `normalize_lines`, but throws unless the bytes of `file` are UTF-8.
[[nodiscard]] std::string decode_text(std::string bytes, const std::string& file);

/// The bytes of `file` with "\n" for line ends and no byte order mark. Throws at a zero byte. This is enough for meshes
/// and point clouds, of which only ASCII words and numbers are read, whatever the encoding of their comments.
[[nodiscard]] std::string normalize_lines(std::string bytes, const std::string& file);

/// The end of a message about a text that is too long: "larger than 256 MiB, the most that ...".
[[nodiscard]] std::string larger_than(std::size_t most_bytes);
}  // namespace clearway::detail
