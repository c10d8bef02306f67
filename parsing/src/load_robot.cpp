#include "clearway/parsing/load_robot.hpp"

#include <algorithm>
#include <array>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/stated_limits.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "clearway/parsing/load_mesh.hpp"
#include "parsing/src/drive_plugin.hpp"
#include "parsing/src/file_locator.hpp"
#include "parsing/src/free_joint.hpp"
#include "parsing/src/mesh/link_units.hpp"
#include "parsing/src/mjcf/mjcf.hpp"
#include "parsing/src/sdf/sdf_robot.hpp"
#include "parsing/src/srdf/srdf.hpp"
#include "parsing/src/urdf/joint_limits_file.hpp"
#include "parsing/src/urdf/urdf.hpp"
#include "parsing/src/urdf/urdf_limits.hpp"
#include "parsing/src/xacro/xacro.hpp"

namespace clearway {
namespace {
using detail::FileLocator;
using detail::quote;
using detail::XmlElement;

XmlElement read_expanded(const std::filesystem::path& file, const LoadOptions& options,
                         std::vector<std::string>& warnings, std::set<std::string>& known_args) {
  XmlElement root = detail::read_xml(file);
  if (!detail::is_xacro(root, file)) return root;
  return detail::expand_xacro(root, file, options, warnings, &known_args);
}

void require_robot(const XmlElement& root, const std::string& expected) {
  if (root.tag != "robot") detail::refuse(root, "the root element is <" + root.tag + ">, but that of " + expected);
}

void apply_bounds(const LoadOptions& options, RobotDescription& description) {
  std::vector<std::string> movable;
  for (const Joint& joint : description.joints) {
    if (joint.type != JointType::kFixed) movable.push_back(joint.name);
  }
  for (const auto& [name, range] : options.bounds) {
    const auto joint = std::ranges::find(description.joints, name, &Joint::name);
    if (joint == description.joints.end() || joint->type == JointType::kFixed) {
      throw InputError("bounds", "there is no movable joint " + quote(name) + detail::did_you_mean(name, movable));
    }
    if (!(range.first <= range.second) || !std::isfinite(range.first) || !std::isfinite(range.second)) {
      throw InputError("bounds", "those of joint " + quote(name) + " must be finite, with the lower first");
    }
    detail::replace_range(*joint, range.first, range.second, description.warnings);
  }
}

void apply_waivers(const LoadOptions& options, RobotDescription& description) {
  for (const std::string& name : options.waived_links) {
    const auto link = std::ranges::find(description.links, name, &Link::name);
    if (link == description.links.end()) {
      std::vector<std::string> names;
      std::ranges::transform(description.links, std::back_inserter(names), &Link::name);
      throw InputError("there is no link " + quote(name) + " to waive" + detail::did_you_mean(name, names));
    }
    if (!link->waived && link->collisions.empty() && !link->visuals.empty()) {
      description.warnings.push_back(link->source + ": link " + quote(name) +
                                     " has only visuals and is waived, so it is not checked");
    }
    link->waived = true;
  }
}

void warn_of_locked_bases(const Robot& tree, std::vector<std::string>& warnings) {
  for (const Joint& joint : tree.joints()) {
    if (!joint.name.ends_with("/x")) continue;
    const std::string name = joint.name.substr(0, joint.name.size() - 2);
    const std::vector<std::size_t> parts = detail::find_free_joint(tree, name);
    const auto slides = [&tree](std::size_t part) {
      return tree.joints()[part].type == JointType::kPrismatic && tree.joints()[part].lower < tree.joints()[part].upper;
    };
    if (parts.empty() || std::ranges::any_of(parts, slides)) continue;
    warnings.push_back(joint.source + ": joint " + quote(name) +
                       " cannot travel until it has bounds, such as \"bounds\": {\"" + joint.name +
                       "\": [-2, 2]} in the scene's 'robot'");
  }
}

RobotDescription read_model(const XmlElement& root, const std::filesystem::path& model, const LoadOptions& options,
                            bool& nonholonomic) {
  if (root.tag == "mujoco") return detail::read_mjcf_robot(root, model);
  if (root.tag == "sdf") return detail::read_sdf_robot(root, model, options, &nonholonomic);
  require_robot(root, "a URDF is <robot>, and that of an SDF file is <sdf> and of MJCF <mujoco>");
  return detail::parse_urdf(root);
}

/// Everything but the meshes.
RobotDescription describe(const std::filesystem::path& model, const LoadOptions& options) {
  std::vector<std::string> warnings;
  std::set<std::string> known_args;
  const XmlElement root = read_expanded(model, options, warnings, known_args);
  bool nonholonomic = false;
  RobotDescription description = read_model(root, model, options, nonholonomic);
  std::optional<XmlElement> srdf;
  if (!options.srdf.empty()) {
    srdf = read_expanded(options.srdf, options, warnings, known_args);
    require_robot(*srdf, "an SRDF is <robot>");
    detail::add_virtual_joints(*srdf, options.bounds, description);
  }
  detail::warn_of_unused_args(options, known_args, warnings);
  description.warnings.insert(description.warnings.begin(), warnings.begin(), warnings.end());
  const XmlElement* sdf_model = root.tag == "sdf" ? detail::find_child(root, "model") : nullptr;
  detail::read_ros2_control_limits(sdf_model != nullptr ? *sdf_model : root, description);
  if (!options.joint_limits.empty()) detail::apply_joint_limits(options.joint_limits, description);
  apply_bounds(options, description);
  apply_waivers(options, description);
  // The tree is checked before any mesh is read, and an SRDF can only be understood against a checked tree.
  const Robot tree(std::move(description));
  description = srdf ? detail::with_srdf(tree, *srdf) : tree.description();
  if (const auto& filtered = tree.description().disabled_pairs; srdf && filtered && description.disabled_pairs) {
    description.disabled_pairs->insert(description.disabled_pairs->end(), filtered->begin(), filtered->end());
  }
  if (nonholonomic || detail::has_nonholonomic_drive(root)) detail::mark_base_nonholonomic(description);
  warn_of_locked_bases(tree, description.warnings);
  return description;
}

/// Finds and reads a robot's meshes, each once.
class MeshLibrary {
 public:
  MeshLibrary(const std::filesystem::path& model, const LoadOptions& options, const RobotDescription& robot)
      : locator_(model, options), units_(robot) {}

