#include "parsing/src/inspect_links.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <map>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/load_mesh.hpp"

namespace clearway::detail {
namespace {
// A mesh seems to be in millimetres if it is both this long, in metres, and this many times its link's joint spacing.
constexpr double kHugeMesh = 10;
constexpr double kHugeMeshToSpacing = 20;
// It seems to have been scaled from millimetres twice if a scale this small leaves it this short.
constexpr double kUnitScale = 0.01;
constexpr double kTinyMesh = 0.002;
// A radius of gyration cannot pass a link's own radius. This factor allows for geometry that shows only a part of it.
constexpr double kGyrationToRadius = 3;
constexpr double kGyrationOfUnseenLink = 1;  // Metres.
// A thin plate is on the edge of the triangle inequality, and files round its moments.
constexpr double kMomentRounding = 1e-3;

std::string metres(double length) { return number(length, 3) + " m"; }

/// Edges that only one triangle has. As in collision checking, a face that is drawn from both sides counts once.
std::size_t count_free_edges(const Mesh& mesh) {
  std::vector<Mesh::Triangle> faces = mesh.triangles();
  for (Mesh::Triangle& face : faces) std::sort(face.begin(), face.end());
  std::sort(faces.begin(), faces.end());
  faces.erase(std::unique(faces.begin(), faces.end()), faces.end());
  std::vector<std::uint64_t> edges;
  const auto edge = [](std::uint64_t low, std::uint64_t high) { return low << 32U | high; };
  for (const auto& [a, b, c] : faces) {
    if (a != b && b != c) edges.insert(edges.end(), {edge(a, b), edge(b, c), edge(a, c)});
  }
  std::sort(edges.begin(), edges.end());
  std::size_t count = 0;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if ((i == 0 || edges[i - 1] != edges[i]) && (i + 1 == edges.size() || edges[i + 1] != edges[i])) ++count;
  }
  return count;
}

/// What is known of one shape.
struct Survey {
  Eigen::AlignedBox3d bounds{};  ///< Empty for a mesh that is missing or unreadable.
  bool is_mesh = false;
  std::size_t free_edges = 0;
  std::string error{};
  std::vector<std::string> warnings{};
};

Survey centred(const Eigen::Vector3d& half) { return {.bounds = Eigen::AlignedBox3d(-half, half)}; }
Survey survey_of(const Box& box) { return centred(box.size / 2); }
Survey survey_of(const Sphere& ball) { return centred({ball.radius, ball.radius, ball.radius}); }
Survey survey_of(const Cylinder& rod) { return centred({rod.radius, rod.radius, rod.length / 2}); }
Survey survey_of(const Capsule& rod) { return centred({rod.radius, rod.radius, rod.length / 2 + rod.radius}); }
Survey survey_of(const PointCloud& /*which no link can have*/) { return {}; }
Survey survey_of(const Mesh& mesh) {
  Survey survey{.is_mesh = true, .free_edges = count_free_edges(mesh)};
  for (const Eigen::Vector3d& vertex : mesh.vertices()) survey.bounds.extend(vertex);
  return survey;
}

/// What is impossible about an inertia whatever the link's size, or nothing. `moments` are in increasing order.
std::string fault_of_moments(double mass, const Eigen::Vector3d& moments) {
  if (mass < 0) return "a negative mass, " + number(mass) + " kg";
  if ((moments.array() == 0).all()) {
    return mass == 0 ? "" : "a mass of " + number(mass) + " kg but an inertia of zero, as only a point has";
  }
  const std::string listed = number(moments[0], 4) + ", " + number(moments[1], 4) + " and " + number(moments[2], 4);
  if (mass == 0) return "no mass, but principal moments of " + listed + " kg m^2";
  if (!(moments[0] > 1e-14 * moments[2])) {
    return "an inertia that is not positive definite: its principal moments are " + listed + " kg m^2";
  }
  if (moments[0] + moments[1] < (1 - kMomentRounding) * moments[2]) {
    return "principal moments of " + listed + " kg m^2, which break the triangle inequality: none can exceed the sum " +
           "of the other two";
  }
  return "";
}

class LinkInspector {
 public:
  LinkInspector(const RobotDescription& robot, std::vector<Finding>& findings) : findings_(findings) {
    for (const Joint& joint : robot.joints) {
      const double offset = joint.X_PJ.translation().norm();
      const double travel = joint.type == JointType::kPrismatic ? std::max(-joint.lower, joint.upper) : 0;
      Spacing& parent = spacings_[joint.parent];
      parent.to_children = std::max(parent.to_children, offset + travel);
      spacings_[joint.child].to_parent = offset;
    }
  }

