#pragma once
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace clearway::cli {
/// To standard output. @throws std::runtime_error if it cannot be written.
void print_result(std::string_view text);

// To standard error. A note is printed as it is; the others get a label and a newline.
void print_note(std::string_view text);
void print_error(const std::string& message);
void print_warnings(const std::vector<std::string>& warnings);

/// Where a command's results go. A regular file is replaced whole by `commit`, or else left as it was; a symbolic
/// link to it stays a link. Standard output, a device or a pipe is written to directly.
/// Every failure throws std::runtime_error with the path and the cause.
class Output {
 public:
  /// Fails now, before any work is done, if `path` is plainly not writable. If it is one of `inputs`, or turns out
  /// to be any other file that the command reads, the program ends there with `kBadInput`.
  /// An empty path is standard output.
  Output(const std::string& path, const std::vector<std::string>& inputs);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  [[nodiscard]] bool is_standard_output() const;
  void write(std::string_view text);
  void commit();

 private:
  void open();
  [[noreturn]] void fail(int error) const;

  std::string name_;
  std::filesystem::path replaced_;  // Empty when writing directly.
  std::string temporary_;           // Empty unless it exists.
  int descriptor_ = -1;
  bool owns_descriptor_ = true;
};

/// Writes the whole of a command's result.
void deliver(Output& output, const std::string& text);
}  // namespace clearway::cli