  void locate(Geometry& geometry) {
    if (geometry.file) geometry.file->path = find(geometry.file->uri).path;
  }

  void read(const Link& link, Geometry& geometry, std::vector<std::string>& warnings) {
    if (!geometry.file) return;
    const MeshFile& file = *geometry.file;
    const FileLocator::Result& found = find(file.uri);
    const auto subject = [&] {
      return (geometry.from_visual ? "the visual mesh " : "the collision mesh ") + quote(file.uri) + " of link " +
             quote(link.name);
    };
    if (found.path.empty()) {
      throw InputError(link.source, subject() + " was not found: " + FileLocator::explain_miss(file.uri, found));
    }
    if (!found.assumption.empty() && std::ranges::find(warnings, found.assumption) == warnings.end()) {
      warnings.push_back(found.assumption);
    }
    std::error_code error;
    const std::filesystem::path real = std::filesystem::canonical(found.path, error);
    const Key key{(error ? found.path : real).string(), {file.scale.x(), file.scale.y(), file.scale.z()}};
    if (!meshes_.contains(key)) {
      try {
        meshes_.emplace(key, load_mesh(found.path, file.scale, &warnings));
      } catch (const InputError& fault) {
        throw InputError(link.source, subject() + " cannot be used: " + fault.what());
      }
    }
    if (const std::string doubt = units_.doubt(link, geometry, meshes_.at(key)); !doubt.empty()) {
      throw InputError(link.source, subject() + " " + doubt);
    }
    geometry.shape = meshes_.at(key);
  }

 private:
  using Key = std::pair<std::string, std::array<double, 3>>;

  const FileLocator::Result& find(const std::string& uri) {
    const auto [place, added] = found_.try_emplace(uri);
    if (added) {
      place->second = locator_.find(uri);
      detail::report_input(place->second.path);
    }
    return place->second;
  }

  FileLocator locator_;
  detail::LinkUnits units_;
  std::map<std::string, FileLocator::Result> found_;
  std::map<Key, Mesh> meshes_;
};
}  // namespace

Robot load_robot(const std::filesystem::path& model, const LoadOptions& options) {
  RobotDescription description = describe(model, options);
  description.X_WR = options.X_WR;
  MeshLibrary meshes(model, options, description);
  for (Link& link : description.links) {
    for (Geometry& visual : link.visuals) meshes.locate(visual);
    for (Geometry& collision : link.collisions) {
      meshes.locate(collision);
      try {
        if (options.read_meshes) meshes.read(link, collision, description.warnings);
      } catch (const InputError& fault) {
        // Many robots ship without their visual meshes, so this stops only what needs the link's shape.
        if (collision.from_visual) {
          link.geometry_fault = fault.what();
          break;
        }
        if (!link.waived) {
          throw InputError(std::string(fault.what()) +
                           ". To go on without checking it, add the link to 'waived_links'");
        }
        description.warnings.push_back(std::string(fault.what()) + ". The link is waived, so this mesh is not checked");
      }
    }
    if (options.read_meshes && link.waived)
      std::erase_if(link.collisions, [](const Geometry& collision) { return !collision.shape; });
  }
  return Robot(std::move(description));
}
}  // namespace clearway
