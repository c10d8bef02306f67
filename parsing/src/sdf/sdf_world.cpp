#include "parsing/src/sdf/sdf_world.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "clearway/parsing/internal/units.hpp"
#include "clearway/parsing/load_mesh.hpp"
#include "parsing/src/sdf/sdf_geometry.hpp"
#include "parsing/src/sdf/sdf_reader.hpp"
#include "parsing/src/sdf/sdf_state.hpp"

namespace clearway::detail {
namespace {
using Kind = SdfPart::Kind;

/// Places the models of a world, in their order. Only those that name each other are placed together, so the rest
/// may share a name, and each has the limit on frames to itself.
std::vector<PlacedModel> place_world(const std::vector<SdfPart>& parts) {
  std::set<std::string> named;
  const auto names_another = [](const SdfPart& part) {
    return part.kind == Kind::kFrame || (!part.pose.relative_to.empty() && part.pose.relative_to != "world");
  };
  for (const SdfPart& part : parts) {
    if (!names_another(part)) continue;
    for (const std::string& name : {part.pose.relative_to, part.kind == Kind::kFrame ? part.attached_to : ""}) {
      named.insert(name.substr(0, name.find("::")));
    }
  }
  std::vector<const SdfPart*> together;
  std::vector<PlacedModel> models;
  for (const SdfPart& part : parts) {
    if (names_another(part) || named.contains(part.name)) {
      together.push_back(&part);
    } else {
      models.push_back(std::move(place_models({&part}).front()));
    }
  }
  for (PlacedModel& model : place_models(together)) models.push_back(std::move(model));
  std::ranges::sort(models, {}, &PlacedModel::model);
  return models;
}

class WorldBuilder {
 public:
  WorldBuilder(const XmlElement& root, const std::filesystem::path& file, const LoadOptions& options,
               std::vector<std::string>& warnings)
      : reader_(root, file, options, warnings_), all_warnings_(warnings) {}

  std::vector<WorldShape> build(const XmlElement& root) {
    const XmlElement* world = find_child(root, "world");
    std::vector<SdfPart> parts = reader_.read_parts(root);
    expect_children(root, {"world", "model", "light", "include"}, warnings_);
    if (world != nullptr) {
      if (!parts.empty()) refuse(*parts.front().element, "this model is outside the file's <world>; move it in");
      parts = reader_.read_parts(*world);
      expect_children(
          *world,
          {"model", "include", "frame", "joint", "state", "light", "physics", "plugin", "gravity", "magnetic_field",
           "atmosphere", "scene", "gui", "audio", "wind", "road", "spherical_coordinates"},
          warnings_);
      if (const XmlElement* state = find_child(*world, "state")) read_state(*state, parts);
    }
    for (const PlacedModel& model : place_world(parts)) add_model(model);
    if (shapes_.empty()) warnings_.add(root, "the file has no shape, so it adds no obstacle");
    warnings_.append_to(all_warnings_);
    return std::move(shapes_);
  }

 private:
  void read_state(const XmlElement& state, std::vector<SdfPart>& parts) {
    for (const XmlElement& child : state.children) {
      if (child.tag == "model_state" || child.tag == "joint_state") {
        refuse(child, "<" + child.tag + "> is not supported; write the poses into the model");
      }
      if (child.tag == "model" && !states_.try_emplace(attribute_text(child, "name"), &child).second) {
        refuse(child, "<state> has model " + quote(attribute_text(child, "name")) + " twice");
      }
    }
    std::map<std::string, int> counts;
    for (const SdfPart& part : parts) ++counts[part.name];
    if (const XmlElement* insertions = find_child(state, "insertions")) {
      for (SdfPart& part : reader_.read_parts(*insertions)) {
        if (counts.try_emplace(part.name, 1).second) parts.push_back(std::move(part));
      }
    }
    if (const XmlElement* deletions = find_child(state, "deletions")) {
      std::set<std::string> deleted;
      for (const XmlElement& name : deletions->children) {
        if (!counts.contains(trimmed(name.text))) continue;
        deleted.insert(trimmed(name.text));
        warnings_.add(name, "model " + quote(trimmed(name.text)) + " is left out, as the <state> deletes it");
      }
      std::erase_if(parts, [&deleted](const SdfPart& part) { return deleted.contains(part.name); });
    }
    for (const auto& [name, element] : states_) {
      if (counts[name] > 1) refuse(*element, "several models are called " + quote(name) + "; give each its own name");
    }
  }

