#include "parsing/src/xacro/context.hpp"

#include <filesystem>

#include "parsing/src/xacro/strings.hpp"
#include "parsing/src/xacro/substitution.hpp"
#include "parsing/src/xml.hpp"

namespace clearway::detail::xacro {
namespace fs = std::filesystem;

Context::Context(Inputs inputs, std::vector<std::string>& warnings)
    : args(std::move(inputs.args)),
      known_args(inputs.known_args),
      files{std::move(inputs.file)},
      find_package_(std::move(inputs.find_package)),
      warnings_(warnings) {}

Scope& Context::new_scope(Scope* parent) {
  heap.keep(sizeof(Scope));
  return scopes_.emplace_back(Scope{.parent = parent});
}

Local* Context::new_local(const std::string& name, Local* outer) {
  heap.keep(sizeof(Local));
  return &locals_.emplace_back(Local{&name, std::nullopt, outer});
}

Value Context::function(const Callable& callable) {
  heap.keep(sizeof(Callable));
  Value value;
  value.kind = Kind::kFunction;
  value.callable = &callables_.emplace_back(callable);
  return value;
}

const Expression& Context::parse(std::string_view source) {
  auto found = expressions_.find(source);
  if (found == expressions_.end()) {
    heap.keep(96 + source.size());
    found = expressions_.emplace(source, nullptr).first;
  }
  trace.expression = found->first;
  if (found->second == nullptr) found->second = &parse_expression(source, heap, nodes_);
  return *found->second;
}

Value Context::literal(Value value) {
  if (value.kind != Kind::kStr) return value;
  const std::string& text = *value.text;
  heap.spend(8 + text.size());
  if (text.size() >= 2 && text.front() == '\'' && text.back() == '\'')
    return heap.string(text.substr(1, text.size() - 2));
  if (text.find('_') != std::string::npos) return value;
  if (const auto whole = parse_int(text)) return integer(*whole);
  if (const auto number = parse_float(text)) return real(*number);
  return is_one_of(text, "true True false False") ? boolean(text.size() == 4) : value;
}

void Context::define(Scope& scope, const std::string& name, Value value, bool lazy) {
  heap.keep(96 + name.size());
  value = literal(value);
  scope.properties[name] = {value, lazy && value.kind == Kind::kStr ? Property::kLazy : Property::kKnown,
                            trace.element};
}

std::optional<Value> Context::property(Scope& scope, std::string_view name) {
  Scope* home = owner(&scope, &Scope::properties, name);
  if (home == nullptr) return std::nullopt;
  auto& [key, property] = *home->properties.find(name);
  if (property.state == Property::kBeingEvaluated) {
    fail("the property " + excerpt(name) +
         " is defined in terms of itself; to use its old value, add lazy_eval=\"false\"");
  }
  if (property.state == Property::kLazy) {
    const Budget::Level level(heap);
    const std::string_view expression = std::exchange(trace.expression, {});
    enter("property", key);
    trace.element = property.element;
    property.state = Property::kBeingEvaluated;
    property.value = literal(substitute(*this, *property.value.text, *home));
    property.state = Property::kKnown;
    leave();
    trace.expression = expression;
  }
  return property.value;
}

const std::string& Context::argument(const std::string& name) const {
  const auto found = args.find(name);
  if (found == args.end()) {
    fail("the argument " + excerpt(name) + " has no value; give it as NAME:=VALUE, or in the 'args' of a scene");
  }
  known_args.insert(name);
  return found->second;
}

const std::string& Context::package_folder(const std::string& name) {
  if (const auto found = packages_.find(name); found != packages_.end()) return found->second;
  return packages_.emplace(name, find_package_(name)).first->second;
}

std::string Context::resolve_path(const std::string& path) const {
  constexpr std::size_t kMaxPath = 4096;
  if (path.size() > kMaxPath) fail_limit("a file name is longer than", kMaxPath, "bytes");
  if (path.find('\0') != std::string::npos) fail("a file name holds a zero byte");
  return (fs::path(files.back()).parent_path() / path).string();
}

void Context::admit_file(const std::string& path, std::size_t cost) {
  heap.spend(1'000);
  std::error_code error;
  if (!fs::exists(path, error)) fail("there is no file " + path);
  if (!fs::is_regular_file(path, error)) fail(path + " is not a regular file");
  heap.keep(cost * std::min<std::uintmax_t>(fs::file_size(path, error), kMaxBytes));
}

void Context::enter(const char* kind, std::string_view name) { trace.frames.push_back({kind, name, trace.element}); }

void Context::leave() {
  trace.element = trace.frames.back().from;
  trace.frames.pop_back();
}

void Context::warn(const std::string& text) {
  heap.spend(16 + text.size());
  if (warned_.size() > kMaxWarnings) return;
  const std::string line = where(*trace.element) + ": " + text;
  if (!warned_.insert(line).second) return;
  heap.keep(2 * line.size());
  warnings_.push_back(warned_.size() > kMaxWarnings ? files.front() + ": further warnings are left out" : line);
}

std::string Context::describe_trace() const {
  constexpr std::size_t kInner = 12;
  constexpr std::size_t kOuter = 4;
  std::string text;
  if (!trace.expression.empty()) text += "\n  in the expression " + excerpt(trace.expression);
  const std::size_t count = trace.frames.size();
  for (std::size_t i = 0; i < count; ++i) {
    if (i == kInner && count > kInner + kOuter) {
      text += "\n  ... " + std::to_string(count - kInner - kOuter) + " more ...";
      i = count - kOuter;
    }
    const Trace::Frame& frame = trace.frames[count - 1 - i];
    text += std::string("\n  in ") + frame.kind + " " + excerpt(frame.name) + ", from " + where(*frame.from);
  }
  return text;
}
}  // namespace clearway::detail::xacro
