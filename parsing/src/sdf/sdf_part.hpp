#pragma once
#include <filesystem>
#include <string>
#include <vector>

#include "parsing/src/sdf/sdf_values.hpp"

namespace clearway::detail {
/// A file that has been read.
struct SdfFile {
  std::filesystem::path path;
  int minor_version = 0;  ///< 9 for SDF 1.9.
};

/// A model, link, joint or frame, with its includes read. The frames that it names are in its own model's scope.
struct SdfPart {
  enum class Kind { kModel, kLink, kJoint, kFrame };

  Kind kind = Kind::kModel;
  const XmlElement* element = nullptr;
  const SdfFile* file = nullptr;
  std::string name{};
  std::string frame{};  ///< The name of its frame: `name`, unless a link has that too, as old versions allow.
  SdfPose pose{};
  std::string model_frame = "__model__";  ///< What "__model__" stands for in it. Only a merge changes that.

  std::string attached_to{};      ///< Of a frame. Of a model: its canonical link, which is empty if it has no link.
  std::string parent{};           ///< Of a joint.
  std::string child{};            ///< Of a joint.
  std::string placement_frame{};  ///< Of a model.
  std::vector<SdfPart> parts{};   ///< Of a model.
  /// The <model> itself, where `element` may be its <include>. The frame that a merge leaves has it too.
  const XmlElement* model = nullptr;
};
}  // namespace clearway::detail
