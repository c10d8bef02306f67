#include "parsing/src/text_file.hpp"

#include <array>
#include <bit>
#include <cerrno>
#include <fstream>
#include <string_view>
#include <system_error>

#include "clearway/core/error.hpp"

namespace clearway::detail {
std::string read_file(const std::filesystem::path& path) {
  if (path.empty()) throw InputError("a file name is empty");
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) throw InputError(path.string(), "this is a folder, not a file");
  std::ifstream in(path, std::ios::binary);
  if (!in) {
    const int cause = errno;
    throw InputError(path.string(), cause == ENOENT   ? "there is no such file"
                                    : cause == EACCES ? "there is no permission to read the file"
                                                      : "the file cannot be opened");
  }
  std::string bytes;
  // The size is only a hint: a pipe has none.
  if (const auto size = std::filesystem::file_size(path, error); !error) bytes.reserve(size);
  std::array<char, 32768> block{};
  while (in.read(block.data(), block.size()) || in.gcount() > 0) {
    bytes.append(block.data(), static_cast<std::size_t>(in.gcount()));
  }
  if (in.bad()) throw InputError(path.string(), "the file cannot be read to its end");
  return bytes;
}

std::string read_text_file(const std::filesystem::path& path) {
  constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
  std::string text = read_file(path);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw InputError(path.string(), "the file is in UTF-16; save it as UTF-8");
  }
  if (text.find('\0') != std::string::npos) {
    throw InputError(path.string(),
                     "the file holds a zero byte, so it is binary, damaged or in UTF-16, not UTF-8 text");
  }
  if (text.starts_with(kUtf8Mark)) text.erase(0, kUtf8Mark.size());
  return text;
}

bool is_utf8(std::string_view text) {
  constexpr std::array<char32_t, 5> kLeast{0, 0, 0x80, 0x800, 0x10000};  // By length in bytes.
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    const auto length = static_cast<unsigned>(std::countl_one(lead));
    if (length == 0) continue;
    if (length == 1 || length > 4 || at + length - 1 > text.size()) return false;
    char32_t code = lead & (0x7FU >> length);
    for (unsigned i = 1; i < length; ++i) {
      const auto next = static_cast<unsigned char>(text[at++]);
      if (std::countl_one(next) != 1) return false;
      code = code << 6U | (next & 0x3FU);
    }
    if (code < kLeast.at(length) || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return false;
  }
  return true;
}
}  // namespace clearway::detail