  Mesh read_mesh(const PlacedModel& model, const PlacedPart& link, const XmlElement& element, const MeshFile& file) {
    const FileLocator::Result& found = reader_.locator().find(SdfLocator::Kind::kMesh, file.uri, link.part->file->path);
    const auto subject = [&] { return "the mesh " + quote(file.uri) + " of model " + quote(model.model->name); };
    if (found.path.empty()) refuse(element, subject() + " was not found: " + SdfLocator::explain_miss(file.uri, found));
    if (!found.assumption.empty()) warnings_.add(element, found.assumption);
    const MeshKey key{found.path.string(), {file.scale.x(), file.scale.y(), file.scale.z()}};
    try {
      if (!meshes_.contains(key)) meshes_.emplace(key, load_mesh(found.path, file.scale, &all_warnings_));
    } catch (const InputError& fault) {
      refuse(element, subject() + " cannot be used: " + fault.what());
    }
    const Mesh& mesh = meshes_.at(key);
    if (!file.scale.isOnes() ||
        find_child(required_child(required_child(element, "geometry"), "mesh"), "scale") != nullptr)
      return mesh;
    if (const std::string doubt = doubt_of_units(bounds_of(mesh)); !doubt.empty()) {
      refuse(element, subject() + " " + doubt +
                          "; give it a <scale> of 0.001 0.001 0.001, or of 1 1 1 if it really is in metres");
    }
    return mesh;
  }

  /// Adds the shapes of each <collision>, or each <visual>, of a link. False if there are none.
  bool add_shapes(const PlacedModel& model, const PlacedPart& link, const LinkState& state, std::string_view tag) {
    const std::string& name = model.model->name;
    const std::size_t before = shapes_.size();
    for (const XmlElement& element : link.part->element->children) {
      if (element.tag != tag) continue;
      for (Geometry& geometry : read_geometry(model, link, element, warnings_)) {
        if (!resize(geometry, state.scale)) {
          refuse(element,
                 "the <state> scales model " + quote(name) +
                     " in a way that this shape cannot follow; write its real size here, and a scale of 1 1 1");
        }
        WorldShape shape{.name = name, .X_FS = state.X_WL * geometry.X_LG};
        if (geometry.shape) shape.shape = *geometry.shape;
        if (geometry.file) shape.shape = read_mesh(model, link, element, *geometry.file);
        for (const char* fault : {fault_of(shape.X_FS), fault_of(shape.shape)}) {
          if (fault != nullptr) refuse(element, "a " + element.tag + " of model " + quote(name) + " " + fault);
        }
        shapes_.push_back(std::move(shape));
      }
    }
    return shapes_.size() > before;
  }

  void add_model(const PlacedModel& model) {
    const auto found = states_.find(model.model->name);
    const auto links = link_states(model, found != states_.end() ? found->second : nullptr);
    for (const PlacedPart& link : model.parts) {
      if (link.part->kind != Kind::kLink) continue;
      check_link_children(*link.part->element, warnings_);
      const LinkState& state = links.at(link.scoped_name());
      if (add_shapes(model, link, state, "collision") || !add_shapes(model, link, state, "visual")) continue;
      warnings_.add(*link.part->element, "model " + quote(model.model->name) +
                                             " has a link with no collision, whose visuals are taken as the obstacle");
    }
  }

  using MeshKey = std::pair<std::string, std::array<double, 3>>;

  WarningList warnings_;
  SdfReader reader_;
  std::vector<std::string>& all_warnings_;
  std::map<std::string, const XmlElement*> states_;
  std::map<MeshKey, Mesh> meshes_;
  std::vector<WorldShape> shapes_;
};
}  // namespace

std::vector<WorldShape> read_sdf_world(const XmlElement& root, const std::filesystem::path& file,
                                       const LoadOptions& options, std::vector<std::string>& warnings) {
  return WorldBuilder(root, file, options, warnings).build(root);
}
}  // namespace clearway::detail
