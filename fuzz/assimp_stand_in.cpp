// Our own checks of COLLADA and glTF are fuzzed, but not assimp, which has its own fuzzers.
#include "parsing/src/mesh/assimp_scene.hpp"

namespace clearway::detail {
void read_with_assimp(const std::string& /*bytes*/, SceneFormat /*format*/, TriangleSoup& /*soup*/) {}
}  // namespace clearway::detail
