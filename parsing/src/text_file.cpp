#include "parsing/src/text_file.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdint>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "parsing/src/typography.hpp"

namespace clearway::detail {
namespace {
using namespace std::string_view_literals;

/// Turns one encoding into UTF-8.
class Converter {
 public:
  Converter(const std::string& encoding, const std::string& file) : handle_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<std::intptr_t>(handle_) == -1) {
      throw InputError(file, "the encoding " + quote(encoding) + " is not known here; save the file as UTF-8");
    }
  }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() { iconv_close(handle_); }

  /// Appends `bytes` to `text`, and returns the rest from the first that is not valid.
  std::string_view append(std::string_view bytes, std::string& text) {
    char* from = const_cast<char*>(bytes.data());  // iconv does not write there.
    std::size_t left = bytes.size();
    for (bool more = true; more;) {
      char* to = block_.data();
      std::size_t room = block_.size();
      more = iconv(handle_, &from, &left, &to, &room) == static_cast<std::size_t>(-1) && errno == E2BIG;
      text.append(block_.data(), to);
    }
    return bytes.substr(bytes.size() - left);
  }

 private:
  iconv_t handle_;
  std::array<char, 32768> block_{};
};

std::string line_after(std::string_view text, const std::string& file) {
  return file.empty() ? file : file + ":" + std::to_string(std::ranges::count(text, '\n') + 1);
}

/// UTF-16 or UTF-32 shows by its mark, or by the zero bytes of a first character that is ASCII, as in all our formats.
std::string wide_encoding_of(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  std::string zeros(bytes.substr(0, 4));
  for (char& byte : zeros) byte = byte == '\0' ? '0' : 'x';
  if (zeros == "x000") return "UTF-32LE";
  if (zeros == "000x") return "UTF-32BE";
  if (zeros.starts_with("x0")) return "UTF-16LE";
  if (zeros.starts_with("0x")) return "UTF-16BE";
  return {};
}

/// What an XML declaration names, unless `from_western` reads that as well, or the file plainly is not in it.
std::string declared_encoding_of(std::string_view bytes) {
  if (!bytes.starts_with("<?xml")) return {};
  std::string_view rest = bytes.substr(0, std::min<std::size_t>(bytes.find('>'), 200));
  const std::size_t opening = rest.find_first_of("\"'", rest.find("encoding"));
  if (opening == std::string_view::npos) return {};
  rest.remove_prefix(opening + 1);
  std::string name = lower_case(rest.substr(0, rest.find_first_of("\"'/,")));  // To iconv, the last two begin options.
  constexpr std::array kWestern{"iso-8859-1"sv, "latin1"sv, "latin-1"sv, "windows-1252"sv, "ascii"sv, "us-ascii"sv};
  if (name.starts_with("utf") || std::ranges::find(kWestern, name) != kWestern.end()) return {};
  return name;
}

std::string from_encoding(const std::string& encoding, std::string_view bytes, const std::string& file) {
  std::string text;
  text.reserve(bytes.size());
  if (!Converter(encoding, file).append(bytes, text).empty()) {
    throw InputError(
        line_after(text, file),
        "the file seems to be in " + encoding + ", but is damaged or cut short here, or is not text; save it as UTF-8");
  }
  return text;
}

/// Reads each line that is not UTF-8 as Windows-1252. Going by lines saves a UTF-8 file with one stray comment.
/// A file that is `marked` as UTF-8 is taken at its word, so only the stray letters themselves are read that way.
std::string from_western(std::string_view bytes, bool marked, const std::string& file) {
  const auto ends_piece = [&](char byte) { return marked ? static_cast<unsigned char>(byte) < 0x80 : byte == '\n'; };
  Converter windows("WINDOWS-1252", file);
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    std::string_view line = bytes.substr(0, std::ranges::find_if(bytes, ends_piece) - bytes.begin() + 1);
    bytes.remove_prefix(line.size());
    if (is_utf8(line)) {
      text += line;
      continue;
    }
    // The five bytes that Windows leaves out are what they are in Latin-1.
    while (!(line = windows.append(line, text)).empty()) {
      text.append({'\xC2', line.front()});
      line.remove_prefix(1);
    }
  }
  return text;
}

void unify_line_ends(std::string& text) {
  std::size_t size = text.find('\r');
  if (size == std::string::npos) return;
  for (std::size_t at = size; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') text[size++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(size);
}
}  // namespace

std::string read_text_file(const std::filesystem::path& path, std::size_t most_bytes) {
  return decode_text(read_file(path, most_bytes), path.string());
}

std::string decode_text(std::string bytes, const std::string& file) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  if (bytes.starts_with("\x1F\x8B") || bytes.starts_with("PK\3\4")) {
    throw InputError(file, "the file is compressed; unpack it first");
  }
  if (bytes.starts_with("{\\rtf")) throw InputError(file, "the file is rich text (RTF); save it as plain text");
  const std::string wide = wide_encoding_of(bytes);
  std::string text = wide.empty() ? std::move(bytes) : from_encoding(wide, bytes, file);
  unify_line_ends(text);
  if (const std::size_t zero = text.find('\0'); zero != std::string::npos) {
    throw InputError(line_after(std::string_view(text).substr(0, zero), file),
                     "the file holds a zero byte, so it is binary or damaged, not text");
  }
  std::size_t start = 0;
  while (std::string_view(text).substr(start).starts_with(kMark)) start += kMark.size();
  text.erase(0, start);
  if (text.ends_with('\x1A')) text.pop_back();  // The end of a file, to DOS.
  // Editors save as UTF-8 without touching the declaration, and other text is almost never valid UTF-8 by chance.
  if (is_utf8(text)) return text;
  const std::string declared = declared_encoding_of(text);
  return declared.empty() ? from_western(text, start > 0, file) : from_encoding(declared, text, file);
}

std::string larger_than(std::size_t most_bytes) {
  return "larger than " + number(static_cast<double>(most_bytes) / (1U << 20U)) +
         " MiB, the most that clearway reads of its kind";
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
