#pragma once
#include <stdexcept>
#include <string>

namespace clearway {
/// A malformed file or request. `what()` says where, what is wrong and how to mend it.
/// A well-formed request that has no answer is not an error: it returns a value that says why.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& problem) : std::runtime_error(problem) {}
  /// @param where  Such as "arm.urdf:41" or "scene.json: obstacles[2].box". May be empty.
  InputError(const std::string& where, const std::string& problem)
      : std::runtime_error(where.empty() ? problem : where + ": " + problem) {}
};
}  // namespace clearway
