#pragma once
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace clearway::detail::xacro {
// The limits that docs/xacro.md states.
inline constexpr std::size_t kMaxMacroDepth = 500;
inline constexpr std::size_t kMaxIncludeDepth = 100;
inline constexpr std::size_t kMaxNesting = 100;  ///< Of an expression, and of YAML.
inline constexpr std::size_t kMaxDepth = 2'000;  ///< Of all recursion together, which is what bounds the stack.
inline constexpr std::size_t kMaxElements = 1'000'000;
inline constexpr std::size_t kMaxLength = 1'000'000;  ///< Bytes of a string, or items of a list.
inline constexpr std::size_t kMaxBytes = std::size_t{256} << 20U;
inline constexpr std::size_t kMaxSteps = 50'000'000;
inline constexpr std::size_t kMaxWarnings = 1'000;

/// What is wrong, without the place, which `expand_xacro` adds.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void fail(const std::string& problem);
[[noreturn]] void fail(const char* problem);
/// Fails with "`what` the limit of `limit` `unit`".
[[noreturn]] void fail_limit(const char* what, std::size_t limit, const char* unit);
/// `text` in quotes, cut short if it is long.
[[nodiscard]] std::string excerpt(std::string_view text);

inline void check_length(std::size_t length) {
  if (length > kMaxLength) fail_limit("a string or list is longer than", kMaxLength, "bytes or items");
}

/// Counts what one expansion uses. Whatever loops, keeps memory or recurses says so here first.
class Budget {
 public:
  void spend(std::size_t steps) {
    steps_ += steps;
    if (steps_ > kMaxSteps) fail_limit("the expansion takes more work than", kMaxSteps, "steps");
  }
  /// For one pass over `bytes` of text.
  void scan(std::size_t bytes) { spend(1 + bytes / 4); }
  /// For memory that may be held until the expansion ends.
  void keep(std::size_t bytes) {
    bytes_ += bytes;
    if (bytes_ > kMaxBytes) fail_limit("the expansion is larger than", kMaxBytes >> 20U, "MiB");
    spend(bytes / 16);
  }

  /// One level of recursion, for as long as it lives.
  class Level {
   public:
    explicit Level(Budget& budget) : budget_(budget) {
      budget.spend(2);
      if (budget.depth_ == kMaxDepth) {
        fail_limit("macros, properties and values are together nested deeper than", kMaxDepth, "levels");
      }
      ++budget.depth_;
    }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --budget_.depth_; }

   private:
    Budget& budget_;
  };

 private:
  std::size_t steps_ = 0;
  std::size_t bytes_ = 0;
  std::size_t depth_ = 0;
};
}  // namespace clearway::detail::xacro
