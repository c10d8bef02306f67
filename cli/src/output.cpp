#include "cli/src/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "clearway/parsing/internal/read_file.hpp"
#include "cli/src/commands.hpp"
#include "cli/src/interrupt.hpp"

namespace clearway::cli {
namespace {
namespace fs = std::filesystem;

/// Returns 0, or the error number.
int write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) text.remove_prefix(written);
  }
  return 0;
}

bool same_file(const struct stat& a, const struct stat& b) { return a.st_dev == b.st_dev && a.st_ino == b.st_ino; }

/// Unlike `fs::canonical`, this also follows a link to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  constexpr int kMaxLinks = 64;
  for (int i = 0; i < kMaxLinks; ++i) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

/// The file that the program is to replace. Set once, before any other file is read.
struct {
  std::string name;
  struct stat status {};
} guarded_output;

/// It ends the program itself, because a reader may take an exception for a fault in that one file, and go on.
void refuse_if_output(const fs::path& input) {
  struct stat status {};
  if (::stat(input.c_str(), &status) != 0 || !same_file(status, guarded_output.status)) return;
  const std::string alias = input == guarded_output.name ? "" : " (" + input.string() + ")";
  abandon(kBadInput,
          "error: cannot write " + guarded_output.name + ": it is also an input" + alias + "; give -o another file\n");
}
}  // namespace

void print_result(std::string_view text) { Output({}, {}).write(text); }

void print_note(std::string_view text) { write_all(STDERR_FILENO, text); }  // A failure here has nowhere to go.

void print_error(const std::string& message) { print_note("error: " + message + "\n"); }

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) print_note("warning: " + warning + "\n");
}

Output::Output(const std::string& path, const std::vector<std::string>& inputs)
    : name_(path.empty() ? "standard output" : path) {
  if (path.empty()) {
    descriptor_ = STDOUT_FILENO;
    owns_descriptor_ = false;
    return;
  }
  struct stat file {};
  struct stat other {};
  const bool exists = ::stat(path.c_str(), &file) == 0;
  if (!exists && errno != ENOENT) fail(errno);
  if (exists) {
    if (S_ISDIR(file.st_mode)) fail(EISDIR);
    if (S_ISREG(file.st_mode)) {
      guarded_output = {path, file};
      detail::observe_inputs(refuse_if_output);
      for (const std::string& input : inputs) refuse_if_output(input);
    }
    // Such as /dev/stdout: to replace the file behind it would lose what the shell has put there.
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
      const bool is_alias = !S_ISREG(file.st_mode) || fs::is_symlink(path);
      if (is_alias && path != "/dev/null" && ::fstat(stream, &other) == 0 && same_file(file, other)) {
        descriptor_ = stream;
        owns_descriptor_ = false;
        return;
      }
    }
    if (::access(path.c_str(), W_OK) != 0) fail(errno);
    if (!S_ISREG(file.st_mode)) return;
  }
  replaced_ = follow_links(path);
  if (::access(folder_of(replaced_).c_str(), W_OK | X_OK) != 0) fail(errno);
}

Output::~Output() {
  if (owns_descriptor_ && descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

bool Output::is_standard_output() const { return !owns_descriptor_ && descriptor_ == STDOUT_FILENO; }

void Output::fail(int error) const {
  throw std::runtime_error("cannot write " + name_ + ": " + std::generic_category().message(error));
}

void Output::open() {
  if (descriptor_ >= 0) return;
  if (replaced_.empty()) {
    descriptor_ = ::open(name_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail(errno);
    return;
  }
  struct stat old {};
  const bool exists = ::stat(replaced_.c_str(), &old) == 0;
  const mode_t mode = exists ? old.st_mode & 0777U : 0666U;
  // Beside the file, as a rename is atomic only within one file system.
  const std::string stem = (folder_of(replaced_) / ".clearway-").string() + std::to_string(::getpid()) + "-";
  create_temporary([&] {
    for (int attempt = 0;; ++attempt) {
      const std::string candidate = stem + std::to_string(attempt);
      descriptor_ = ::open(candidate.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
      if (descriptor_ >= 0) return temporary_ = candidate;
      if (errno != EEXIST) fail(errno);
    }
  });
  if (exists) ::fchmod(descriptor_, mode);  // Undoes the umask, where the file system has modes.
}

void Output::write(std::string_view text) {
  open();
  if (const int error = write_all(descriptor_, text)) fail(error);
}

void Output::commit() {
  open();
  if (!temporary_.empty() && ::fsync(descriptor_) != 0 && errno != EINVAL) fail(errno);
  if (owns_descriptor_ && ::close(std::exchange(descriptor_, -1)) != 0) fail(errno);
  commit_unless_interrupted([&] {
    if (!temporary_.empty() && ::rename(temporary_.c_str(), replaced_.c_str()) != 0) fail(errno);
  });
  temporary_.clear();
}

void deliver(Output& output, const std::string& text) {
  exit_if_interrupted();
  output.write(text);
  output.commit();
}
}  // namespace clearway::cli
