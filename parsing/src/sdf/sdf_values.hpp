#pragma once
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clearway/core/pose.hpp"
#include "parsing/src/warning_list.hpp"
#include "parsing/src/xml.hpp"

// The values that SDF elements hold. Whatever throws here throws InputError with the file and line.
namespace clearway::detail {
using Tags = std::initializer_list<std::string_view>;

/// `text` without the white space around it.
[[nodiscard]] std::string trimmed(std::string_view text);
/// The trimmed attribute, which is empty if it is missing.
[[nodiscard]] std::string attribute_text(const XmlElement& element, std::string_view name);
/// The trimmed text of a child. Throws if it is missing or empty.
[[nodiscard]] std::string child_text(const XmlElement& element, std::string_view tag);

/// Throws unless the element holds `count` finite numbers.
[[nodiscard]] std::vector<double> numbers_in(const XmlElement& element, std::size_t count);
[[nodiscard]] double number_in(const XmlElement& element);
[[nodiscard]] Eigen::Vector3d vector_in(const XmlElement& element);
/// The number in a child of `element`, or `otherwise` if either is missing.
[[nodiscard]] double number_or(const XmlElement* element, std::string_view tag, double otherwise);
/// As `number_or`, but "inf" and "-inf" are numbers too.
[[nodiscard]] double limit_or(const XmlElement* element, std::string_view tag, double otherwise);
/// Reads `text`, which belongs to `element`, as true or false. Nothing at all is false.
[[nodiscard]] bool truth_of(const XmlElement& element, std::string_view text);

/// A <pose> as written: that of its owner (O) in the frame (R) that it names.
struct SdfPose {
  Pose X_RO = Pose::Identity();
  std::string relative_to{};  ///< Empty for the owner's default.
};
/// @param minor_version  That of the file: 9 for SDF 1.9.
[[nodiscard]] SdfPose pose_of(const XmlElement& owner, int minor_version);

/// Warns of each child that is not `known`. Throws if one is xacro, or if to ignore it would lose or move geometry or
/// drop a limit, as with a misspelt <collision> or URDF's <origin>.
void expect_children(const XmlElement& element, Tags known, WarningList& warnings);
}  // namespace clearway::detail
