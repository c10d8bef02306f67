#include "python/src/values.hpp"

#include <chrono>
#include <cstring>
#include <future>
#include <sstream>
#include <thread>

#include "clearway/core/error.hpp"

namespace clearway::python {
namespace {
/// Looked up once, when the module is imported, and never released.
struct Imports {
  py::handle package;
  py::handle numpy;
  py::handle threading;
  py::handle mapping;
} imports;

/// Makes a call of Python's C API that may wait for the GIL. While the interpreter ends, such a call ends a daemon
/// thread by unwinding it, and our destructors would then touch Python objects without the GIL. It sleeps instead.
template <class Function, class... Arguments>
auto guarded(Function function, Arguments... arguments) {
  try {
    return function(arguments...);
  } catch (...) {
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

py::object owned(PyObject* made) {
  if (made == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(made);
}

py::object as_array(py::handle value, const std::string& what) {
  try {
    if (is_list(value)) return call_python(imports.numpy.attr("asarray"), py::make_tuple(value, "float64", "C"));
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_TypeError) && !error.matches(PyExc_ValueError)) throw;
    throw py::type_error(what + " must be an array of numbers: " + std::string(py::str(error.value())));
  }
  wrong_type(value, what, "an array of numbers");
}

bool on_main_thread() {
  const py::object thread = call_python(imports.threading.attr("main_thread"));
  const py::object ident = owned(guarded(PyObject_GetAttrString, thread.ptr(), "ident"));
  return read_count(ident, "the main thread's ident") == PyThread_get_thread_ident();
}
}  // namespace

py::object public_class(const char* name) { return imports.package.attr(name); }

py::object call_python(const py::object& function, const py::tuple& arguments, py::handle keywords) {
  return owned(guarded(PyObject_Call, function.ptr(), arguments.ptr(), keywords.ptr()));
}

void wrong_type(py::handle value, const std::string& what, const std::string& expected) {
  throw py::type_error(what + " must be " + expected + ", not " + Py_TYPE(value.ptr())->tp_name);
}

bool is_bool(py::handle value) {
  return PyBool_Check(value.ptr()) || py::isinstance(value, imports.numpy.attr("bool_"));
}

bool is_mapping(py::handle value) {
  const int answer = guarded(PyObject_IsInstance, value.ptr(), imports.mapping.ptr());
  if (answer < 0) throw py::error_already_set();
  return answer == 1;
}

bool is_list(py::handle value) {
  return !PyUnicode_Check(value.ptr()) && !PyBytes_Check(value.ptr()) && Py_TYPE(value.ptr())->tp_iter != nullptr &&
         !is_mapping(value);
}

double read_number(py::handle value, const std::string& what) {
  const double number = guarded(PyFloat_AsDouble, value.ptr());
  if (PyErr_Occurred() == nullptr) return number;
  if (PyErr_ExceptionMatches(PyExc_TypeError) == 0) throw py::error_already_set();
  PyErr_Clear();
  wrong_type(value, what, "a number");
}

std::uint64_t read_count(py::handle value, const std::string& what) {
  if (PyIndex_Check(value.ptr()) == 0) wrong_type(value, what, "an int");
  const std::uint64_t count = PyLong_AsUnsignedLongLong(owned(guarded(PyNumber_Index, value.ptr())).ptr());
  if (PyErr_Occurred() == nullptr) return count;
  PyErr_Clear();
  throw InputError(what + " must be from 0 to 2**64 - 1");
}

std::string read_text(py::handle value, const std::string& what) {
  if (!PyUnicode_Check(value.ptr())) wrong_type(value, what, "a str");
  return std::string(py::reinterpret_borrow<py::str>(value));
}

std::filesystem::path read_file_name(py::handle value, const std::string& what) {
  if (!PyUnicode_Check(value.ptr()) && !py::hasattr(value, "__fspath__")) wrong_type(value, what, "a path");
  PyObject* encoded = nullptr;
  if (guarded(PyUnicode_FSConverter, value.ptr(), &encoded) == 0) throw py::error_already_set();
  return std::string(py::reinterpret_steal<py::bytes>(encoded));
}

py::list read_list(py::handle value, const std::string& what) {
  if (!is_list(value)) wrong_type(value, what, "a list");
  return owned(guarded(PySequence_List, value.ptr()));
}

py::dict read_mapping(py::handle value, const std::string& what) {
  if (!is_mapping(value)) wrong_type(value, what, "a dict");
  py::dict copy;  // Reading an item may run code that edits the original.
  if (guarded(PyDict_Update, copy.ptr(), value.ptr()) != 0) throw py::error_already_set();
  return copy;
}

py::object write_text(std::string_view text) {
  return owned(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

bool Array::fits(const std::vector<py::ssize_t>& wanted) const {
  return std::ranges::equal(shape, wanted,
                            [](py::ssize_t size, py::ssize_t want) { return want == kAnySize || size == want; });
}

std::string shape_text(const std::vector<py::ssize_t>& shape) {
  std::string text;
  for (const py::ssize_t size : shape)
    text += (text.empty() ? "" : ", ") + (size == kAnySize ? std::string("n") : std::to_string(size));
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

Array read_array(py::handle value, const std::string& what) {
  const py::buffer_info buffer = py::buffer(as_array(value, what)).request();
  Array array{buffer.shape, std::vector<double>(buffer.size)};
  if (buffer.size > 0) std::memcpy(array.values.data(), buffer.ptr, buffer.size * sizeof(double));
  return array;
}

Array read_array(py::handle value, const std::string& what, const std::vector<py::ssize_t>& shape) {
  Array array = read_array(value, what);
  if (array.fits({0}) && shape.size() == 2 && shape[0] == kAnySize)
    array.shape.push_back(std::max<py::ssize_t>(shape[1], 0));  // An empty list of rows.
  if (!array.fits(shape))
    throw InputError(what + " must have the shape " + shape_text(shape) + ", not " + shape_text(array.shape));
  return array;
}

py::object write_array(const Array& array) {
  py::list shape;
  for (const py::ssize_t size : array.shape) shape.append(size);
  py::object made = call_python(imports.numpy.attr("empty"), py::make_tuple(shape));
  if (!array.values.empty())
    std::memcpy(py::buffer(made).request(true).ptr, array.values.data(), array.values.size() * sizeof(double));
  return made;
}

py::object wrap(std::shared_ptr<void> object, const char* class_name) {
  auto holder = std::make_unique<std::shared_ptr<void>>(std::move(object));
  const py::object capsule = owned(PyCapsule_New(holder.get(), class_name, [](PyObject* dying) {
    delete static_cast<std::shared_ptr<void>*>(PyCapsule_GetPointer(dying, PyCapsule_GetName(dying)));
  }));
  static_cast<void>(holder.release());
  const py::object type = public_class(class_name);
  py::object instance = call_python(type.attr("__new__"), py::make_tuple(type));
  instance.attr("_native") = capsule;
  return instance;
}

std::shared_ptr<void> unwrap(py::handle value, const char* class_name) {
  const py::object capsule = py::getattr(value, "_native", py::none());
  if (PyCapsule_IsValid(capsule.ptr(), class_name) == 0) return nullptr;
  return *static_cast<std::shared_ptr<void>*>(PyCapsule_GetPointer(capsule.ptr(), class_name));
}

Unlocked::~Unlocked() { guarded(PyEval_RestoreThread, state_); }

void run_cancellable(py::handle cancel, const std::function<void(std::stop_token)>& work) {
  if (cancel.is_none() && !on_main_thread()) {
    const Unlocked unlocked;
    work({});
    return;
  }
  if (!cancel.is_none() && !py::hasattr(cancel, "is_set")) wrong_type(cancel, "cancel", "a threading.Event");
  // Python runs signal handlers only on the main thread, so this thread watches while another works.
  std::stop_source stop;
  const auto poll = [&] {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!cancel.is_none() && py::bool_(call_python(cancel.attr("is_set")))) stop.request_stop();
  };
  poll();
  std::future<void> done = std::async(std::launch::async, std::cref(work), stop.get_token());
  const auto wait = [&done] {
    const Unlocked unlocked;
    return done.wait_for(std::chrono::milliseconds(10)) == std::future_status::ready;
  };
  try {
    while (!wait()) poll();
  } catch (const std::exception&) {
    stop.request_stop();
    const Unlocked unlocked;
    done.wait();
    throw;
  }
  done.get();
}

void add_function(py::module_& module, const std::string& signature, std::size_t arity, Call call) {
  const std::size_t open = signature.find('(');
  std::istringstream list(signature.substr(open + 1, signature.size() - open - 2));
  std::vector<std::string> names;
  for (std::string name; std::getline(list >> std::ws, name, ',');) names.push_back(name);
  if (names.size() != arity) throw std::logic_error(signature + " does not name each argument");
  // In this form `inspect` reads it, so that the stubs can be checked against it.
  const std::string doc = signature.substr(0, signature.size() - 1) + (arity > 0 ? ", /" : "") + ")\n--\n\n";
  const auto checked = [signature, names, call = std::move(call)](const py::args& arguments) {
    if (arguments.size() != names.size()) throw py::type_error("wrong number of arguments for " + signature);
    return call(arguments, names);
  };
  module.def(signature.substr(0, open).c_str(), checked, doc.c_str());
}
}  // namespace clearway::python

PYBIND11_MODULE(_core, module) {
  using namespace clearway::python;
  imports = {py::module_::import("clearway").release(), py::module_::import("numpy").release(),
             py::module_::import("threading").release(),
             py::object(py::module_::import("collections.abc").attr("Mapping")).release()};
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const clearway::InputError& error) {
      PyErr_SetObject(public_class("InputError").ptr(), write_text(error.what()).ptr());
    }
  });
  py::options options;
  options.disable_function_signatures();
  module.attr("version") = CLEARWAY_VERSION;
  bind_model(module);
  bind_mujoco(module);
  bind_planning(module);
  bind_servo(module);
}
