#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "parsing/src/xacro/functions.hpp"
#include "parsing/src/xacro/operators.hpp"

namespace clearway::detail::xacro {
namespace {
/// Python raises an error where C makes nan out of numbers, or infinity out of finite ones.
Value checked(const Call& call, double result) {
  const bool any_nan = std::ranges::any_of(call.args, [](Value v) { return std::isnan(as_float(v)); });
  const bool all_finite = std::ranges::all_of(call.args, [](Value v) { return std::isfinite(as_float(v)); });
  if ((std::isnan(result) && !any_nan) || (std::isinf(result) && all_finite)) {
    fail(std::string(call.name) + "() is given a number outside its domain, or its result is too large");
  }
  return real(result);
}

template <double (*Function)(double)>
Value of_one(Call& call) {
  return checked(call, Function(as_float(call[0])));
}

template <double (*Function)(double, double)>
Value of_two(Call& call) {
  return checked(call, Function(as_float(call[0]), as_float(call[1])));
}

template <double (*Function)(double)>
Value to_whole(Call& call) {
  return integer(call[0].is_integer() ? call[0].integer : truncate(Function(as_float(call[0]))));
}

Value logarithm(Call& call) {
  if (std::ranges::any_of(call.args, [](Value v) { return as_float(v) <= 0; })) {
    fail("log() is given a number that is not positive");
  }
  const Value natural = real(std::log(as_float(call[0])));
  return call.args.size() == 1 ? natural : binary(call.heap, "/", natural, real(std::log(as_float(call[1]))));
}

/// The squares are summed with their rounding errors, so that the root is correctly rounded, as Python's is.
double norm(const Values& parts) {
  double largest = 0;
  for (const Value part : parts) largest = std::fmax(largest, std::abs(as_float(part)));
  if (std::isinf(largest)) return largest;
  const int scale = largest == 0 ? 0 : std::ilogb(largest);
  double sum = 0;
  double error = 0;
  for (const Value part : parts) {
    const double x = std::ldexp(as_float(part), -scale);
    const double square = std::fma(x, x, 0.0);
    const double next = sum + square;
    error += std::fma(x, x, -square) + (std::max(sum, square) - next + std::min(sum, square));
    sum = next;
  }
  const double root = std::sqrt(sum);
  return root == 0 ? 0 : std::ldexp(root + (std::fma(-root, root, sum) + error) / (2 * root), scale);
}

Value distance(Call& call) {
  Values from = call.heap.iterate(call[0]);
  const Values to = call.heap.iterate(call[1]);
  if (from.size() != to.size()) fail("dist() is given points of different sizes");
  for (std::size_t i = 0; i < to.size(); ++i) from[i] = real(as_float(from[i]) - as_float(to[i]));
  return real(norm(from));
}

Value is_close(Call& call) {
  const double a = as_float(call[0]);
  const double b = as_float(call[1]);
  const double relative = as_float(call.take("rel_tol").value_or(real(1e-9)));
  const double absolute = as_float(call.take("abs_tol").value_or(real(0)));
  if (relative < 0 || absolute < 0) fail("a tolerance of isclose() is negative");
  if (a == b || std::isinf(a) || std::isinf(b)) return boolean(a == b);
  return boolean(std::abs(a - b) <= relative * std::max(std::abs(a), std::abs(b)) || std::abs(a - b) <= absolute);
}

Value factorial(Call& call) {
  if (as_int(call[0]) < 0) fail("factorial() is given a negative number");
  Value result = integer(1);
  for (std::int64_t i = 2; i <= call[0].integer; ++i) result = binary(call.heap, "*", result, integer(i));
  return result;
}

Value product(Call& call) {
  Value result = call.take("start").value_or(integer(1));
  for (const Value item : call.heap.iterate(call[0])) result = binary(call.heap, "*", result, item);
  return result;
}

/// Both `gcd` and `lcm`.
Value common_factor(Call& call) {
  std::int64_t result = call.name == "gcd" ? 0 : 1;
  for (const Value item : call.args) {
    const std::int64_t size = unary(as_int(item) < 0 ? "-" : "+", item).integer;
    const std::int64_t common = std::gcd(result, size);
    result = call.name == "gcd" || common == 0
                 ? common
                 : binary(call.heap, "*", integer(result / common), integer(size)).integer;
  }
  return integer(result);
}

Value split_fraction(Call& call) {
  double whole = 0;
  const double fraction = std::modf(as_float(call[0]), &whole);
  return call.heap.container(Kind::kTuple, {real(fraction), real(whole)});
}

Value split_exponent(Call& call) {
  int exponent = 0;
  const double fraction = std::frexp(as_float(call[0]), &exponent);
  return call.heap.container(Kind::kTuple, {real(fraction), integer(std::isfinite(fraction) ? exponent : 0)});
}

Value scale_by_two(Call& call) {
  const auto exponent = static_cast<int>(std::clamp<std::int64_t>(as_int(call[1]), -10'000, 10'000));
  return checked(call, std::ldexp(as_float(call[0]), exponent));
}

constexpr auto kFunctions = std::to_array<Builtin>({
    {"radians", 1, 1, [](Call& c) { return real(as_float(c[0]) * (std::numbers::pi / 180)); }},
    {"degrees", 1, 1, [](Call& c) { return real(as_float(c[0]) * (180 / std::numbers::pi)); }},
    {"sin", 1, 1, of_one<::sin>},
    {"cos", 1, 1, of_one<::cos>},
    {"tan", 1, 1, of_one<::tan>},
    {"asin", 1, 1, of_one<::asin>},
    {"acos", 1, 1, of_one<::acos>},
    {"atan", 1, 1, of_one<::atan>},
    {"sinh", 1, 1, of_one<::sinh>},
    {"cosh", 1, 1, of_one<::cosh>},
    {"tanh", 1, 1, of_one<::tanh>},
    {"asinh", 1, 1, of_one<::asinh>},
    {"acosh", 1, 1, of_one<::acosh>},
    {"atanh", 1, 1, of_one<::atanh>},
    {"sqrt", 1, 1, of_one<::sqrt>},
    {"cbrt", 1, 1, of_one<::cbrt>},
    {"exp", 1, 1, of_one<::exp>},
    {"exp2", 1, 1, of_one<::exp2>},
    {"expm1", 1, 1, of_one<::expm1>},
    {"log", 1, 2, logarithm},
    {"log2", 1, 1, of_one<::log2>},
    {"log10", 1, 1, of_one<::log10>},
    {"log1p", 1, 1, of_one<::log1p>},
    {"erf", 1, 1, of_one<::erf>},
    {"erfc", 1, 1, of_one<::erfc>},
    {"fabs", 1, 1, of_one<::fabs>},
    {"atan2", 2, 2, of_two<::atan2>},
    {"pow", 2, 2, of_two<::pow>},
    {"fmod", 2, 2, of_two<::fmod>},
    {"remainder", 2, 2, of_two<::remainder>},
    {"copysign", 2, 2, of_two<::copysign>},
    {"floor", 1, 1, to_whole<::floor>},
    {"ceil", 1, 1, to_whole<::ceil>},
    {"trunc", 1, 1, to_whole<::trunc>},
    {"hypot", 0, kAnyNumber, [](Call& c) { return real(norm(c.args)); }},
    {"dist", 2, 2, distance},
    {"isclose", 2, 2, is_close},
    {"isfinite", 1, 1, [](Call& c) { return boolean(std::isfinite(as_float(c[0]))); }},
    {"isinf", 1, 1, [](Call& c) { return boolean(std::isinf(as_float(c[0]))); }},
    {"isnan", 1, 1, [](Call& c) { return boolean(std::isnan(as_float(c[0]))); }},
    {"factorial", 1, 1, factorial},
    {"prod", 1, 1, product},
    {"gcd", 0, kAnyNumber, common_factor},
    {"lcm", 0, kAnyNumber, common_factor},
    {"modf", 1, 1, split_fraction},
    {"frexp", 1, 1, split_exponent},
    {"ldexp", 2, 2, scale_by_two},
});
}  // namespace

std::span<const Builtin> math_functions() { return kFunctions; }

std::optional<double> math_constant(std::string_view name) {
  if (name == "pi") return std::numbers::pi;
  if (name == "tau") return 2 * std::numbers::pi;
  if (name == "e") return std::numbers::e;
  if (name == "inf") return std::numeric_limits<double>::infinity();
  if (name == "nan") return std::numeric_limits<double>::quiet_NaN();
  return std::nullopt;
}
}  // namespace clearway::detail::xacro
