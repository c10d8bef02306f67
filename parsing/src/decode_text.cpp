#include <utf8.h>

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/words.hpp"

namespace clearway::detail {
std::string normalize_lines(std::string bytes, const std::string& file) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  std::size_t size = std::min(bytes.find('\r'), bytes.size());
  for (std::size_t at = size; at < bytes.size(); ++at) {
    if (bytes[at] != '\r' || bytes[at + 1] != '\n') bytes[size++] = bytes[at] == '\r' ? '\n' : bytes[at];
  }
  bytes.resize(size);
  // The parsers would take it for the end of the text, and drop the rest.
  if (const std::size_t zero = bytes.find('\0'); zero != std::string::npos) {
    throw InputError(file_and_line(file, line_of(bytes, zero)),
                     "the file holds a zero byte, so it is binary, damaged or UTF-16; save it as UTF-8 text");
  }
  return bytes;
}

std::string decode_text(std::string bytes, const std::string& file) {
  std::string text = normalize_lines(std::move(bytes), file);
  if (const auto invalid = utf8::find_invalid(text.begin(), text.end()); invalid != text.end()) {
    throw InputError(file_and_line(file, line_of(text, invalid - text.begin())),
                     "this line is not valid UTF-8; save the file as UTF-8");
  }
  return text;
}

std::string read_text_file(const std::filesystem::path& path, std::size_t most_bytes) {
  return decode_text(read_file(path, most_bytes), path.string());
}

std::string larger_than(std::size_t most_bytes) {
  return "larger than " + number(static_cast<double>(most_bytes) / (1U << 20U)) +
         " MiB, the most that clearway reads of its kind";
}
}  // namespace clearway::detail