  void inspect(const Link& link) {
    const Spacing spacing = spacings_[link.name];
    const double longest = std::max(spacing.to_parent, spacing.to_children);
    const Eigen::Vector3d p_LC =
        link.inertial ? Eigen::Vector3d(link.inertial->X_LI.translation()) : Eigen::Vector3d::Zero();
    double radius = 0;  // About the centre of mass.
    const auto is_seen = [&](const std::vector<Geometry>& elements, bool collides) {
      bool all = !elements.empty();
      for (const Geometry& geometry : elements) {
        const Survey shape = survey(geometry);
        if (collides ? !geometry.from_visual : !is_also_collision(link, geometry))
          inspect_shape(link, geometry, shape, collides, longest);
        if (shape.bounds.isEmpty()) {
          all = false;
          continue;
        }
        const Eigen::Vector3d middle = geometry.X_LG * Eigen::Vector3d(shape.bounds.center());
        radius = std::max(radius, (middle - p_LC).norm() + shape.bounds.sizes().norm() / 2);
      }
      return all;
    };
    const bool collisions_seen = is_seen(link.collisions, true);
    const bool visuals_seen = is_seen(link.visuals, false);
    const bool has_own = std::ranges::count(link.collisions, false, &Geometry::from_visual) > 0;
    if (!has_own && (!link.visuals.empty() || !link.geometry_fault.empty())) {
      const bool blocks = !link.waived && (!collisions_seen || !link.geometry_fault.empty());
      const char* effect = blocks ? "cannot be planned for until all its visuals can be read, or it is waived"
                                  : "is checked by its visuals";
      findings_.push_back({FindingKind::kVisualWithoutCollision, link.source,
                           "link " + quote(link.name) + " has a visual but no collision, so it " +
                               (link.waived ? "is not checked, as it is waived" : effect),
                           blocks});
    }
    const bool seen = (collisions_seen || visuals_seen) && radius > 0;
    inspect_inertia(link, seen ? std::optional(std::max(radius, spacing.to_children)) : std::nullopt, longest);
  }

 private:
  /// How far a link's origin is from its parent's, and at most from those of its children.
  struct Spacing {
    double to_parent = 0;
    double to_children = 0;
  };

  static bool is_also_collision(const Link& link, const Geometry& visual) {
    return visual.file && std::ranges::any_of(link.collisions, [&file = *visual.file](const Geometry& other) {
             return !other.from_visual && other.file && other.file->uri == file.uri && other.file->scale == file.scale;
           });
  }

  void add(FindingKind kind, const Link& link, std::string message) {
    const bool blocks = kind == FindingKind::kMissingCollisionMesh || kind == FindingKind::kUnreadableCollisionMesh;
    findings_.push_back({kind, link.source, std::move(message), blocks});
  }

  Survey survey(const Geometry& geometry) {
    if (geometry.shape) return std::visit([](const auto& shape) { return survey_of(shape); }, *geometry.shape);
    if (!geometry.file || geometry.file->path.empty()) return {};
    const MeshFile& file = *geometry.file;
    const auto [place, added] =
        meshes_.try_emplace({file.path.string(), {file.scale.x(), file.scale.y(), file.scale.z()}});
    if (!added) return place->second;
    try {
      std::vector<std::string> warnings;
      place->second = survey_of(load_mesh(file.path, file.scale, &warnings));
      place->second.warnings = std::move(warnings);
    } catch (const InputError& error) {
      place->second.error = error.what();
    }
    return place->second;
  }

