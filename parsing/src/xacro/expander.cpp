#include "parsing/src/xacro/expander.hpp"

#include "clearway/core/error.hpp"
#include "clearway/core/internal/limits.hpp"
#include "parsing/src/xacro/definitions.hpp"
#include "parsing/src/xacro/macro.hpp"
#include "parsing/src/xacro/output.hpp"
#include "parsing/src/xacro/prefix_check.hpp"
#include "parsing/src/xacro/sources.hpp"
#include "parsing/src/xacro/strings.hpp"
#include "parsing/src/xacro/substitution.hpp"

namespace clearway::detail::xacro {
namespace {
constexpr std::string_view kPrefix = "xacro:";

bool is_kept(const std::string& attribute) { return !attribute.starts_with(kPrefix) && attribute != "xmlns:xacro"; }

/// An element to expand, and where its expansion goes.
struct Task {
  const XmlElement& element;
  std::string_view tag;  ///< Its own, unless <xacro:element> or <xacro:call> gave it another.
  Scope& scope;
  Output& out;
  bool directly_inside;  ///< No macro, condition or include stands between it and `out`.
};

class Expander {
 public:
  explicit Expander(Context& context) : context_(context), heap_(context.heap), sources_(context) {}

  XmlElement expand_root(const XmlElement& root) {
    Scope& scope = context_.new_scope(nullptr);
    Output out(heap_, root, root.tag);
    std::vector<const std::pair<std::string, std::string>*> postponed;
    for (const auto& attribute : root.attributes) {
      const auto& [name, value] = attribute;
      if (name == "xacro:targetNamespace" && !value.empty())
        out.set_attribute("xmlns", substitute_text(context_, value, scope));
      if (!is_kept(name)) continue;
      // <robot name="$(arg name)"> may use an argument whose default is given inside it.
      const bool waits = value.starts_with("$(arg ") && value.find_first_of("$)", 1) == value.size() - 1;
      if (waits) postponed.push_back(&attribute);
      out.set_attribute(name, waits ? "" : substitute_text(context_, value, scope));
    }
    expand_inside(root, scope, out, true);
    for (const auto* attribute : postponed)
      out.set_attribute(attribute->first, substitute_text(context_, attribute->second, scope));
    prefixes_.finish(context_, scope);
    return out.finish();
  }

 private:
  using Rule = void (Expander::*)(const Task&);

  /// Each rule is a function of its own, so that a level of recursion needs little stack.
  static Rule rule_for(std::string_view tag) {
    if (!tag.starts_with(kPrefix)) return &Expander::copy_element;
    tag.remove_prefix(kPrefix.size());
    if (tag == "property" || tag == "arg") return &Expander::define;
    if (tag == "if" || tag == "unless") return &Expander::choose;
    if (tag == "macro") return &Expander::define_macro;
    if (tag == "include") return &Expander::include;
    if (tag == "insert_block") return &Expander::insert_block;
    if (tag == "element") return &Expander::rename;
    if (tag == "attribute") return &Expander::add_attribute;
    return &Expander::call_macro;
  }

  void dispatch(const Task& task) {
    heap_.spend(8 + task.tag.size() / 16 + 4 * task.element.attributes.size());
    (this->*rule_for(task.tag))(task);
  }

  void expand_inside(const XmlElement& parent, Scope& scope, Output& out, bool directly) {
    const Budget::Level level(heap_);
    const XmlElement* const place = context_.trace.element;
    const std::size_t pieces = out.pieces();
    const std::size_t redefinitions = scope.redefinitions;
    for (const XmlElement& child : parent.children) {
      context_.trace.element = &child;
      dispatch({child, child.tag, scope, out, directly});
    }
    context_.trace.element = &parent;
    if (!parent.text.empty())
      add_text(parent, scope, out, out.pieces() == pieces, scope.redefinitions != redefinitions);
    context_.trace.element = place;
  }

  /// As in xacro, nothing is substituted in CDATA, which often holds another language's ${...}.
  void add_text(const XmlElement& parent, Scope& scope, Output& out, bool in_order, bool beside_redefinition) {
    std::string text;
    std::vector<std::pair<std::size_t, std::size_t>> cdata;
    std::size_t done = 0;
    const auto substitute_up_to = [&](std::size_t end) {
      const std::string plain = parent.text.substr(done, end - done);
      if (beside_redefinition && plain.find("${") != std::string::npos) {
        fail(
            "text with ${...} stands beside an element that redefines a property, which is not supported; "
            "put the text in a <xacro:if value=\"1\"> of its own");
      }
      if (!plain.empty()) text += substitute_text(context_, plain, scope);
    };
    for (const auto& [begin, end] : parent.cdata) {
      substitute_up_to(begin);
      cdata.emplace_back(text.size(), text.size() + end - begin);
      text.append(parent.text, begin, end - begin);
      check_length(text.size());
      done = end;
    }
    substitute_up_to(parent.text.size());
    out.add_text(text, in_order, cdata);
  }

