#pragma once
#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <type_traits>
#include <variant>

#include "clearway/core/error.hpp"
#include "clearway/planning/result.hpp"
#include "python/src/poses.hpp"
#include "python/src/values.hpp"

// `read` and `write` convert any type that is built from plain values, containers and the types that `kBinding` lists.
namespace clearway::python {
template <class Owner, class Value>
struct Field {
  using Type = Value;
  const char* name;
  Value Owner::*member;
};
template <class Owner, class Value>
constexpr Field<Owner, Value> field(const char* name, Value Owner::*member) {
  return {name, member};
}
/// Python's one list for the `constraints` and the `speed_limits` of a step or of options.
struct ConstraintsField {
  const char* name = "constraints";
};

enum class Form { kPlain, kNative, kRecord, kOptions };

template <class... Fields>
struct Binding {
  Form form = Form::kPlain;
  const char* name = nullptr;
  std::tuple<Fields...> fields{};
};
/// A Python class that owns the C++ object.
constexpr Binding<> native(const char* name) { return {Form::kNative, name}; }
/// A dataclass, which is copied field by field.
template <class... Fields>
constexpr Binding<Fields...> record(const char* name, Fields... fields) {
  return {Form::kRecord, name, {fields...}};
}
/// Keyword arguments. One that is absent or None keeps its C++ default.
template <class... Fields>
constexpr Binding<Fields...> keywords(Fields... fields) {
  return {Form::kOptions, "keywords", {fields...}};
}
template <class T>
inline constexpr auto kBinding = Binding<>{};

template <class T, template <class...> class Template>
inline constexpr bool kIs = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

template <class T>
concept EigenMatrix = requires {
  T::IsVectorAtCompileTime;
};
/// A list of these is one array with a row for each.
template <class T>
concept Row = std::is_same_v<T, Config> || std::is_same_v<T, Eigen::Vector3d>;

/// Whether a value is meant as this alternative of a variant.
template <class T>
bool matches(py::handle value) {
  if constexpr (kBinding<T>.form == Form::kNative) return unwrap(value, kBinding<T>.name) != nullptr;
  if constexpr (kBinding<T>.form == Form::kRecord) return py::isinstance(value, public_class(kBinding<T>.name));
  if constexpr (std::is_same_v<T, std::monostate>) return value.is_none();
  if constexpr (std::is_same_v<T, bool>) return is_bool(value);
  if constexpr (std::is_same_v<T, double>) return PyNumber_Check(value.ptr()) != 0;
  if constexpr (std::is_same_v<T, std::string>) return PyUnicode_Check(value.ptr());
  if constexpr (kIs<T, std::map>) return is_mapping(value);
  return is_list(value);
}

template <class T>
std::string noun() {
  if constexpr (kBinding<T>.form != Form::kPlain) return kBinding<T>.name;
  if constexpr (std::is_same_v<T, std::monostate>) return "None";
  if constexpr (std::is_same_v<T, bool>) return "bool";
  if constexpr (std::is_same_v<T, double>) return "float";
  if constexpr (std::is_same_v<T, std::string>) return "str";
  if constexpr (kIs<T, std::map>) return "dict";
  return "list";
}

template <class T>
T read(py::handle value, const std::string& what);

template <class... Ts>
std::variant<Ts...> read_variant(py::handle value, const std::string& what, std::variant<Ts...>* /*tag*/) {
  std::optional<std::variant<Ts...>> found;
  if (((matches<Ts>(value) && (found.emplace(std::in_place_type<Ts>, read<Ts>(value, what)), true)) || ...))
    return std::move(*found);
  std::string nouns;
  ((nouns += (nouns.empty() ? "" : " | ") + noun<Ts>()), ...);
  wrong_type(value, what, nouns);
}

template <class T, class Owner, class Value>
void read_field(T& owner, const Field<Owner, Value>& one, py::handle value, const std::string& what) {
  owner.*one.member = read<Value>(value, what);
}

template <class T>
void read_field(T& owner, ConstraintsField /*field*/, py::handle value, const std::string& what) {
  owner.constraints.clear();
  owner.speed_limits.clear();
  for (const auto& one : read<std::vector<std::variant<TiltConstraint, SpeedLimit>>>(value, what)) {
    if (const auto* tilt = std::get_if<TiltConstraint>(&one)) owner.constraints.push_back(*tilt);
    if (const auto* limit = std::get_if<SpeedLimit>(&one)) owner.speed_limits.push_back(*limit);
  }
}

template <class T>
void update(T& options, py::handle given) {
  for (const auto item : read_mapping(given, "options")) {
    const std::string key = read_text(item.first, "an option's name");
    const auto set = [&](const auto& one) {
      if (key != one.name) return false;
      if (!item.second.is_none()) read_field(options, one, item.second, key);
      return true;
    };
    if (!std::apply([&](const auto&... fields) { return (set(fields) || ...); }, kBinding<T>.fields))
      throw py::type_error("unexpected keyword argument '" + key + "'");
  }
}

template <class T>
T read_record(py::handle value, const std::string& what) {
  if (!matches<T>(value)) wrong_type(value, what, noun<T>());
  return std::apply(
      [&]<class... Fs>(const Fs&... fields) {
        if constexpr (std::is_default_constructible_v<T>) {
          T made{};
          (read_field(made, fields, py::getattr(value, fields.name), what + "." + fields.name), ...);
          return made;
        } else {
          return T{read<typename Fs::Type>(py::getattr(value, fields.name), what + "." + fields.name)...};
        }
      },
      kBinding<T>.fields);
}

/// Only a list that has a `PathPose` among its poses is read item by item.
template <class Item>
std::vector<Item> read_path_poses(py::handle value, const std::string& what) {
  if (!is_list(value)) wrong_type(value, what, "a list or an array of poses, such as load_tool_path reads from a file");
  std::vector<Item> items;
  const bool is_array = PyObject_CheckBuffer(value.ptr()) != 0;
  const py::list given = is_array ? py::list() : read_list(value, what);
  if (std::none_of(given.begin(), given.end(), matches<Item>)) {
    for (const Pose& pose : read_poses(is_array ? value : py::handle(given), what)) items.push_back({pose});
    return items;
  }
  for (const py::handle item : given) {
    const std::string place = what + "[" + std::to_string(items.size()) + "]";
    items.push_back(matches<Item>(item) ? read<Item>(item, place) : Item{read_pose(item, place)});
  }
  return items;
}

template <class T>
T read_vector(py::handle value, const std::string& what) {
  using Item = typename T::value_type;
  T items;
  if constexpr (Row<Item>) {
    const Array array = read_array(value, what, {kAnySize, Item::SizeAtCompileTime});
    for (py::ssize_t i = 0; i < array.shape[0]; ++i)
      items.emplace_back(Eigen::Map<const Item>(array.values.data() + i * array.shape[1], array.shape[1]));
  } else if constexpr (std::is_same_v<Item, double>) {
    items = read_array(value, what, {kAnySize}).values;
  } else if constexpr (std::is_same_v<Item, Pose>) {
    items = read_poses(value, what);
  } else if constexpr (std::is_same_v<Item, PathPose>) {
    items = read_path_poses<Item>(value, what);
  } else {
    if constexpr (std::is_same_v<Item, Goal>) {
      if (!is_list(value)) return {read<Goal>(value, what)};
    }
    for (const py::handle item : read_list(value, what))
      items.push_back(read<Item>(item, what + "[" + std::to_string(items.size()) + "]"));
  }
  return items;
}

inline Relative read_relative(py::handle value, const std::string& what) {
  if (value.is_none()) return Relative::kNo;
  if (!PyUnicode_Check(value.ptr())) wrong_type(value, what, "'world' or 'tool'");
  const std::string axes = read_text(value, what);
  if (axes != "world" && axes != "tool") throw InputError(what + " must be 'world' or 'tool', not '" + axes + "'");
  return axes == "tool" ? Relative::kTool : Relative::kWorld;
}

/// The class in Python of an enum whose values have names in result files.
template <class T>
inline constexpr const char* kEnumClass = nullptr;
template <>
inline constexpr const char* kEnumClass<Status> = "Status";
template <>
inline constexpr const char* kEnumClass<FailureKind> = "FailureKind";
template <>
inline constexpr const char* kEnumClass<FailurePlace> = "FailurePlace";
template <class T>
concept NamedEnum = (kEnumClass<T> != nullptr);

template <NamedEnum T>
T read_enum(py::handle value, const std::string& what) {
  const std::string name = read_text(value, what);
  for (int i = 0; to_string(static_cast<T>(i)) != "unknown"; ++i) {
    if (to_string(static_cast<T>(i)) == name) return static_cast<T>(i);
  }
  throw InputError(what + " is not a " + kEnumClass<T> + ": " + name);
}

template <class T>
T read(py::handle value, const std::string& what) {
  if constexpr (kBinding<T>.form == Form::kNative) {
    return *read<std::shared_ptr<T>>(value, what);  // A copy, so that a world is a snapshot.
  } else if constexpr (kIs<T, std::shared_ptr>) {
    using Object = typename T::element_type;
    const std::shared_ptr<void> object = unwrap(value, kBinding<Object>.name);
    if (!object) wrong_type(value, what, noun<Object>());
    return std::static_pointer_cast<Object>(object);
  } else if constexpr (kBinding<T>.form == Form::kRecord) {
    return read_record<T>(value, what);
  } else if constexpr (kBinding<T>.form == Form::kOptions) {
    T options;
    update(options, value);
    return options;
  } else if constexpr (std::is_same_v<T, py::handle>) {
    return value;
  } else if constexpr (std::is_same_v<T, std::monostate>) {
    return {};
  } else if constexpr (std::is_same_v<T, bool>) {
    if (!is_bool(value)) wrong_type(value, what, "True or False");
    return PyObject_IsTrue(value.ptr()) == 1;
  } else if constexpr (std::is_same_v<T, double>) {
    return read_number(value, what);
  } else if constexpr (std::is_unsigned_v<T>) {
    return read_count(value, what);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return read_text(value, what);
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    return read_file_name(value, what);
  } else if constexpr (std::is_same_v<T, Relative>) {
    return read_relative(value, what);
  } else if constexpr (NamedEnum<T>) {
    return read_enum<T>(value, what);
  } else if constexpr (std::is_same_v<T, Pose>) {
    return read_pose(value, what);
  } else if constexpr (Row<T>) {
    const Array array = read_array(value, what, {T::SizeAtCompileTime});
    return Eigen::Map<const T>(array.values.data(), array.shape[0]);
  } else if constexpr (std::is_same_v<T, Eigen::Matrix3d>) {
    return Eigen::Matrix3d(read_array(value, what, {3, 3}).values.data()).transpose();
  } else if constexpr (kIs<T, std::optional>) {
    return value.is_none() ? T() : T(read<typename T::value_type>(value, what));
  } else if constexpr (kIs<T, std::variant>) {
    return read_variant(value, what, static_cast<T*>(nullptr));
  } else if constexpr (kIs<T, std::pair>) {
    const py::list items = read_list(value, what);
    if (items.size() != 2) throw InputError(what + " must be a pair");
    return {read<typename T::first_type>(py::object(items[0]), what),
            read<typename T::second_type>(py::object(items[1]), what)};
  } else if constexpr (kIs<T, std::map>) {
    T map;
    for (const auto item : read_mapping(value, what)) {
      const std::string key = read_text(item.first, "a key of " + what);
      map.emplace(key, read<typename T::mapped_type>(item.second, what + "['" + key + "']"));
    }
    return map;
  } else {
    return read_vector<T>(value, what);
  }
}

template <class Matrix>
py::object write_matrix(const Matrix& matrix) {
  Array array{{matrix.rows()}, {}};
  if (Matrix::ColsAtCompileTime != 1) array.shape.push_back(matrix.cols());
  array.values.reserve(matrix.size());
  for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
    for (Eigen::Index column = 0; column < matrix.cols(); ++column) array.values.push_back(matrix(row, column));
  }
  return write_array(array);
}

