#include "parsing/src/xacro/sources.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "parsing/src/xacro/strings.hpp"

namespace clearway::detail::xacro {
namespace {
namespace fs = std::filesystem;

/// Steps that one question to the file system counts for.
constexpr std::size_t kLookUpSteps = 200;

bool has_wildcards(const std::string& name) { return name.find_first_of("*?[") != std::string::npos; }

/// glob(3) is of no use here: it sorts by the locale, and nothing bounds the folders that it reads.
std::vector<std::string> expand_wildcards(Budget& budget, const fs::path& start, const fs::path& pattern) {
  std::vector<std::string> found{start.string()};
  for (const fs::path& part : pattern) {
    std::vector<std::string> next;
    for (const fs::path folder : found) {
      budget.spend(kLookUpSteps + folder.native().size());
      std::error_code error;
      if (!has_wildcards(part.string())) {
        if (fs::exists(folder / part, error)) next.push_back((folder / part).string());
        continue;
      }
      for (fs::directory_iterator entry(folder / ".", error); entry != fs::directory_iterator();
           entry.increment(error)) {
        budget.spend(kLookUpSteps + folder.native().size() + part.native().size());
        const fs::path name = entry->path().filename();
        if (fnmatch(part.c_str(), name.c_str(), FNM_PERIOD | FNM_NOESCAPE) == 0)
          next.push_back((folder / name).string());
      }
    }
    found = std::move(next);
  }
  std::ranges::sort(found);
  return found;
}
}  // namespace

void normalize(XmlElement& root, Budget& budget) {
  for (std::vector<XmlElement*> pending{&root}; !pending.empty();) {
    XmlElement& element = *pending.back();
    pending.pop_back();
    budget.keep(sizeof(XmlElement) + element.attributes.size() * 2 * sizeof(std::string));
    for (auto& attribute : element.attributes) std::ranges::replace_if(attribute.second, is_blank, ' ');
    for (XmlElement& child : element.children) pending.push_back(&child);
  }
}

std::vector<std::string> Sources::match(const std::string& name, bool optional) {
  const std::string path = context_.resolve_path(name);
  context_.heap.spend(kLookUpSteps + path.size());
  std::error_code ignored;
  // A file that is there is taken as it is named, since the folder of a package may have brackets in its name.
  if (fs::exists(path, ignored) || (!has_wildcards(name) && !optional)) return {path};
  if (!has_wildcards(name)) return {};
  std::vector<std::string> found = expand_wildcards(context_.heap, context_.resolve_path(""), name);
  if (found.empty() && !optional) context_.warn("no file matches " + path);
  return found;
}

const std::pair<const std::string, XmlElement>& Sources::read(const std::string& path) {
  if (const auto known = files_.find(path); known != files_.end()) return *known;
  context_.admit_file(path, 4);
  XmlElement root = read_xml(path);
  normalize(root, context_.heap);
  return *files_.emplace(path, std::move(root)).first;
}
}  // namespace clearway::detail::xacro
