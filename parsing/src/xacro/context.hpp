#pragma once
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parsing/src/xacro/functions.hpp"
#include "parsing/src/xacro/syntax.hpp"
#include "parsing/src/xacro/value.hpp"

namespace clearway::detail {
struct XmlElement;
}

namespace clearway::detail::xacro {
struct Macro;

template <class T>
using ByName = std::map<std::string, T, std::less<>>;

struct Property {
  enum State { kKnown, kLazy, kBeingEvaluated };
  Value value;
  State state = kKnown;
  /// Where it is defined. A block, whose name starts with "*" or "**", has no other value.
  const XmlElement* element = nullptr;
};

/// The names that the top file, a macro call or an include with a namespace defines.
struct Scope {
  Scope* parent = nullptr;
  bool is_namespace = false;
  std::size_t redefinitions = 0;  ///< How often a property that it could already see was set or removed.
  ByName<Property> properties{};
  ByName<const Macro*> macros{};
  ByName<Scope*> namespaces{};
};

/// A variable of a comprehension or lambda.
struct Local {
  const std::string* name;
  std::optional<Value> value;
  Local* outer;
};

/// Where the expansion has got to. A failure leaves it as it was then, for the message.
struct Trace {
  struct Frame {
    const char* kind;  ///< "macro", "include" or "property".
    std::string_view name;
    const XmlElement* from;
  };
  const XmlElement* element = nullptr;
  std::vector<Frame> frames;
  std::string_view expression;  ///< Empty unless one is being evaluated.
};

/// What the outside world gives to an expansion.
struct Inputs {
  std::string file;
  std::map<std::string, std::string> args;
  std::function<std::string(const std::string&)> find_package;  ///< Fails on a miss.
  std::set<std::string>& known_args;  ///< Gets the name of each argument that is declared or read.
};

/// The state of one expansion. All that it makes lives as long as it does.
class Context {
 public:
  Context(Inputs inputs, std::vector<std::string>& warnings);

  Heap heap;
  Trace trace;
  std::map<std::string, std::string> args;
  std::set<std::string>& known_args;
  std::vector<std::string> files;  ///< The top file, and the includes that are being expanded.
  std::size_t mutations = 0;       ///< How often a method has changed a list or dict.
  bool reading_yaml = false;
  /// Each file as it was read, with the count of mutations then. It is read again once it might have been changed.
  ByName<std::pair<Value, std::size_t>> yaml_files;

  [[nodiscard]] Scope& new_scope(Scope* parent);
  [[nodiscard]] Local* new_local(const std::string& name, Local* outer);
  [[nodiscard]] Value function(const Callable& callable);
  /// Parses an expression, if it is new, and notes it in the trace.
  [[nodiscard]] const Expression& parse(std::string_view source);

  /// The nearest of `scope` and its parents to have `name` in `table`, or null.
  template <class T>
  [[nodiscard]] Scope* owner(Scope* scope, ByName<T> Scope::*table, std::string_view name) {
    for (; scope != nullptr; scope = scope->parent) {
      heap.spend(1 + name.size() / 16);
      if ((scope->*table).contains(name)) break;
    }
    return scope;
  }
  /// Text that spells a number or truth value becomes one, and text in single quotes loses them.
  [[nodiscard]] Value literal(Value value);
  /// If `lazy`, a string is evaluated when it is first used.
  void define(Scope& scope, const std::string& name, Value value, bool lazy);
  /// The value of a property, which is evaluated now if it was lazy.
  [[nodiscard]] std::optional<Value> property(Scope& scope, std::string_view name);

  [[nodiscard]] const std::string& argument(const std::string& name) const;
  [[nodiscard]] const std::string& package_folder(const std::string& name);
  /// A relative path starts at the folder of the file that is being expanded.
  [[nodiscard]] std::string resolve_path(const std::string& path) const;
  /// Fails unless `path` is a regular file, and charges `cost` bytes for each of its own.
  void admit_file(const std::string& path, std::size_t cost);

  void enter(const char* kind, std::string_view name);
  void leave();
  void warn(const std::string& text);
  /// The expression and the stack of macros, to follow a problem in a message.
  [[nodiscard]] std::string describe_trace() const;

 private:
  std::function<std::string(const std::string&)> find_package_;
  std::vector<std::string>& warnings_;
  std::set<std::string> warned_;
  ByName<std::string> packages_;
  ByName<const Expression*> expressions_;
  std::deque<Expression> nodes_;
  std::deque<Scope> scopes_;
  std::deque<Local> locals_;
  std::deque<Callable> callables_;
};
}  // namespace clearway::detail::xacro