template <Row Item>
py::object write_rows(const std::vector<Item>& rows) {
  Array array{{std::ssize(rows), rows.empty() ? std::max<int>(Item::SizeAtCompileTime, 0) : rows[0].size()}, {}};
  for (const Item& row : rows) {
    if (row.size() != array.shape[1]) throw std::logic_error("the rows of an array differ in size");
    array.values.insert(array.values.end(), row.data(), row.data() + row.size());
  }
  return write_array(array);
}

template <class T>
py::object write(const T& value) {
  if constexpr (kBinding<T>.form == Form::kNative) {
    return wrap(std::make_shared<T>(value), kBinding<T>.name);
  } else if constexpr (kBinding<T>.form == Form::kRecord) {
    py::dict given;
    std::apply([&](const auto&... fields) { ((given[fields.name] = write(value.*fields.member)), ...); },
               kBinding<T>.fields);
    return call_python(public_class(kBinding<T>.name), py::tuple(), given);
  } else if constexpr (std::is_base_of_v<py::object, T>) {
    return value;
  } else if constexpr (std::is_arithmetic_v<T>) {
    return py::cast(value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return write_text(value);
  } else if constexpr (NamedEnum<T>) {
    return call_python(public_class(kEnumClass<T>), py::make_tuple(write_text(to_string(value))));
  } else if constexpr (std::is_same_v<T, JointType>) {
    constexpr std::array kNames{"fixed", "revolute", "continuous", "prismatic"};
    return write_text(kNames.at(static_cast<std::size_t>(value)));
  } else if constexpr (std::is_same_v<T, Array>) {
    return write_array(value);
  } else if constexpr (std::is_same_v<T, Pose>) {
    return write_matrix(value.matrix());
  } else if constexpr (std::is_same_v<T, std::vector<Pose>>) {
    return write_poses(value);
  } else if constexpr (EigenMatrix<T>) {
    return write_matrix(value);
  } else if constexpr (kIs<T, std::optional>) {
    return value ? write(*value) : py::object(py::none());
  } else if constexpr (kIs<T, std::variant>) {
    return std::visit([](const auto& one) { return write(one); }, value);
  } else if constexpr (kIs<T, std::pair>) {
    return py::make_tuple(write(value.first), write(value.second));
  } else if constexpr (kIs<T, std::map>) {
    py::dict map;
    for (const auto& [key, item] : value) map[write_text(key)] = write(item);
    return map;
  } else if constexpr (Row<typename T::value_type>) {
    return write_rows(value);
  } else {
    py::list items;
    for (const auto& item : value) items.append(write(item));
    return items;
  }
}

template <class Result, class... Arguments, std::size_t... kIndex>
py::object call(Result (*function)(Arguments...), [[maybe_unused]] const py::args& given,
                [[maybe_unused]] const std::vector<std::string>& names, std::index_sequence<kIndex...> /*indices*/) {
  const auto run = [&] {
    return function(read<std::decay_t<Arguments>>(PyTuple_GetItem(given.ptr(), kIndex), names[kIndex])...);
  };
  if constexpr (std::is_void_v<Result>) {
    run();
    return py::none();
  } else {
    return write(run());
  }
}

template <class Result, class... Arguments>
void define_pointer(py::module_& module, const char* signature, Result (*function)(Arguments...)) {
  add_function(module, signature, sizeof...(Arguments),
               [function](const py::args& given, const std::vector<std::string>& names) {
                 return call(function, given, names, std::index_sequence_for<Arguments...>());
               });
}

/// Binds a lambda. Its arguments are C++ values by the time it runs, so it may release the GIL.
template <class Lambda>
void define(py::module_& module, const char* signature, Lambda lambda) {
  define_pointer(module, signature, +lambda);
}
}  // namespace clearway::python
