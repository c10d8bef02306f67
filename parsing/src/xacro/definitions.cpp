#include "parsing/src/xacro/definitions.hpp"

#include "parsing/src/xacro/names.hpp"
#include "parsing/src/xacro/strings.hpp"
#include "parsing/src/xacro/substitution.hpp"
#include "parsing/src/xacro/tokens.hpp"

namespace clearway::detail::xacro {
namespace {
bool flag(Context& context, const XmlElement& element, std::string_view name, bool usual, Scope& scope) {
  const std::string* text = find_attribute(element, name);
  return text == nullptr || text->empty() ? usual : condition(context, *text, scope);
}

/// The scope that a property's `scope` attribute names, or null if there is none.
Scope* target_of(Context& context, std::string_view which, Scope& scope) {
  Scope* target = which == "parent" ? scope.parent : &scope;
  // The parent of a macro in a namespace is outside the namespace.
  while (target != nullptr && target->parent != nullptr &&
         (which == "global" || (target->is_namespace && !scope.is_namespace))) {
    context.heap.spend(1);
    target = target->parent;
  }
  return target;
}
}  // namespace

const std::string& needed_attribute(const XmlElement& element, std::string_view name) {
  const std::string* value = find_attribute(element, name);
  if (value == nullptr) fail("<" + element.tag + "> needs the attribute " + excerpt(name));
  return *value;
}

void check_attributes(Context& context, const XmlElement& element, std::string_view known) {
  for (const auto& attribute : element.attributes) {
    const std::string& name = attribute.first;
    if (is_one_of(name, known) || name.starts_with("xmlns:") || name.starts_with("xacro:")) continue;
    context.warn("<" + element.tag + "> has the unknown attribute " + excerpt(name) + ", which is ignored");
  }
}

bool condition(Context& context, const std::string& text, Scope& scope) {
  const Value value = substitute(context, text, scope);
  if (value.kind != Kind::kStr) return truth(value);
  if (is_one_of(*value.text, "true True false False")) return value.text->size() == 4;
  context.heap.spend(value.text->size());
  if (const auto number = parse_float(*value.text)) return *number != 0;
  fail("the condition " + excerpt(text) + " is " + excerpt(*value.text) + ", but must be true, false or a number");
}

void define_property(Context& context, const XmlElement& element, Scope& scope) {
  check_attributes(context, element, "name value default remove scope lazy_eval");
  const std::string name = substitute_text(context, needed_attribute(element, "name"), scope);
  if (!is_identifier(name)) fail(excerpt(name) + " cannot name a property, since it is not a plain Python name");
  const std::string* value = find_attribute(element, "value");
  const std::string* fallback = find_attribute(element, "default");
  const bool remove = flag(context, element, "remove", false, scope);
  if ((value != nullptr && fallback != nullptr) || (remove && (value != nullptr || fallback != nullptr))) {
    fail("the property " + excerpt(name) + " may have only one of 'value', 'default' and 'remove'");
  }
  if (remove) {
    while (Scope* home = context.owner(&scope, &Scope::properties, name)) home->properties.erase(name);
    ++scope.redefinitions;
    return;
  }
  const bool known = context.owner(&scope, &Scope::properties, name) != nullptr || is_global(name);
  if (fallback != nullptr && known) return;
  if (fallback != nullptr) value = fallback;

  bool lazy = flag(context, element, "lazy_eval", true, scope);
  Scope* target = &scope;
  if (const std::string* which = find_attribute(element, "scope");
      which != nullptr && is_one_of(*which, "parent global")) {
    lazy = false;
    target = target_of(context, *which, scope);
    if (target == nullptr)
      return context.warn("the property " + excerpt(name) + " is not set, since there is no parent scope");
  } else if (which != nullptr && !which->empty() && *which != "local") {
    context.warn("the scope " + excerpt(*which) + " is neither 'parent' nor 'global', so the property is local");
  }
  if (known) ++target->redefinitions;
  if (value == nullptr) return context.define(*target, "**" + name, {}, false);
  context.define(*target, name, lazy ? context.heap.string(*value) : substitute(context, *value, scope), lazy);
}

void define_argument(Context& context, const XmlElement& element, Scope& scope) {
  check_attributes(context, element, "name default");
  const std::string name = substitute_text(context, needed_attribute(element, "name"), scope);
  const std::string* fallback = find_attribute(element, "default");
  if (context.known_args.insert(name).second) context.heap.keep(96 + name.size());
  if (fallback == nullptr || context.args.contains(name)) return;
  std::string value = substitute_text(context, *fallback, scope);
  context.heap.keep(96 + name.size() + value.size());
  context.args.emplace(name, std::move(value));
}
}  // namespace clearway::detail::xacro
