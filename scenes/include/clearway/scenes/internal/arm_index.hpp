#pragma once
#include <string>
#include <vector>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"

namespace clearway::detail {
/// Which of some arms has a name. @throws InputError, which begins with `where` and lists the names, if none has.
template <class Named>
[[nodiscard]] std::size_t arm_index(const std::vector<Named>& arms, const std::string& name, const std::string& where) {
  std::vector<std::string> names;
  for (const Named& arm : arms) {
    if (arm.name == name) return names.size();
    names.push_back(arm.name);
  }
  throw InputError(where, (name.empty() ? "no arm is chosen" : "there is no arm " + quote(name)) + "; it has " +
                              (names.empty() ? "none" : quote_all(names)));
}
}  // namespace clearway::detail
