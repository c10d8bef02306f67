#include "parsing/src/sdf/sdf_geometry.hpp"

#include <algorithm>

#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "parsing/src/outer_shapes.hpp"

namespace clearway::detail {
namespace {
double size_of(const XmlElement& shape, std::string_view tag) { return number_in(required_child(shape, tag)); }

/// Throws unless a rounded shape with these sizes has an inside.
void require_volume(const XmlElement& shape, const Eigen::Vector3d& sizes) {
  if (const char* fault = fault_of(Box{sizes})) refuse(shape, "<" + shape.tag + "> " + fault);
  if (sizes.minCoeff() == 0) refuse(shape, "<" + shape.tag + "> has a size of zero");
}

MeshFile mesh_file(const XmlElement& shape, WarningList& warnings) {
  if (const XmlElement* submesh = find_child(shape, "submesh")) {
    refuse(*submesh, "<submesh> is not supported; save that part of the mesh as a file of its own");
  }
  expect_children(shape, {"uri", "scale", "convex_decomposition"}, warnings);
  MeshFile file{.uri = child_text(shape, "uri")};
  if (const XmlElement* scale = find_child(shape, "scale")) file.scale = vector_in(*scale);
  return file;
}

Slab slab_of(const XmlElement& plane, WarningList& warnings) {
  expect_children(plane, {"normal", "size"}, warnings);
  Eigen::Vector3d normal = Eigen::Vector3d::UnitZ();
  if (const XmlElement* given = find_child(plane, "normal")) normal = vector_in(*given);
  if (!std::isnormal(normal.squaredNorm())) refuse(plane, "<plane> has a normal with no direction");
  const XmlElement* size = find_child(plane, "size");
  return slab_under_plane(normal, size != nullptr ? std::ranges::max(numbers_in(*size, 2)) : 0);
}

/// Nothing if this is not a solid that is known.
std::optional<Shape> solid_of(const XmlElement& shape) {
  if (shape.tag == "box") return Box{vector_in(required_child(shape, "size"))};
  if (shape.tag == "sphere") return Sphere{size_of(shape, "radius")};
  if (shape.tag == "cylinder") return Cylinder{size_of(shape, "radius"), size_of(shape, "length")};
  if (shape.tag == "capsule" || shape.tag == "drake:capsule") {
    const std::string prefix = shape.tag == "capsule" || find_child(shape, "radius") != nullptr ? "" : "drake:";
    return Capsule{size_of(shape, prefix + "radius"), size_of(shape, prefix + "length")};
  }
  if (shape.tag == "ellipsoid") {
    const Eigen::Vector3d radii = vector_in(required_child(shape, "radii"));
    require_volume(shape, radii);
    return mesh_around_ellipsoid(radii);
  }
  if (shape.tag == "cone") {
    const double radius = size_of(shape, "radius");
    const double length = size_of(shape, "length");
    require_volume(shape, {radius, radius, length});
    return mesh_around_cone(radius, length);
  }
  return std::nullopt;
}

Geometry read_shape(const PlacedModel& model, const PlacedPart& link, const XmlElement& element,
                    const XmlElement& shape, WarningList& warnings) {
  Geometry result{.X_LG = model.pose_in(link, element)};
  if (shape.tag == "mesh") {
    result.file = mesh_file(shape, warnings);
    return result;
  }
  if (shape.tag == "plane") {
    const Slab slab = slab_of(shape, warnings);
    result.shape = slab.box;
    result.X_LG = result.X_LG * slab.X_PB;
  } else {
    result.shape = solid_of(shape);
    if (result.shape) expect_children(shape, {"size", "radius", "length", "radii"}, warnings);
  }
  if (!result.shape) {
    refuse(shape, "the shape <" + shape.tag + "> of link " + quote(link.scoped_name()) + " in model " +
                      quote(model.model->name) +
                      " is not supported; use box, sphere, cylinder, capsule, ellipsoid, cone or mesh");
  }
  if (const char* fault = fault_of(*result.shape)) refuse(shape, "<" + shape.tag + "> " + fault);
  if (element.tag == "collision" && std::holds_alternative<Mesh>(*result.shape)) {
    warnings.add(shape, "<" + shape.tag + "> is taken as a mesh around it, which is up to 1% larger");
  }
  return result;
}
}  // namespace

std::vector<Geometry> read_geometry(const PlacedModel& model, const PlacedPart& link, const XmlElement& element,
                                    WarningList& warnings) {
  if (element.tag == "collision") {
    expect_children(
        element,
        {"pose", "frame", "geometry", "surface", "laser_retro", "max_contacts", "density", "auto_inertia_params"},
        warnings);
  } else {
    expect_children(element,
                    {"pose", "frame", "geometry", "material", "cast_shadows", "laser_retro", "transparency",
                     "visibility_flags", "meta", "plugin"},
                    warnings);
  }
  const XmlElement& holder = required_child(element, "geometry");
  if (holder.children.empty()) refuse(holder, "<geometry> holds no shape; give it one, or <empty/>");
  std::vector<Geometry> shapes;
  for (const XmlElement& shape : holder.children) {
    if (shape.tag != "empty") shapes.push_back(read_shape(model, link, element, shape, warnings));
  }
  return shapes;
}

void check_link_children(const XmlElement& link, WarningList& warnings) {
  expect_children(link,
                  {"pose", "frame", "inertial", "collision", "visual", "sensor", "gravity", "enable_wind",
                   "self_collide", "kinematic", "must_be_base_link", "velocity_decay", "projector", "audio_sink",
                   "audio_source", "battery", "light", "particle_emitter"},
                  warnings);
}
}  // namespace clearway::detail
