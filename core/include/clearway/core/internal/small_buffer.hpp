#pragma once
#include <array>
#include <memory>

namespace clearway::detail {
/// Uninitialized values, on the stack unless there are many.
template <class Value>
class SmallBuffer {
 public:
  explicit SmallBuffer(std::size_t size)
      : many_(size > kFew ? std::make_unique<Value[]>(size) : nullptr), values_(many_ ? many_.get() : few_.data()) {}
  Value& operator[](std::size_t i) { return values_[i]; }
  Value* data() { return values_; }

 private:
  static constexpr std::size_t kFew = 32;
  std::array<Value, kFew> few_;
  std::unique_ptr<Value[]> many_;
  Value* values_;
};
}  // namespace clearway::detail
