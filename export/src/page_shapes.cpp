#include "export/src/page_shapes.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "export/src/bytes.hpp"

namespace clearway::detail {
namespace {
/// As a JSON string.
std::string base64(const std::string& bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text = "\"";
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - i);
    std::uint32_t group = 0;
    for (std::size_t k = 0; k < 3; ++k)
      group = group << 8U | (k < count ? static_cast<unsigned char>(bytes[i + k]) : 0U);
    for (std::size_t k = 0; k < 4; ++k) text += k <= count ? kDigits[(group >> (18 - 6 * k)) & 63U] : '=';
  }
  return text + '"';
}

std::string json_widths(const PointCloud& cloud) {
  std::string bytes;
  for (std::size_t i = 0; i < cloud.points().size(); ++i) {
    append_bytes(bytes, static_cast<float>(2 * cloud.radius() + (cloud.sides().empty() ? 0 : cloud.sides()[i])));
  }
  return base64(bytes);
}

JsonWriter typed(const std::string& type) { return JsonWriter::object().add("type", '"' + type + '"'); }

template <class Rod>
std::string json_rod(const char* type, const Rod& rod) {
  return typed(type).add("radius", json_number(rod.radius)).add("length", json_number(rod.length)).text();
}

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

std::optional<PageShapes::Rgba> colour_of(const Geometry& geometry) {
  return geometry.material ? geometry.material->rgba : std::nullopt;
}
}  // namespace

std::string json_points(const std::vector<Eigen::Vector3d>& points) {
  std::string bytes;
  for (const Eigen::Vector3d& point : points) {
    for (const double value : point) append_bytes(bytes, static_cast<float>(value));
  }
  return base64(bytes);
}

std::string json_pose(const Pose& pose) {
  Config values(7);
  values << pose.translation(), Eigen::Quaterniond(pose.linear()).normalized().coeffs();
  return json_numbers(values);
}

std::size_t PageShapes::add_mesh(const Mesh& mesh) {
  const auto [place, added] = known_.try_emplace(&mesh.vertices(), known_.size(), mesh);
  if (added) {
    std::string corners;
    for (const Mesh::Triangle& triangle : mesh.triangles()) {
      for (const std::uint32_t corner : triangle) append_bytes(corners, corner);
    }
    meshes_.add(
        JsonWriter::object().add("vertices", json_points(mesh.vertices())).add("triangles", base64(corners)).text());
  }
  return place->second.first;
}

std::string PageShapes::json_shape(const Shape& shape) {
  const Overloaded write{
      [](const Box& box) { return typed("box").add("size", json_numbers(box.size)).text(); },
      [](const Sphere& sphere) { return typed("sphere").add("radius", json_number(sphere.radius)).text(); },
      [](const Cylinder& cylinder) { return json_rod("cylinder", cylinder); },
      [](const Capsule& capsule) { return json_rod("capsule", capsule); },
      [this](const Mesh& mesh) { return typed("mesh").add("mesh", std::to_string(add_mesh(mesh))).text(); },
      [](const PointCloud& cloud) {
        JsonWriter json = typed(cloud.sides().empty() ? "balls" : "cubes");
        return json.add("centres", json_points(cloud.points())).add("widths", json_widths(cloud)).text();
      }};
  return std::visit(write, shape);
}

std::string PageShapes::part(const Shape& shape, const Pose& pose, const std::optional<Rgba>& rgba) {
  JsonWriter json = JsonWriter::object().add("shape", json_shape(shape)).add("pose", json_pose(pose));
  if (rgba) json.add("rgba", json_numbers(Eigen::Vector4d(rgba->data()).cwiseMax(0).cwiseMin(1)));
  return json.text();
}

std::string PageShapes::collisions(const Link& link) {
  JsonWriter parts = JsonWriter::list();
  for (const Geometry& collision : link.collisions) {
    if (collision.shape) parts.add(part(*collision.shape, collision.X_LG));
  }
  return parts.text();
}

const std::vector<ColouredMesh>& PageShapes::read(const Link& link, const MeshFile& file) {
  const auto [place, added] = files_.try_emplace(
      {file.path.empty() ? file.uri : file.path.string(), {file.scale.x(), file.scale.y(), file.scale.z()}});
  if (added && file.path.empty()) missing_.push_back(file.uri);
  if (added && !file.path.empty()) {
    try {
      place->second = load_coloured_meshes(file.path, file.scale);
    } catch (const InputError& error) {
      damaged_.push_back("link " + quote(link.name) + " is drawn with its collision shapes: " + error.what());
    }
  }
  return place->second;
}

std::string PageShapes::visuals(const Link& link) {
  JsonWriter parts = JsonWriter::list();
  const auto unread = std::ranges::find_if(link.visuals, [&](const Geometry& visual) {
    return !visual.shape && (!visual.file || read(link, *visual.file).empty());
  });
  if ((link.visuals.empty() || unread != link.visuals.end()) && !link.collisions.empty()) {
    const std::optional<Rgba> rgba = link.visuals.empty() ? std::nullopt : colour_of(*unread);
    for (const Geometry& collision : link.collisions) {
      if (collision.shape) parts.add(part(*collision.shape, collision.X_LG, rgba));
    }
    return parts.text();
  }
  for (const Geometry& visual : link.visuals) {
    if (visual.shape) parts.add(part(*visual.shape, visual.X_LG, colour_of(visual)));
    if (visual.shape || !visual.file) continue;
    for (const auto& [mesh, own] : read(link, *visual.file)) {
      // A mesh's own colours come before the description's.
      parts.add(part(mesh, visual.X_LG, own ? Rgba{(*own)[0], (*own)[1], (*own)[2], 1} : colour_of(visual)));
    }
  }
  return parts.text();
}

std::vector<std::string> PageShapes::warnings() const {
  std::vector<std::string> warnings = damaged_;
  if (missing_.empty()) return warnings;
  warnings.push_back("the visual mesh " + quote(missing_[0]) +
                     (missing_.size() == 1 ? " was" : " and " + std::to_string(missing_.size() - 1) + " more were") +
                     " not found, so collision shapes are drawn instead");
  return warnings;
}
}  // namespace clearway::detail
