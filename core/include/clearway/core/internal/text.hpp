#pragma once
#include <string>
#include <string_view>
#include <vector>

// Pieces of messages. None depends on the locale.
namespace clearway::detail {
/// 'name'
[[nodiscard]] std::string quote(std::string_view name);
/// A number to at most `digits` significant digits.
[[nodiscard]] std::string number(double value, int digits = 6);
/// A distance given in metres, as "4.2 mm".
[[nodiscard]] std::string millimetres(double metres);
/// 'a', 'b', 'c', cut short with a count of the rest if there are many.
[[nodiscard]] std::string quote_all(const std::vector<std::string>& names);
/// "; did you mean 'nearest'?" for the known name that is spelt most like `name`, or nothing if none is known.
[[nodiscard]] std::string did_you_mean(std::string_view name, const std::vector<std::string>& known);
}  // namespace clearway::detail
