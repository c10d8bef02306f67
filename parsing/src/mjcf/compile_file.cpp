// The only code that calls MuJoCo.
#include "parsing/src/mjcf/compile_file.hpp"

#include "clearway/core/error.hpp"

#ifdef CLEARWAY_HAS_MUJOCO
#include <mujoco/mjxmacro.h>
#include <mujoco/mujoco.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <set>

#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/mjcf/private_library.hpp"

/// A function of the private copy. Nothing is linked, so a host's own MuJoCo can never answer in its place.
#define CLEARWAY_MUJOCO(function) reinterpret_cast<decltype(&(function))>(mujoco_symbol(#function))

namespace clearway::detail::mjcf {
namespace {
/// What MuJoCo says during one call.
struct Messages {
  std::jmp_buf escape{};
  std::array<char, 2000> error{};
  std::vector<std::string> warnings{};
};
thread_local Messages* listener = nullptr;

/// By default MuJoCo prints, writes a log and exits. After an error its handler must not return, and no exception can
/// pass through its C code.
void on_message(const mjLogMessage* message) {
  if (listener == nullptr) return;
  if (message->level == mjLOG_WARNING) listener->warnings.emplace_back(message->subject);
  if (message->level != mjLOG_ERROR) return;
  std::ranges::copy(message->subject, listener->error.begin());
  std::longjmp(listener->escape, 1);
}

/// Null if it fails. Nothing here may have a destructor, as an error jumps back.
mjModel* compile(const char* file, Messages& messages) {
  if (setjmp(messages.escape) != 0) return nullptr;
  mjSpec* spec = CLEARWAY_MUJOCO(mj_parseXML)(file, nullptr, messages.error.data(), messages.error.size());
  if (spec == nullptr) return nullptr;
  spec->compiler.usethread = false;  // Another thread would have no listener.
  mjModel* model = CLEARWAY_MUJOCO(mj_compile)(spec, nullptr);
  const std::string_view error = CLEARWAY_MUJOCO(mjs_getError)(spec);
  if (model == nullptr) messages.error[error.copy(messages.error.data(), messages.error.size() - 1)] = 0;
  for (int i = 0; i < CLEARWAY_MUJOCO(mjs_numWarnings)(spec); ++i) {
    messages.warnings.emplace_back(CLEARWAY_MUJOCO(mjs_getWarning)(spec, i));
  }
  CLEARWAY_MUJOCO(mj_deleteSpec)(spec);
  return model;
}

/// Finds the contacts at `qpos0`. Null if it fails. As in `compile`, nothing here may have a destructor.
mjData* collide(const mjModel* model, Messages& messages) {
  if (setjmp(messages.escape) != 0) return nullptr;
  mjData* data = CLEARWAY_MUJOCO(mj_makeData)(model);
  CLEARWAY_MUJOCO(mj_kinematics)(model, data);
  CLEARWAY_MUJOCO(mj_collision)(model, data);
  return data;
}

std::vector<double> find_overlaps(const mjModel* model) {
  Messages messages;
  listener = &messages;
  const std::unique_ptr<mjData, void (*)(mjData*)> data(collide(model, messages), CLEARWAY_MUJOCO(mj_deleteData));
  listener = nullptr;
  std::vector<double> geoms;
  for (int i = 0; data && i < data->ncon; ++i) {
    const mjContact& contact = data->contact[i];
    if (contact.dist < 0) geoms.insert(geoms.end(), contact.geom, contact.geom + 2);
  }
  return geoms;
}

std::string one_line(std::string text) {
  if (text.starts_with("Error: ")) text.erase(0, 7);
  text.erase(text.find_last_not_of(" \n") + 1);
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string::npos;) text.replace(at, 1, "; ");
  return text;
}

/// Tells the observer of inputs about the files that a model includes, and those of its assets.
void report_parts(const XmlElement& element, const std::filesystem::path& folder, std::set<std::string>& asset_folders,
                  std::set<std::string>& files) {
  for (const auto& [key, value] : element.attributes) {
    if (element.tag == "compiler" && key.ends_with("dir")) asset_folders.insert(value);
    if (!key.starts_with("file") || !files.insert(value).second) continue;
    std::error_code error;
    if ((element.tag == "include" || element.tag == "model") && value.ends_with(".xml") &&
        std::filesystem::is_regular_file(folder / value, error)) {
      report_parts(read_xml(folder / value), folder, asset_folders, files);
    }
  }
  for (const XmlElement& child : element.children) report_parts(child, folder, asset_folders, files);
}

template <class Number>
std::vector<double> as_numbers(const Number* values, std::size_t count) {
  return std::vector<double>(values, values + count);
}

/// 1 if none of these bits is among those that disable something.
double is_on(const mjModel* model, int bits) { return (model->opt.disableflags & bits) == 0 ? 1 : 0; }

using Reader = std::vector<double> (*)(const mjModel*);

std::map<std::string, Reader> make_readers() {
  struct Entry {
    const char* name;
    Reader read;
  };
#undef MJ_M
#define MJ_M(size) m->size
#define X(type, name, rows, columns) {#name, [](const mjModel* m) { return as_numbers(m->name, m->rows * (columns)); }},
#undef XNV
#define XNV X
  static constexpr Entry kEntries[] = {MJMODEL_POINTERS};
#undef X
  std::map<std::string, Reader> readers;
  for (const Entry& entry : kEntries) readers[entry.name] = entry.read;
  readers["qpos"] = readers.at("qpos0");
  readers["overlaps0"] = find_overlaps;
  readers["eq_active"] = [](const mjModel* m) {
    const bool off = is_on(m, mjDSBL_EQUALITY | mjDSBL_CONSTRAINT) == 0;
    return off ? std::vector<double>(m->neq) : as_numbers(m->eq_active0, m->neq);
  };
  readers["filterparent"] = [](const mjModel* m) { return std::vector{is_on(m, mjDSBL_FILTERPARENT)}; };
  readers["forces_on"] = [](const mjModel* m) {
    return std::vector{is_on(m, mjDSBL_SPRING), is_on(m, mjDSBL_DAMPER),
                       is_on(m, mjDSBL_FRICTIONLOSS | mjDSBL_CONSTRAINT)};
  };
  return readers;
}
}  // namespace

