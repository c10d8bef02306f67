#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "clearway/core/internal/limits.hpp"
#include "parsing/src/words.hpp"

// The text lines and binary numbers of mesh and point cloud files. Whatever throws throws an InputError that names the
// file.
namespace clearway::detail {
/// The lines of a text, or of the header before some binary data.
class LineReader {
 public:
  /// @param longest  The most bytes in a line.
  LineReader(std::string_view text, std::string file, std::size_t longest = kMaxFileBytes)
      : rest_(text), file_(std::move(file)), longest_(longest) {}

  /// Moves to the next line that is not blank. False at the end.
  [[nodiscard]] bool next();
  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }
  /// What follows this line.
  [[nodiscard]] std::string_view rest() const { return rest_; }

  /// These refuse, with the line's number, a word that is missing or not as asked.
  [[nodiscard]] std::string_view word(std::size_t index) const;
  [[nodiscard]] std::uint64_t count(std::size_t index) const;
  /// A number, or NaN for a word that marks a missing value.
  [[nodiscard]] double coordinate(std::string_view word) const;
  /// A finite number.
  [[nodiscard]] double finite(std::string_view word) const;
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  std::string_view rest_;
  std::string file_;
  std::size_t longest_;
  std::string_view line_;
  std::vector<std::string_view> words_;
  std::size_t number_ = 0;
};

/// Splits a row of a table: at semicolons if there are any, or else at commas, or else at white space.
void split_cells(std::string_view line, std::vector<std::string_view>& cells);

/// Refuses a mesh that is past the limit.
void require_few_triangles(std::uint64_t count, const std::string& file);

/// Whether a word is NaN or infinity, as some C library prints it.
[[nodiscard]] bool marks_missing_value(std::string_view word);
/// A word of a file, quoted and made safe to show.
[[nodiscard]] std::string show_word(std::string_view word);

/// The type of a binary number.
struct BinaryType {
  char kind;  ///< 'I' signed, 'U' unsigned or 'F' floating.
  std::size_t size;

  [[nodiscard]] bool is_single() const { return kind == 'F' && size == 4; }
  [[nodiscard]] double read(const char* bytes, bool big_endian = false) const;
};
/// Whether what follows a file's binary data is only padding.
[[nodiscard]] bool is_padding(std::string_view bytes);
}  // namespace clearway::detail
