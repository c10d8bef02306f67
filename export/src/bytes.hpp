#pragma once
#include <array>
#include <bit>
#include <string>
#include <type_traits>

namespace clearway::detail {
/// Appends a number in little-endian order.
template <class Number>
requires std::is_arithmetic_v<Number>
void append_bytes(std::string& bytes, Number value) {
  const auto raw = std::bit_cast<std::array<char, sizeof value>>(value);
  if constexpr (std::endian::native == std::endian::little) {
    bytes.append(raw.data(), raw.size());
  } else {
    bytes.append(raw.rbegin(), raw.rend());
  }
}
}  // namespace clearway::detail
