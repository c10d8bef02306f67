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
}  // namespace clearway::fuzz
