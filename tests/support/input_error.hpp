#pragma once
#include <gmock/gmock.h>

#include "clearway/core/error.hpp"

namespace clearway::test {
/// Matches a string that holds every one of `parts`.
template <class... Parts>
auto mentions(const Parts&... parts) {
  return testing::AllOf(testing::HasSubstr(parts)...);
}

/// The message of the InputError that `call` throws. The test fails if it throws none.
template <class Call>
std::string input_error_of(const Call& call) {
  try {
    (void)call();
  } catch (const InputError& error) {
    return error.what();
  }
  ADD_FAILURE() << "the input was accepted";
  return {};
}
}  // namespace clearway::test
