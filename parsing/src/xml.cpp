#include "parsing/src/xml.hpp"

#include <tinyxml2.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/words.hpp"

namespace clearway::detail {
namespace {
const char* explain(tinyxml2::XMLError error) {
  switch (error) {
    case tinyxml2::XML_ERROR_EMPTY_DOCUMENT:
      return "the file is empty";
    case tinyxml2::XML_ERROR_MISMATCHED_ELEMENT:
      return "the element that opens here has no matching closing tag";
    case tinyxml2::XML_ERROR_PARSING_ATTRIBUTE:
      return "an attribute is repeated, or is not written as name=\"value\"";
    case tinyxml2::XML_ERROR_PARSING_COMMENT:
      return "the comment that opens here never ends";
    case tinyxml2::XML_ERROR_PARSING_DECLARATION:
      return "a <?...?> declaration must be closed, and must come first in the file, even before a comment";
    case tinyxml2::XML_ELEMENT_DEPTH_EXCEEDED:
      return "elements are nested too deeply";
    case tinyxml2::XML_ERROR_PARSING_TEXT:
      return "there is text outside any element, or the file is cut short";
    default:
      return "a tag is malformed or never closed; is the file cut short?";
  }
}

/// Whether `text`, which follows "&#", names a character.
bool is_reference(std::string_view text) {
  const bool hex = text.starts_with('x');
  text = text.substr(hex ? 1 : 0, 10);
  const char* end = text.data() + text.size();
  std::uint32_t code = 0;
  const char* after = std::from_chars(text.data(), end, code, hex ? 16 : 10).ptr;
  return after != end && *after == ';' && code > 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

/// Refuses what tinyxml2 would take too long over or misread. Its time grows with the square of an element's
/// attributes and of references that never end, and it cuts a value short at "&#0;".
void require_within_limits(std::string_view text, const std::string& file) {
  if (text.size() > kMaxDocumentBytes) throw InputError(file, "the file is " + larger_than(kMaxDocumentBytes));
  std::size_t elements = 0;
  std::size_t attributes = 0;
  std::size_t value_end = 0;  // Of the last attribute, in which nothing is markup.
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    const auto fail = [&](const std::string& problem) {
      throw InputError(file_and_line(file, line_of(text, at)), problem);
    };
    const auto too_many = [](std::size_t most, const char* what) {
      return "there are more than " + std::to_string(most) + what + ", the most that clearway reads";
    };
    if (at >= value_end && rest[0] == '<' && !rest.starts_with("</")) {
      if (++elements > kMaxXmlElements) fail(too_many(kMaxXmlElements, " elements and comments"));
      attributes = 0;
      if (rest.starts_with("<!--")) at = std::min(text.find("-->", at), text.size());
      if (rest.starts_with("<![CDATA[")) at = std::min(text.find("]]>", at), text.size());
    } else if (at >= value_end && rest[0] == '=') {
      const std::size_t opening = text.find_first_not_of(" \t\n", at + 1);
      if (opening == std::string_view::npos || (text[opening] != '"' && text[opening] != '\'')) continue;
      if (++attributes > kMaxXmlAttributes) fail(too_many(kMaxXmlAttributes, " attributes in one element"));
      value_end = text.find(text[opening], opening + 1);
    } else if (rest[0] == '&' && rest.starts_with("&#") && !is_reference(rest.substr(2))) {
      fail("this is not valid XML: '&#' must begin the number of a character, as in '&#233;'");
    }
  }
}

std::string spell(const XmlElement& element, std::string_view name, const std::string& value) {
  constexpr std::size_t kShown = 100;
  return "<" + element.tag + "> has " + std::string(name) + "=\"" + value.substr(0, kShown) +
         (value.size() > kShown ? "...\"" : "\"");
}

/// tinyxml2 skips a DOCTYPE, and leaves the entities that it defines in the text.
void refuse_entities(const XmlElement& element) {
  for (const auto& [name, value] : element.attributes) {
    if (value.find(';', value.find('&')) != std::string::npos) {
      refuse(element, spell(element, name, value) + ", but XML entities are not supported; write the value out");
    }
  }
  if (element.cdata.empty() && element.text.find(';', element.text.find('&')) != std::string::npos) {
    refuse(element, "<" + element.tag + "> holds an XML entity, which is not supported; write it out");
  }
}

/// tinyxml2 takes any character beyond ASCII for a letter. After a no-break space, "xyz" would be another name, and be
/// ignored. Letters with accents, and those of other scripts, may be in the names of macros.
void require_xml_name(const XmlElement& element, std::string_view name) {
  // In UTF-8: Latin-1's signs, general punctuation and spaces, the ideographic space, and the byte order mark.
  for (const std::string_view lead : {"\xC2", "\xE2\x80", "\xE2\x81", "\xE3\x80\x80", "\xEF\xBB\xBF"}) {
    if (const std::size_t at = name.find(lead); at != std::string_view::npos) {
      refuse(element, "this is not valid XML: " + quote(name) + " is no name" + non_ascii_hint(name.substr(at)));
    }
  }
}

XmlElement copy_tree(const tinyxml2::XMLElement& top, const std::string& file_name, bool has_entities) {
  const auto file = std::make_shared<const std::string>(file_name);
  XmlElement root;
  std::vector<std::pair<const tinyxml2::XMLElement*, XmlElement*>> pending{{&top, &root}};
  while (!pending.empty()) {
    const auto [from, to] = pending.back();
    pending.pop_back();
    to->tag = from->Name();
    to->file = file;
    to->line = from->GetLineNum();
    require_xml_name(*to, to->tag);
    for (const auto* attribute = from->FirstAttribute(); attribute != nullptr; attribute = attribute->Next()) {
      require_xml_name(*to, attribute->Name());
      to->attributes.emplace_back(attribute->Name(), attribute->Value());
    }
    std::size_t count = 0;
    for (const auto* node = from->FirstChild(); node != nullptr; node = node->NextSibling()) {
      if (node->ToElement() != nullptr) ++count;
      if (node->ToText() == nullptr) continue;
      const std::size_t begin = to->text.size();
      to->text += node->Value();
      if (node->ToText()->CData()) to->cdata.emplace_back(begin, to->text.size());
    }
    if (has_entities) refuse_entities(*to);
    to->children.resize(count);
    const tinyxml2::XMLElement* child = from->FirstChildElement();
    for (XmlElement& slot : to->children) {
      pending.emplace_back(child, &slot);
      child = child->NextSiblingElement();
    }
  }
  return root;
}
}  // namespace

XmlElement read_xml(const std::filesystem::path& path) { return parse_xml(read_text_file(path), path.string()); }

XmlElement parse_xml(std::string_view text, const std::string& file) {
  const auto at = [&file](int line) { return file_and_line(file, std::max(line, 1)); };
  require_within_limits(text, file);
  tinyxml2::XMLDocument document;
  if (document.Parse(text.data(), text.size()) != tinyxml2::XML_SUCCESS) {
    throw InputError(at(document.ErrorLineNum()), std::string("this is not valid XML: ") + explain(document.ErrorID()) +
                                                      non_ascii_hint(text, document.ErrorLineNum()));
  }
  const tinyxml2::XMLElement* root = document.RootElement();
  if (root == nullptr) throw InputError(at(1), "the file holds no XML element");
  if (const tinyxml2::XMLElement* second = root->NextSiblingElement()) {
    throw InputError(at(second->GetLineNum()), std::string("<") + second->Name() + "> comes after the end of <" +
                                                   root->Name() + ">; an XML file has one root element");
  }
  return copy_tree(*root, file, text.find("<!ENTITY") != std::string::npos);
}

std::string where(const XmlElement& element) { return file_and_line(*element.file, element.line); }

void refuse(const XmlElement& element, const std::string& problem) { throw InputError(where(element), problem); }

const XmlElement* find_child(const XmlElement& element, std::string_view tag) {
  const XmlElement* found = nullptr;
  for (const XmlElement& child : element.children) {
    if (child.tag != tag) continue;
    if (found != nullptr)
      refuse(child, "<" + element.tag + "> has a second <" + child.tag + ">, but may have only one");
    found = &child;
  }
  return found;
}

const XmlElement& required_child(const XmlElement& element, std::string_view tag) {
  if (const XmlElement* child = find_child(element, tag)) return *child;
  const std::string* name = find_attribute(element, "name");
  refuse(element, "<" + element.tag + ">" + (name != nullptr ? " " + quote(*name) : "") + " needs a <" +
                      std::string(tag) + "> element");
}

const std::string* find_attribute(const XmlElement& element, std::string_view name) {
  for (const auto& [key, value] : element.attributes) {
    if (key == name) return &value;
  }
  return nullptr;
}

const std::string& required_attribute(const XmlElement& element, std::string_view name) {
  const std::string* value = find_attribute(element, name);
  if (value == nullptr || value->empty()) {
    refuse(element, "<" + element.tag + "> needs a value for the attribute " + quote(name));
  }
  if (!is_utf8(*value)) {
    refuse(element, "the attribute " + quote(name) + " of <" + element.tag + "> is not UTF-8; save the file as UTF-8");
  }
  return *value;
}

std::vector<double> required_numbers(const XmlElement& element, std::string_view name, std::size_t count) {
  const std::string& text = required_attribute(element, name);
  std::optional<std::vector<double>> values = parse_numbers(text);
  if (values && values->size() == count) return std::move(*values);
  std::string hint = non_ascii_hint(text);
  if (text.find(',') != std::string::npos)
    hint = "; a comma is ambiguous, so write decimals with a point, and put spaces between numbers";
  if (text.find('$') != std::string::npos)
    hint = "; this looks like xacro, so give the file a name that ends in .xacro";
  refuse(element, spell(element, name, text) + ", but needs " +
                      (count == 1 ? "a finite number" : std::to_string(count) + " finite numbers") + hint);
}

double required_number(const XmlElement& element, std::string_view name) {
  return required_numbers(element, name, 1).front();
}

std::optional<double> find_number(const XmlElement& element, std::string_view name) {
  if (find_attribute(element, name) == nullptr) return std::nullopt;
  return required_number(element, name);
}
}  // namespace clearway::detail
