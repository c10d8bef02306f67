#pragma once
#include "clearway/parsing/internal/convert_mujoco.hpp"
#include "parsing/src/xml.hpp"

namespace clearway::detail::mjcf {
/// Has MuJoCo compile an MJCF file, whose root element is `root`. The state is the model's initial one.
/// @throws InputError with MuJoCo's message, or with what to install if this build has no MuJoCo.
[[nodiscard]] MujocoArrays compile_file(const XmlElement& root, const std::filesystem::path& file,
                                        std::vector<std::string>& warnings);
}  // namespace clearway::detail::mjcf
