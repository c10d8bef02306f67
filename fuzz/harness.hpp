#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "clearway/core/error.hpp"
#include "clearway/parsing/internal/read_file.hpp"

namespace clearway::fuzz {
/// Whether `text` has "..", or a quoted string that begins with a slash and a name.
inline bool names_outer_path(std::string_view text) {
  for (std::size_t at = text.find('/', 1); at < text.size() - 1; at = text.find('/', at + 1)) {
    if ((text[at - 1] == '"' || text[at - 1] == '\'') && text[at + 1] != '>') return true;
  }
  return text.find("..") != std::string_view::npos;
}

/// Gives `parse` the input as it would come from a file. Any exception but an InputError ends the run as a crash.
template <class Parse>
int run(const std::uint8_t* data, std::size_t size, const Parse& parse) {
  try {
    const std::string text = detail::decode_text(std::string(data, data + size), "input");
    if (!names_outer_path(text)) parse(text);
  } catch (const InputError&) {
    // A refusal is a right answer.
  }
  return 0;
}

/// What `read_file` gives for any file whose stem is "fuzzed".
inline std::string file_bytes;

/// As `run`, for a reader of files, which may be binary: `load` is given the input's name with each extension.
template <class Load>
int run_on_files(const std::uint8_t* data, std::size_t size, std::initializer_list<const char*> extensions,
                 const Load& load) {
  file_bytes.assign(data, data + size);
  for (const char* extension : extensions) {
    try {
      load(std::string("fuzzed.") + extension);
    } catch (const InputError&) {
      // A refusal is a right answer.
    }
  }
  return 0;
}
}  // namespace clearway::fuzz
