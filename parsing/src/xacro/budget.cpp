#include "parsing/src/xacro/budget.hpp"

namespace clearway::detail::xacro {
void fail(const std::string& problem) { throw Failure(problem); }
void fail(const char* problem) { throw Failure(problem); }

void fail_limit(const char* what, std::size_t limit, const char* unit) {
  fail(std::string(what) + " the limit of " + std::to_string(limit) + " " + unit);
}

std::string excerpt(std::string_view text) {
  std::size_t shown = 200;
  if (text.size() <= shown) return std::string("'").append(text).append("'");
  while (shown > 0 && (static_cast<unsigned char>(text[shown]) & 0xC0U) == 0x80) --shown;
  return std::string("'").append(text.substr(0, shown)).append("...'");
}
}  // namespace clearway::detail::xacro
