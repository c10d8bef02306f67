#include "clearway/parsing/load_robot.hpp"

#include <algorithm>
#include <array>

#include "clearway/core/error.hpp"
#include "clearway/parsing/load_mesh.hpp"
#include "core/src/text.hpp"
#include "parsing/src/file_locator.hpp"
#include "parsing/src/srdf.hpp"
#include "parsing/src/urdf.hpp"

namespace clearway {
namespace {
using detail::FileLocator;
using detail::quote;
using detail::XmlElement;

/// A lone macro call is often a leftover in a file that has been expanded. The language's own tags never are.
bool needs_xacro(const XmlElement& element, bool named_xacro) {
  constexpr std::array<std::string_view, 8> kDirectives{"xacro:macro",   "xacro:include",     "xacro:property",
                                                        "xacro:arg",     "xacro:if",          "xacro:unless",
                                                        "xacro:element", "xacro:insert_block"};
  return element.tag.starts_with("xacro:") &&
         (named_xacro || std::ranges::find(kDirectives, element.tag) != kDirectives.end());
}

void refuse_xacro(const XmlElement& root, bool named_xacro) {
  std::vector<const XmlElement*> queue{&root};
  for (std::size_t i = 0; i < queue.size(); ++i) {
    const XmlElement& element = *queue[i];
    if (needs_xacro(element, named_xacro)) {
      detail::refuse(element, "<" + element.tag +
                                  "> is xacro, which is not supported; expand the file with the xacro program first");
    }
    if (element.tag == "gazebo") continue;  // Nothing in it is read.
    for (const XmlElement& child : element.children) queue.push_back(&child);
  }
}

/// The <robot> element of a URDF or an SRDF, which `kind` names.
XmlElement read_robot_element(const std::filesystem::path& file, const std::string& kind) {
  XmlElement root = detail::read_xml(file);
  if (root.tag == "sdf") detail::refuse(root, "this is an SDF file, which is not supported; give " + kind);
  if (root.tag != "robot") {
    detail::refuse(root, "the root element is <" + root.tag + ">, but that of " + kind + " is <robot>");
  }
  refuse_xacro(root, file.extension() == ".xacro");
  return root;
}

/// Finds and reads a robot's meshes, each once.
class MeshLibrary {
 public:
  MeshLibrary(const std::filesystem::path& model, const LoadOptions& options) : locator_(model, options.packages) {}

  void locate(Geometry& geometry) {
    if (geometry.file) geometry.file->path = find(geometry.file->uri).path;
  }

  void read(const Link& link, Geometry& geometry, std::vector<std::string>& warnings) {
    if (!geometry.file) return;
    const MeshFile& file = *geometry.file;
    const FileLocator::Result& found = find(file.uri);
    const auto subject = [&] { return "the collision mesh " + quote(file.uri) + " of link " + quote(link.name); };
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
    geometry.shape = meshes_.at(key);
  }

 private:
  using Key = std::pair<std::string, std::array<double, 3>>;

  const FileLocator::Result& find(const std::string& uri) {
    const auto [place, added] = found_.try_emplace(uri);
    if (added) place->second = locator_.find(uri);
    return place->second;
  }

  FileLocator locator_;
  std::map<std::string, FileLocator::Result> found_;
  std::map<Key, Mesh> meshes_;
};
}  // namespace

Robot load_robot(const std::filesystem::path& model, const LoadOptions& options) {
  // The tree is checked before any mesh is read, and an SRDF can only be understood against a checked tree.
  const Robot tree(detail::parse_urdf(read_robot_element(model, "a URDF")));
  RobotDescription description =
      options.srdf.empty() ? tree.description() : detail::with_srdf(tree, read_robot_element(options.srdf, "an SRDF"));
  description.X_WR = options.X_WR;

  MeshLibrary meshes(model, options);
  for (Link& link : description.links) {
    for (Geometry& visual : link.visuals) meshes.locate(visual);
    for (Geometry& collision : link.collisions) {
      meshes.locate(collision);
      if (options.read_meshes) meshes.read(link, collision, description.warnings);
    }
  }
  return Robot(std::move(description));
}
}  // namespace clearway
