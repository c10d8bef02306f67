#pragma once

namespace clearway::detail::mjcf {
/// The address of a function in clearway's own copy of MuJoCo, which is loaded when it is first needed.
/// That copy shares no symbol, handler, callback or plugin with any other in the process, even of the same version.
/// @throws InputError if it cannot be loaded.
[[nodiscard]] void* mujoco_symbol(const char* name);
}  // namespace clearway::detail::mjcf
