#include "parsing/src/xacro/output.hpp"

#include <algorithm>

#include "parsing/src/words.hpp"
#include "parsing/src/xacro/strings.hpp"

namespace clearway::detail::xacro {
namespace {
void append_escaped(const XmlElement& element, const std::string& text, bool in_attribute, std::string& out) {
  if (!is_utf8(text)) refuse(element, "<" + element.tag + "> holds text that is not UTF-8");
  for (const char c : text) {
    if (c == '&' || c == '<' || c == '>') {
      out += c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;";
    } else if (c == '"' && in_attribute) {
      out += "&quot;";
    } else if (static_cast<unsigned char>(c) >= ' ' || (!in_attribute && (c == '\n' || c == '\t'))) {
      out += c;
    } else if (is_blank(c)) {
      out.append("&#").append(std::to_string(c)).append(";");
    } else {
      refuse(element, "<" + element.tag + "> holds a control character, which XML does not allow");
    }
  }
}

void append_element(const XmlElement& element, std::size_t depth, std::string& out) {
  out.append(2 * depth, ' ').append("<").append(element.tag);
  for (const auto& [name, value] : element.attributes) {
    out.append(" ").append(name).append("=\"");
    append_escaped(element, value, true, out);
    out += '"';
  }
  if (element.children.empty() && element.text.empty()) {
    out += "/>\n";
    return;
  }
  out += '>';
  append_escaped(element, element.text, false, out);
  if (!element.children.empty()) {
    out += '\n';
    for (const XmlElement& child : element.children) append_element(child, depth + 1, out);
    out.append(2 * depth, ' ');
  }
  out.append("</").append(element.tag).append(">\n");
}
}  // namespace

Output::Output(Budget& budget, const XmlElement& source, const std::string& tag) : budget_(budget) {
  budget.keep(sizeof(XmlElement) + tag.size());
  element_.tag = tag;
  element_.file = source.file;
  element_.line = source.line;
}

void Output::set_attribute(const std::string& name, std::string value) {
  budget_.keep(2 * sizeof(std::string) + name.size() + value.size());
  const auto [place, added] = places_.try_emplace(name, element_.attributes.size());
  if (added) element_.attributes.emplace_back(name, "");
  element_.attributes[place->second].second = std::move(value);
}

void Output::add_text(const std::string& text, bool in_order,
                      const std::vector<std::pair<std::size_t, std::size_t>>& cdata) {
  budget_.keep(text.size() + cdata.size() * 2 * sizeof(std::size_t));
  if (!trim(text).empty() && pieces_++ > 0) {
    text_in_doubt_ = text_in_doubt_ || !in_order || !(is_blank(element_.text.back()) || is_blank(text.front()));
  }
  for (const auto& [begin, end] : cdata)
    element_.cdata.emplace_back(element_.text.size() + begin, element_.text.size() + end);
  element_.text += text;
}

XmlElement Output::finish() {
  if (text_in_doubt_ && element_.children.empty()) {
    fail("the text of <" + element_.tag +
         "> is put together from several xacro elements, or from one and plain text, " +
         "which is not supported; write it as one text with ${...}");
  }
  if (pieces_ == 0 && !element_.children.empty()) {
    element_.text.clear();
    element_.cdata.clear();
  }
  return std::move(element_);
}

void check_xml_name(const std::string& name) {
  const auto starts = [](unsigned char c) { return is_letter(c) || c == '_' || c == ':' || c >= 0x80; };
  const auto continues = [&](char c) { return starts(c) || is_digit(c) || c == '-' || c == '.'; };
  if (name.empty() || !starts(name[0]) || !std::ranges::all_of(name, continues) || !is_utf8(name)) {
    fail(excerpt(name) + " is not a valid name in XML");
  }
}

std::string write_xml(const XmlElement& root) {
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  append_element(root, 0, text);
  return text;
}
}  // namespace clearway::detail::xacro
