#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/internal/read_file.hpp"

namespace clearway::detail {
namespace {
using Clock = std::chrono::steady_clock;

[[noreturn]] void refuse_to_open(const std::filesystem::path& path, int cause) {
  throw InputError(path.string(), cause == ENOENT   ? "there is no such file"
                                  : cause == EACCES ? "there is no permission to read the file"
                                                    : "the file cannot be opened");
}

class OpenFile {
 public:
  /// Without O_NONBLOCK, opening a pipe would wait for a writer for ever.
  explicit OpenFile(const std::filesystem::path& path)
      : descriptor_(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
    if (descriptor_ < 0) refuse_to_open(path, errno);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { ::close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Whether there is something to read, or the end has come, by `deadline`.
  [[nodiscard]] bool is_ready_by(Clock::time_point deadline) const {
    for (auto now = Clock::now(); now < deadline; now = Clock::now()) {
      pollfd request{.fd = descriptor_, .events = POLLIN, .revents = 0};
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - now);
      if (::poll(&request, 1, static_cast<int>(left.count())) > 0) return true;
    }
    return false;
  }

 private:
  int descriptor_;
};
}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t most_bytes, std::chrono::milliseconds patience) {
  if (path.empty()) throw InputError("a file name is empty");
  report_input(path);
  const auto refusal = [&path](const std::string& problem) { return InputError(path.string(), problem); };
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) refuse_to_open(path, errno);
  if (S_ISDIR(status.st_mode)) throw refusal("this is a folder, not a file");
  if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)) throw refusal("this is a device, not a file or a pipe");
  const auto size = static_cast<std::size_t>(status.st_size);  // A pipe has none.
  if (size > most_bytes) throw refusal("the file is " + larger_than(most_bytes));

  const OpenFile file(path);
  const Clock::time_point deadline = Clock::now() + patience;
  std::string bytes;
  bytes.reserve(size);
  std::array<char, 32768> block{};
  for (bool must_wait = !S_ISREG(status.st_mode);;) {
    if (must_wait && !file.is_ready_by(deadline)) {
      throw refusal("the pipe has not ended after " + number(std::chrono::duration<double>(patience).count()) +
                    " s; write its content to a file first");
    }
    const ssize_t count = ::read(file.descriptor(), block.data(), block.size());
    if (count == 0) return bytes;
    if (count < 0) {
      if (errno != EAGAIN && errno != EINTR) throw refusal("the file cannot be read to its end");
      must_wait = must_wait || errno == EAGAIN;
      continue;
    }
    if (bytes.size() + count > most_bytes) throw refusal("the file is " + larger_than(most_bytes));
    bytes.append(block.data(), count);
  }
}
}  // namespace clearway::detail
