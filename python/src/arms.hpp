#pragma once
#include "clearway/scenes/results.hpp"
#include "python/src/values.hpp"

namespace clearway::python {
[[nodiscard]] py::object write_arms(const SceneArmsResult& result);
void bind_arms(py::module_& module);
}  // namespace clearway::python
