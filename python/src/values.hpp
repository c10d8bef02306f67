#pragma once
#include <pybind11/pybind11.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

// The plain values that cross between Python and C++, and the calls that carry them. Everything is copied or shared by
// count, so nothing can dangle. Readers raise TypeError or throw InputError, and call the value `what`.
namespace clearway::python {
namespace py = pybind11;

/// A class of the public package.
[[nodiscard]] py::object public_class(const char* name);
/// Calls Python. Unlike pybind11's call, it is safe in a daemon thread while the interpreter ends.
py::object call_python(const py::object& function, const py::tuple& arguments = py::tuple(),
                       py::handle keywords = py::handle());
[[noreturn]] void wrong_type(py::handle value, const std::string& what, const std::string& expected);

[[nodiscard]] bool is_bool(py::handle value);
[[nodiscard]] bool is_mapping(py::handle value);
/// Whether it is iterable, and neither text nor a mapping.
[[nodiscard]] bool is_list(py::handle value);

[[nodiscard]] double read_number(py::handle value, const std::string& what);
[[nodiscard]] std::uint64_t read_count(py::handle value, const std::string& what);
[[nodiscard]] std::string read_text(py::handle value, const std::string& what);
[[nodiscard]] std::filesystem::path read_file_name(py::handle value, const std::string& what);
[[nodiscard]] py::list read_list(py::handle value, const std::string& what);
[[nodiscard]] py::dict read_mapping(py::handle value, const std::string& what);
/// Bytes that are not UTF-8, as in a file's name, are escaped.
[[nodiscard]] py::object write_text(std::string_view text);

/// Numbers in row-major order. They pass through the buffer protocol, so one build suits NumPy 1 and 2.
struct Array {
  std::vector<py::ssize_t> shape;
  std::vector<double> values;

  /// Whether it has that shape, in which a size may be `kAnySize`.
  [[nodiscard]] bool fits(const std::vector<py::ssize_t>& wanted) const;
};
inline constexpr py::ssize_t kAnySize = -1;
/// Such as "(n, 3)".
[[nodiscard]] std::string shape_text(const std::vector<py::ssize_t>& shape);
[[nodiscard]] Array read_array(py::handle value, const std::string& what);
[[nodiscard]] Array read_array(py::handle value, const std::string& what, const std::vector<py::ssize_t>& shape);
[[nodiscard]] py::object write_array(const Array& array);

/// An instance of a public class that owns a C++ object.
[[nodiscard]] py::object wrap(std::shared_ptr<void> object, const char* class_name);
/// The object in such an instance, or null if the value is anything else.
[[nodiscard]] std::shared_ptr<void> unwrap(py::handle value, const char* class_name);

/// Lets other Python threads run while it lives.
class Unlocked {
 public:
  Unlocked() : state_(PyEval_SaveThread()) {}
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked();

 private:
  PyThreadState* state_;
};

/// Runs `work` without the GIL, and asks it to stop if a signal handler raises or `cancel`, an Event or None, is set.
void run_cancellable(py::handle cancel, const std::function<void(std::stop_token)>& work);

using Call = std::function<py::object(const py::args&, const std::vector<std::string>& names)>;
/// Adds a function of positional arguments. `signature` is such as "link_pose(group, link, q)".
void add_function(py::module_& module, const std::string& signature, std::size_t arity, Call call);

void bind_model(py::module_& module);
void bind_mujoco(py::module_& module);
void bind_planning(py::module_& module);
void bind_servo(py::module_& module);
}  // namespace clearway::python
