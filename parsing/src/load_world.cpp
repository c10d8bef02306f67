#include "clearway/parsing/load_world.hpp"

#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/mjcf/mjcf.hpp"
#include "parsing/src/moveit/moveit_scene.hpp"
#include "parsing/src/sdf/sdf_world.hpp"
#include "parsing/src/words.hpp"

namespace clearway {
std::vector<WorldShape> load_world(const std::filesystem::path& file, const LoadOptions& options,
                                   std::vector<std::string>* warnings) {
  std::vector<std::string> unwanted;
  std::vector<std::string>& list = warnings != nullptr ? *warnings : unwanted;
  const std::string text = detail::read_text_file(file);
  std::string_view rest = text;
  const std::string extension = detail::lower_case(file.extension().string());
  const bool named_sdf = extension == ".sdf" || extension == ".world";
  if (extension == ".scene" || (!named_sdf && !detail::take_word(rest).starts_with('<'))) {
    return detail::parse_moveit_scene(text, file.string(), list);
  }
  const detail::XmlElement root = detail::parse_xml(text, file.string());
  if (root.tag == "mujoco") return detail::read_mjcf_world(root, file, list);
  return detail::read_sdf_world(root, file, options, list);
}
}  // namespace clearway
