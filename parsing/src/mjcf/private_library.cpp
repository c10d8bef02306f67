// MuJoCo's shared library is held as data, so a program that links clearway needs no file beside it.
#include "parsing/src/mjcf/private_library.hpp"

#ifdef CLEARWAY_MUJOCO_LIBRARY
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string>
#include <string_view>

#include "clearway/core/error.hpp"

asm(".pushsection .rodata\n"
    ".hidden clearway_mujoco_begin, clearway_mujoco_end\n"
    ".globl clearway_mujoco_begin, clearway_mujoco_end\n"
    "clearway_mujoco_begin: .incbin \"" CLEARWAY_MUJOCO_LIBRARY
    "\"\n"
    "clearway_mujoco_end:\n"
    ".popsection");
extern "C" const char clearway_mujoco_begin[], clearway_mujoco_end[];

namespace clearway::detail::mjcf {
namespace {
template <class Record>
Record record_at(const std::string& image, std::size_t offset) {
  Record record{};
  image.copy(reinterpret_cast<char*>(&record), sizeof(record), offset);
  return record;
}

/// The library with DT_SYMBOLIC in place of its DT_SONAME. With no name, the loader never hands it to another user of
/// MuJoCo; and with that tag, it binds its own globals before any that the process already has.
std::string private_image() {
  std::string image(clearway_mujoco_begin, reinterpret_cast<std::uintptr_t>(clearway_mujoco_end) -
                                               reinterpret_cast<std::uintptr_t>(clearway_mujoco_begin));
  const auto header = record_at<Elf64_Ehdr>(image, 0);
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    const auto segment = record_at<Elf64_Phdr>(image, header.e_phoff + i * header.e_phentsize);
    if (segment.p_type != PT_DYNAMIC) continue;
    for (std::size_t at = segment.p_offset; at < segment.p_offset + segment.p_filesz; at += sizeof(Elf64_Dyn)) {
      const Elf64_Dyn symbolic{DT_SYMBOLIC, {0}};
      if (record_at<Elf64_Dyn>(image, at).d_tag == DT_SONAME) std::memcpy(&image[at], &symbolic, sizeof(symbolic));
    }
  }
  return image;
}

/// Writes the image to an open file, and loads it. If that fails it closes the file, and says why in `fault`.
void* load_through(int file, const std::string& path, std::string_view image, std::string& fault) {
  while (file >= 0 && !image.empty()) {
    const ssize_t written = write(file, image.data(), image.size());
    if (written < 0 && errno != EINTR) break;
    if (written > 0) image.remove_prefix(written);
  }
  void* library = image.empty() ? dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
  if (library != nullptr) return library;  // The file stays open, so that no other library gets its path.
  fault = image.empty() ? dlerror() : std::generic_category().message(errno);
  if (file >= 0) close(file);
  return nullptr;
}

void* load() {
  const std::string image = private_image();
  std::string fault;
  const int memory = memfd_create("clearway-mujoco", MFD_CLOEXEC);
  if (void* library = load_through(memory, "/proc/self/fd/" + std::to_string(memory), image, fault)) return library;
  // There may be no /proc.
  std::error_code error;
  std::string path = std::filesystem::temp_directory_path(error) / "clearway-mujoco-XXXXXX";
  const int file = mkostemp(path.data(), O_CLOEXEC);
  void* library = load_through(file, path, image, fault);
  if (file >= 0) unlink(path.c_str());
  if (library == nullptr) throw InputError("MuJoCo's library, which reads MJCF, cannot be loaded: " + fault);
  return library;
}
}  // namespace

void* mujoco_symbol(const char* name) {
  static void* const library = load();
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) throw InputError(std::string("MuJoCo's library has no function ") + name);
  return symbol;
}
}  // namespace clearway::detail::mjcf
#endif