  void inspect_shape(const Link& link, const Geometry& geometry, const Survey& shape, bool collides, double spacing) {
    const Eigen::Vector3d size = shape.bounds.sizes();
    if (!shape.is_mesh && !shape.bounds.isEmpty()) {
      if (!collides || size.minCoeff() > 0) return;
      return add(FindingKind::kZeroSizeCollision, link,
                 "a collision shape of link " + quote(link.name) + " measures " + number(size.x()) + " x " +
                     number(size.y()) + " x " + number(size.z()) + " m, so it has no volume");
    }
    const std::string subject = std::string(collides ? "the collision mesh " : "the visual mesh ") +
                                (geometry.file ? quote(geometry.file->uri) + " " : "") + "of link " + quote(link.name);
    if (!shape.error.empty()) {
      return add(collides ? FindingKind::kUnreadableCollisionMesh : FindingKind::kUnreadableVisualMesh, link,
                 subject + " cannot be read: " + shape.error);
    }
    if (shape.bounds.isEmpty()) {
      return add(collides ? FindingKind::kMissingCollisionMesh : FindingKind::kMissingVisualMesh, link,
                 subject + " was not found");
    }
    const double length = size.maxCoeff();
    const double scale = geometry.file ? geometry.file->scale.cwiseAbs().maxCoeff() : 1;
    if (length > kHugeMesh && length > kHugeMeshToSpacing * spacing) {
      add(FindingKind::kMeshUnits, link,
          subject + " is " + metres(length) + " long, so it seems to be in millimetres; if so, scale it by " +
              number(scale / 1000));
      return;  // Its reader's warning says the same.
    } else if (length < kTinyMesh && scale <= kUnitScale) {
      add(FindingKind::kMeshUnits, link,
          subject + " is only " + millimetres(length) + " long at its scale of " + number(scale) +
              "; if its file is in metres, remove the scale");
    }
    if (!collides) return;
    if (shape.free_edges > 0) {
      add(FindingKind::kOpenCollisionMesh, link,
          subject + " is open along " + std::to_string(shape.free_edges) +
              (shape.free_edges == 1 ? " edge" : " edges") +
              ", so it has no inside unless they are only cracks or small holes");
    }
    for (const std::string& warning : shape.warnings) add(FindingKind::kWarning, link, warning);
  }

  /// @param radius  How far the link reaches from its centre of mass, if its geometry is known.
  void inspect_inertia(const Link& link, std::optional<double> radius, double spacing) {
    if (!link.inertial) return;
    const double mass = link.inertial->mass;
    const Eigen::Vector3d moments =
        Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(link.inertial->inertia, Eigen::EigenvaluesOnly).eigenvalues();
    std::string fault = fault_of_moments(mass, moments);
    const double gyration = mass > 0 ? std::sqrt(moments[2] / mass) : 0;
    const double most =
        radius ? kGyrationToRadius * *radius : std::max(kGyrationOfUnseenLink, kGyrationToRadius * spacing);
    if (fault.empty() && gyration > most) {
      fault = "an inertia far too large for it: a moment of " + number(moments[2], 4) + " kg m^2 puts its " +
              number(mass, 4) + " kg about " + metres(gyration) + " from its centre";
      if (radius) fault += ", but it reaches only " + metres(*radius);
    }
    if (!fault.empty()) add(FindingKind::kImpossibleInertia, link, "link " + quote(link.name) + " has " + fault);
  }

  std::vector<Finding>& findings_;
  std::map<std::string, Spacing> spacings_;
  std::map<std::pair<std::string, std::array<double, 3>>, Survey> meshes_;
};
}  // namespace

void inspect_links(const RobotDescription& robot, std::vector<Finding>& findings) {
  LinkInspector inspector(robot, findings);
  for (const Link& link : robot.links) inspector.inspect(link);
}
}  // namespace clearway::detail