  /// Keeps the XML namespaces that a macro or an included file declares.
  void lift_namespaces(const XmlElement& from, Scope& scope, Output& out) {
    heap_.spend(from.attributes.size());
    for (const auto& [name, value] : from.attributes) {
      if (!name.starts_with("xmlns:") || !is_kept(name)) continue;
      heap_.scan(name.size());
      if (!out.has_attribute(name)) out.set_attribute(name, substitute_text(context_, value, scope));
    }
  }

  void copy_element(const Task& task) {
    if (++elements_ > kMaxElements) fail_limit("the expansion makes more than", kMaxElements, "elements");
    if (++nesting_ >= kDeepestXml) fail_limit("the expanded elements are nested deeper than", kDeepestXml, "levels");
    prefixes_.note_element(task.element, task.tag, task.out.tag());
    Output out(heap_, task.element, std::string(task.tag));
    for (const auto& [name, value] : task.element.attributes) {
      if (is_kept(name)) out.set_attribute(name, substitute_text(context_, value, task.scope));
    }
    expand_inside(task.element, task.scope, out, true);
    task.out.add_child(out.finish());
    --nesting_;
  }

  void define(const Task& task) {
    (task.tag == "xacro:arg" ? define_argument : define_property)(context_, task.element, task.scope);
  }

  void choose(const Task& task) {
    check_attributes(context_, task.element, "value");
    const std::string& text = needed_attribute(task.element, "value");
    const std::size_t mutations = context_.mutations;
    if (condition(context_, text, task.scope) != (task.tag == "xacro:if")) return;
    // xacro evaluates the condition of a branch that it takes twice, which shows if it pops from a list.
    if (context_.mutations != mutations) (void)substitute(context_, text, task.scope);
    expand_inside(task.element, task.scope, task.out, false);
  }

  void rename(const Task& task) {
    const Budget::Level level(heap_);
    const std::string tag = substitute_text(context_, needed_attribute(task.element, "xacro:name"), task.scope);
    check_xml_name(tag);
    dispatch({task.element, tag, task.scope, task.out, task.directly_inside});
  }

  void add_attribute(const Task& task) {
    const std::string name = substitute_text(context_, needed_attribute(task.element, "name"), task.scope);
    std::string value = substitute_text(context_, needed_attribute(task.element, "value"), task.scope);
    check_xml_name(name);
    if (task.directly_inside) return task.out.set_attribute(name, std::move(value));
    context_.warn("as in xacro, the attribute " + excerpt(name) +
                  " is dropped, since it is not directly inside its element");
  }

  const Property* find_block(Scope& scope, const std::string& name) {
    const Scope* home = context_.owner(&scope, &Scope::properties, name);
    return home == nullptr ? nullptr : &home->properties.find(name)->second;
  }

  void insert_block(const Task& task) {
    check_attributes(context_, task.element, "name");
    const std::string& name = needed_attribute(task.element, "name");
    const Budget::Level level(heap_);
    if (const Property* contents = find_block(task.scope, "**" + name)) {
      return expand_inside(*contents->element, task.scope, task.out, false);
    }
    const Property* block = find_block(task.scope, "*" + name);
    if (block == nullptr) fail("the block " + excerpt(name) + " is not defined");
    context_.trace.element = block->element;
    copy_element({*block->element, block->element->tag, task.scope, task.out, false});
  }

  /// The scope that an include is expanded in.
  Scope& scope_of_include(const Task& task) {
    const std::string* given = find_attribute(task.element, "ns");
    if (given == nullptr || given->empty()) return task.scope;
    const std::string name = substitute_text(context_, *given, task.scope);
    Value space;
    space.kind = Kind::kNamespace;
    space.scope = &context_.new_scope(&task.scope);
    space.scope->is_namespace = true;
    context_.define(task.scope, name, space, false);
    task.scope.namespaces[name] = space.scope;
    return *space.scope;
  }

  std::vector<std::string> files_of_include(const Task& task) {
    check_attributes(context_, task.element, "filename ns optional");
    if (!task.element.children.empty()) context_.warn("the elements inside an include are ignored");
    if (context_.files.size() > kMaxIncludeDepth) {
      fail_limit("a file includes itself, or includes are nested deeper than", kMaxIncludeDepth, "levels");
    }
    const std::string* optional = find_attribute(task.element, "optional");
    const std::string name = substitute_text(context_, needed_attribute(task.element, "filename"), task.scope);
    return sources_.match(name, optional != nullptr && condition(context_, *optional, task.scope));
  }

  void include(const Task& task) {
    Scope& scope = scope_of_include(task);
    for (const std::string& match : files_of_include(task)) {
      const auto& [path, root] = sources_.read(match);
      context_.files.push_back(path);
      context_.enter("include", path);
      expand_inside(root, scope, task.out, false);
      lift_namespaces(root, scope, task.out);
      context_.leave();
      context_.files.pop_back();
    }
  }

