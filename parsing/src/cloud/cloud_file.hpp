#pragma once
#include <Eigen/Core>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parsing/src/words.hpp"

// The readers of point clouds, and what they share. Whatever throws throws an InputError that names the file.
namespace clearway::detail {
/// What has been read of one file.
struct CloudFile {
  std::string name{};
  std::vector<Eigen::Vector3d> points{};
  std::vector<double> sides{};  ///< For cubes.
  std::size_t dropped = 0;      ///< Points that were not finite.
  std::vector<std::string> warnings{};

  void add(const Eigen::Vector3d& point);
  /// Refuses a count that is past the limit.
  void require_room(std::uint64_t count) const;
  void warn(const std::string& doubt) { warnings.push_back(name + ": " + doubt); }
  [[noreturn]] void refuse(const std::string& problem) const;
};

void read_ply(std::string_view bytes, CloudFile& cloud);
void read_pcd(std::string_view bytes, CloudFile& cloud);
void read_xyz(std::string_view text, CloudFile& cloud);
void read_octomap(std::string_view bytes, CloudFile& cloud);

/// The lines of a text, or of the header before some binary data.
class CloudLines {
 public:
  CloudLines(std::string_view text, const CloudFile& cloud) : rest_(text), cloud_(cloud) {}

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
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  std::string_view rest_;
  const CloudFile& cloud_;
  std::string_view line_;
  std::vector<std::string_view> words_;
  std::size_t number_ = 0;
};

/// Whether a word is NaN or infinity, as some C library prints it.
[[nodiscard]] bool marks_missing_value(std::string_view word);
/// A word of a file, quoted and made safe to show.
[[nodiscard]] std::string show_word(std::string_view word);

/// The type of a binary number.
struct BinaryType {
  char kind;  ///< 'I' signed, 'U' unsigned or 'F' floating.
  std::size_t size;

  [[nodiscard]] double read(const char* bytes, bool big_endian = false) const;
};
/// Whether what follows a file's binary data is only padding.
[[nodiscard]] bool is_padding(std::string_view bytes);
}  // namespace clearway::detail