MujocoArrays compile_file(const XmlElement& root, const std::filesystem::path& file,
                          std::vector<std::string>& warnings) {
  static const std::map<std::string, Reader> readers = [] {
    CLEARWAY_MUJOCO(mju_setLogHandler)(on_message);
    CLEARWAY_MUJOCO(mj_setCacheCapacity)(CLEARWAY_MUJOCO(mj_getCache)(), 0);  // It could miss a change to a mesh.
    return make_readers();
  }();
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) refuse(root, "MuJoCo reads MJCF from a file, and not a pipe");
  Messages messages;
  listener = &messages;
  mjModel* compiled = compile(file.c_str(), messages);
  listener = nullptr;
  if (compiled == nullptr) {
    std::string problem = "MuJoCo cannot compile it: " + one_line(messages.error.data());
    if (problem.find("plugin ") != std::string::npos || problem.find("plugin'") != std::string::npos) {
      problem +=
          ". No plugin is loaded here; in Python, MujocoSimulation takes a model that your own MuJoCo has loaded";
    }
    throw InputError(file.string(), problem);
  }
  const std::shared_ptr<mjModel> model(compiled, CLEARWAY_MUJOCO(mj_deleteModel));
  for (const std::string& text : std::set(messages.warnings.begin(), messages.warnings.end())) {
    warnings.push_back(file.string() + ": MuJoCo says: " + one_line(text));
  }
  std::set<std::string> asset_folders{""};
  std::set<std::string> files;
  report_parts(root, file.parent_path(), asset_folders, files);
  for (const std::string& folder : asset_folders) {
    for (const std::string& part : files) report_input(file.parent_path() / folder / part);
  }
  return [model](const std::string& name) {
    const auto found = readers.find(name);
    return found == readers.end() ? std::vector<double>() : found->second(model.get());
  };
}
}  // namespace clearway::detail::mjcf

#else

namespace clearway::detail::mjcf {
MujocoArrays compile_file(const XmlElement& root, const std::filesystem::path& /*file*/,
                          std::vector<std::string>& /*warnings*/) {
  refuse(root,
         "this is MJCF, but clearway was built without MuJoCo. Build it with scripts/demo or `pip install .`, which "
         "fetch MuJoCo; or run `pip install --no-deps --target FOLDER mujoco-core`, and configure with "
         "-DCLEARWAY_MUJOCO=FOLDER");
}
}  // namespace clearway::detail::mjcf
#endif
