#pragma once
#include <map>
#include <string>
#include <vector>

#include "parsing/src/xml.hpp"

namespace clearway::detail {
/// A parser's warnings. One that recurs is given once, at its first place, with a count.
class WarningList {
 public:
  void add(const XmlElement& element, const std::string& text) {
    const auto [place, added] = places_.try_emplace(text, entries_.size());
    if (added) {
      entries_.push_back({where(element) + ": " + text, 0});
    } else {
      ++entries_[place->second].repeats;
    }
  }

  void append_to(std::vector<std::string>& warnings) const {
    for (const auto& [text, repeats] : entries_) {
      warnings.push_back(repeats == 0 ? text : text + " (" + std::to_string(repeats + 1) + " times)");
    }
  }

 private:
  struct Entry {
    std::string text;
    int repeats;
  };
  std::vector<Entry> entries_;
  std::map<std::string, std::size_t> places_;
};
}  // namespace clearway::detail
