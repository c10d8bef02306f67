#include "parsing/src/text_file.hpp"

#include <array>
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
}  // namespace clearway::detail
