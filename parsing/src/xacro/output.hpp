#pragma once
#include <map>
#include <string>

#include "parsing/src/xacro/budget.hpp"
#include "parsing/src/xml.hpp"

namespace clearway::detail::xacro {
/// An element of the result, while it is being filled in.
class Output {
 public:
  /// It has the file and line of `source`.
  Output(Budget& budget, const XmlElement& source, const std::string& tag);

  [[nodiscard]] const std::string& tag() const { return element_.tag; }
  void set_attribute(const std::string& name, std::string value);
  [[nodiscard]] bool has_attribute(const std::string& name) const { return places_.contains(name); }
  void add_child(XmlElement child) { element_.children.push_back(std::move(child)); }

  /// How many pieces of text, other than white space, it has been given.
  [[nodiscard]] std::size_t pieces() const { return pieces_; }
  /// @param in_order  Whether `text` is known to come after all the earlier pieces.
  /// @param cdata     The ranges of `text` that stay as they are if it is expanded again, as a block is.
  void add_text(const std::string& text, bool in_order, const std::vector<std::pair<std::size_t, std::size_t>>& cdata);

  /// Fails if the element is only text, and that text depends on what an `XmlElement` does not record: where its
  /// own text stands among its children, and the white space between them.
  [[nodiscard]] XmlElement finish();

 private:
  Budget& budget_;
  XmlElement element_;
  std::map<std::string, std::size_t> places_;  ///< Of the attributes.
  std::size_t pieces_ = 0;
  bool text_in_doubt_ = false;
};

/// Fails unless `name` can name an element or attribute.
void check_xml_name(const std::string& name);
/// A whole document. @throws InputError if it holds what XML cannot.
[[nodiscard]] std::string write_xml(const XmlElement& root);
}  // namespace clearway::detail::xacro