  void define_macro(const Task& task) {
    check_attributes(context_, task.element, "name params");
    std::string name = needed_attribute(task.element, "name");
    if (name.starts_with(kPrefix)) name.erase(0, kPrefix.size());
    if (name == "call" || name.find('.') != std::string::npos) {
      fail("a macro may not be named " + excerpt(name) + ": 'call' is taken, and '.' marks a namespace");
    }
    heap_.keep(96 + 2 * name.size());
    const auto [place, added] = macros_.try_emplace(&task.element, Macro{name, &task.element, {}, {}});
    const std::string* parameters = find_attribute(task.element, "params");
    if (added && parameters != nullptr) parse_parameters(heap_, *parameters, place->second);
    if (added) prefixes_.note_macro(name, task.element);
    task.scope.macros[name] = &place->second;
  }

  /// The macro that a call names, and the scope that its own is inside: the caller's, or its namespace.
  std::pair<const Macro*, Scope*> find_macro(const Task& task) {
    const std::string whole = task.tag == "xacro:call"
                                  ? substitute_text(context_, needed_attribute(task.element, "macro"), task.scope)
                                  : std::string(task.tag.substr(kPrefix.size()));
    Scope* scope = &task.scope;
    std::string_view name = whole;
    for (std::size_t dot = 0; scope != nullptr && (dot = name.find('.')) != std::string_view::npos;
         name.remove_prefix(dot + 1)) {
      scope = context_.owner(scope, &Scope::namespaces, name.substr(0, dot));
      if (scope != nullptr) scope = scope->namespaces.find(name.substr(0, dot))->second;
    }
    const Scope* home = context_.owner(scope, &Scope::macros, name);
    if (home == nullptr) fail("the macro " + excerpt(whole) + " is not defined; define or include it before this line");
    return {home->macros.find(name)->second, scope};
  }

  [[noreturn]] static void fail_call(const Macro& macro, const char* problem, std::string_view name) {
    fail("the macro " + excerpt(macro.name) + " (" + where(*macro.body) + ") " + problem + " " + excerpt(name));
  }

  void bind_attributes(const Task& task, const Macro& macro, Scope& inner) {
    for (const auto& [name, value] : task.element.attributes) {
      if (name.starts_with(kPrefix) || name.starts_with("xmlns:") || (name == "macro" && task.tag == "xacro:call"))
        continue;
      if (!macro.names.contains(name)) fail_call(macro, "has no parameter", name);
      context_.define(inner, name, substitute(context_, value, task.scope), false);
    }
  }

  /// The children of a call are expanded where they stand, and again where they are inserted.
  const std::vector<XmlElement>& expand_blocks(const Task& task) {
    Output out(heap_, task.element, {});
    const std::size_t nesting = std::exchange(nesting_, 0);
    expand_inside(task.element, task.scope, out, false);
    nesting_ = nesting;
    return blocks_.emplace_back(out.finish()).children;
  }

  void bind_rest(const Task& task, const Macro& macro, std::span<const XmlElement> blocks, Scope& inner) {
    for (const Parameter& parameter : macro.parameters) {
      if (parameter.name[0] == '*') {
        if (blocks.empty()) fail_call(macro, "needs a child element for the block", parameter.name);
        context_.define(inner, parameter.name, {}, false);
        inner.properties[parameter.name].element = &blocks.front();
        blocks = blocks.subspan(1);
      } else if (!inner.properties.contains(parameter.name)) {
        std::optional<Value> value = parameter.forwards ? context_.property(task.scope, parameter.name) : std::nullopt;
        if (!value && parameter.fallback.empty()) fail_call(macro, "needs a value for the parameter", parameter.name);
        context_.define(inner, parameter.name, value ? *value : substitute(context_, parameter.fallback, task.scope),
                        false);
      }
    }
    if (!blocks.empty()) fail_call(macro, "has no block parameter for the child element", blocks.front().tag);
  }

  void call_macro(const Task& task) {
    const auto [macro, outer] = find_macro(task);
    if (++macro_depth_ > kMaxMacroDepth)
      fail_limit("a macro recurses without end, or deeper than", kMaxMacroDepth, "calls");
    Scope& inner = context_.new_scope(outer);
    bind_attributes(task, *macro, inner);
    bind_rest(task, *macro, task.element.children.empty() ? task.element.children : expand_blocks(task), inner);
    context_.enter("macro", macro->name);
    expand_inside(*macro->body, inner, task.out, false);
    lift_namespaces(*macro->body, inner, task.out);
    context_.leave();
    --macro_depth_;
  }

  Context& context_;
  Heap& heap_;
  Sources sources_;
  PrefixCheck prefixes_;
  std::map<const XmlElement*, Macro> macros_;
  std::deque<XmlElement> blocks_;
  std::size_t elements_ = 0;
  std::size_t nesting_ = 0;
  std::size_t macro_depth_ = 0;
};
}  // namespace

XmlElement expand(XmlElement root, Inputs inputs, std::vector<std::string>& warnings) {
  Context context(std::move(inputs), warnings);
  Expander expander(context);  // The trace points into it, so it outlives the `try`.
  context.trace.element = &root;
  try {
    normalize(root, context.heap);
    return expander.expand_root(root);
  } catch (const Failure& failure) {
    throw InputError(where(*context.trace.element), failure.what() + context.describe_trace());
  } catch (const InputError& unreadable) {
    throw InputError(where(*context.trace.element), unreadable.what() + context.describe_trace());
  }
}
}  // namespace clearway::detail::xacro
