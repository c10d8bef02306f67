// Binds the conversion of a model that the user's own MuJoCo has compiled.
#include "clearway/parsing/internal/convert_mujoco.hpp"
#include "python/src/types.hpp"

namespace clearway::python {
void bind_mujoco(py::module_& m) {
  using Bounds = std::map<std::string, std::pair<double, double>>;
  define(m, "convert_mujoco(arrays, robot, bounds)",
         [](py::handle arrays, const std::vector<std::string>& roots, const Bounds& bounds) {
           const auto fetch = [arrays](const std::string& name) {
             const auto function = py::reinterpret_borrow<py::object>(arrays);
             return read_array(call_python(function, py::make_tuple(name)), name).values;
           };
           detail::MujocoCell cell = detail::convert_mujoco(fetch, roots, bounds);
           std::vector<Obstacle> obstacles;
           py::list geoms;
           for (const detail::MujocoObstacle& one : cell.obstacles) {
             obstacles.push_back({one.part.name, one.part.shape, one.part.X_FS, one.mass});
             geoms.append(one.geom);
           }
           py::dict parts;
           parts["robot"] = write(Robot(std::move(cell.robot)));
           parts["obstacles"] = write(obstacles);
           parts["obstacle_geoms"] = geoms;
           parts["allowed_collisions"] = write(cell.allowed_collisions);
           parts["joint_names"] = write(cell.joint_names);
           parts["body_links"] = write(cell.body_links);
           parts["geom_owners"] = write(cell.geom_owners);
           parts["body_paddings"] = write_array({{std::ssize(cell.body_paddings)}, cell.body_paddings});
           parts["bearing_geoms"] = write(cell.bearing_geoms);
           parts["margin"] = cell.margin;
           return parts;
         });
}
}  // namespace clearway::python
