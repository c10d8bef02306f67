#include "parsing/src/xacro/interpreter.hpp"

#include <algorithm>

#include "parsing/src/xacro/format.hpp"
#include "parsing/src/xacro/names.hpp"
#include "parsing/src/xacro/operators.hpp"

namespace clearway::detail::xacro {
namespace {
/// Evaluates nodes that see one set of names.
class Interpreter {
 public:
  Interpreter(Context& context, Scope* scope, Local* locals)
      : context_(context), heap_(context.heap), scope_(scope), locals_(locals) {}

  Value run(const Expression& node) {
    const Budget::Level level(heap_);
    // Each rule is a function of its own, so that a level of recursion needs little stack.
    return (this->*rule_for(node.type))(node);
  }

 private:
  using Rule = Value (Interpreter::*)(const Expression&);

  static Rule rule_for(Expression::Type type) {
    switch (type) {
      case Expression::kConstant:
      case Expression::kName:
        return &Interpreter::leaf;
      case Expression::kBinary:
      case Expression::kLogic:
      case Expression::kComparison:
        return &Interpreter::chain;
      case Expression::kUnary:
      case Expression::kConditional:
      case Expression::kAttribute:
        return &Interpreter::on_operand;
      case Expression::kSubscript:
      case Expression::kSlice:
        return &Interpreter::index;
      case Expression::kCall:
        return &Interpreter::call;
      case Expression::kDisplay:
        return &Interpreter::display;
      case Expression::kComprehension:
        return &Interpreter::comprehension;
      case Expression::kLambda:
        return &Interpreter::lambda;
      case Expression::kJoin:
        return &Interpreter::join;
      default:
        fail("a '*', '**' or ':' is out of place");
    }
  }

  Local* local(const std::string& name) {
    Local* found = locals_;
    for (; found != nullptr && *found->name != name; found = found->outer) heap_.spend(1 + name.size() / 16);
    return found;
  }

  Value named(const std::string& name, bool called) {
    heap_.scan(name.size());
    const Local* found = local(name);
    if (found == nullptr) return look_up(context_, scope_, name, called);
    if (!found->value) fail("the variable " + excerpt(name) + " is used before its loop");
    return *found->value;
  }

  Value leaf(const Expression& node) { return node.type == Expression::kName ? named(node.text, false) : node.value; }

  Value chain(const Expression& node) {
    Value left = run(*node.parts[0]);
    for (std::size_t i = 1; i < node.parts.size(); i += 2) {
      const std::string_view op = node.parts[i]->text;
      if (node.type == Expression::kLogic && truth(left) == (op == "or")) break;
      const Value right = run(*node.parts[i + 1]);
      if (node.type == Expression::kComparison && !compare(heap_, op, left, right)) return boolean(false);
      left = node.type == Expression::kBinary ? binary(heap_, op, left, right) : right;
    }
    return node.type == Expression::kComparison ? boolean(true) : left;
  }

  Value on_operand(const Expression& node) {
    const Value operand = run(*node.parts[0]);
    if (node.type == Expression::kUnary) return unary(node.text, operand);
    if (node.type == Expression::kAttribute) return attribute(context_, operand, node.text);
    return run(*node.parts[truth(operand) ? 1 : 2]);
  }

  Value index(const Expression& node) {
    const Value from = run(*node.parts[0]);
    const Value first = run(*node.parts[1]);
    if (node.type == Expression::kSlice) {
      const Value stop = run(*node.parts[2]);
      return slice(heap_, from, first, stop, run(*node.parts[3]));
    }
    return from.kind == Kind::kNamespace ? attribute(context_, from, as_text(first)) : subscript(heap_, from, first);
  }

  void append(const Expression& node, Values& items) {
    if (node.type == Expression::kStar) {
      for (const Value item : heap_.iterate(run(*node.parts[0]))) items.push_back(item);
    } else {
      items.push_back(run(node));
    }
    check_length(items.size());
  }

  Value mapping(const Expression& double_star) {
    const Value dict = run(*double_star.parts[0]);
    if (dict.kind != Kind::kDict) fail_type("a dict after '**'", dict);
    return dict;
  }

  void add_keyword(Call& call, const std::string& name, Value value) {
    heap_.keep(64 + name.size());
    heap_.spend(call.keywords.size() * (1 + name.size() / 16));
    if (call.take(name)) fail("the argument " + excerpt(name) + " is given twice");
    call.keywords.emplace_back(name, value);
  }

  Value call(const Expression& node) {
    const Expression& callee = *node.parts[0];
    const Value function = callee.type == Expression::kName ? named(callee.text, true) : run(callee);
    Call call{context_, heap_};
    for (std::size_t i = 1; i < node.parts.size(); ++i) {
      const Expression& part = *node.parts[i];
      if (part.type == Expression::kKeyword) {
        add_keyword(call, part.text, run(*part.parts[0]));
      } else if (part.type == Expression::kDoubleStar) {
        const Contents& dict = *mapping(part).container->contents;
        for (std::size_t k = 0; k < dict.items.size(); ++k) add_keyword(call, as_text(dict.items[k]), dict.values[k]);
      } else {
        append(part, call.args);
      }
    }
    return invoke(function, call);
  }

  /// Adds what `node` stands for to a container that is being built.
  void add(const Expression& node, Value into) {
    if (into.kind == Kind::kDict) {
      if (node.type == Expression::kDoubleStar) return update_dict(heap_, into, mapping(node));
      if (node.type != Expression::kPair) fail("an item of a dict has no key");
      const Value key = run(*node.parts[0]);
      return heap_.insert(into, key, run(*node.parts[1]));
    }
    Values items;
    append(node, items);
    for (const Value item : items) {
      if (into.kind == Kind::kSet) {
        heap_.insert(into, item, {});
      } else {
        heap_.change(into, 1).items.push_back(item);
      }
    }
  }

  Value display(const Expression& node) {
    const Value result = heap_.container(node.value.kind);
    for (const Expression* part : node.parts) add(*part, result);
    return result;
  }

  void declare(const Expression& target) {
    if (target.type == Expression::kName) locals_ = context_.new_local(target.text, locals_);
    for (const Expression* part : target.parts) declare(*part);
  }

  void assign(const Expression& target, Value value) {
    const Budget::Level level(heap_);
    if (target.type == Expression::kName) {
      heap_.scan(target.text.size());
      local(target.text)->value = value;
      return;
    }
    const Values items = heap_.iterate(value);
    if (items.size() != target.parts.size()) fail("a loop unpacks the wrong number of values");
    for (std::size_t i = 0; i < items.size(); ++i) assign(*target.parts[i], items[i]);
  }

  /// Runs the loop that is clause `at` of a comprehension, with the clauses after it.
  void loop(const Expression& node, std::size_t at, Value over, Value into) {
    const Budget::Level level(heap_);
    const Values items = heap_.iterate(over, into.kind != Kind::kSet);
    for (const Value item : items) {
      assign(*node.parts[at]->parts[0], item);
      std::size_t next = at + 1;
      while (next < node.parts.size() && node.parts[next]->type != Expression::kFor && truth(run(*node.parts[next])))
        ++next;
      if (next == node.parts.size()) {
        add(*node.parts[0], into);
      } else if (node.parts[next]->type == Expression::kFor) {
        loop(node, next, run(*node.parts[next]->parts[1]), into);
      }
      if (over.is_container() && over.items().size() != items.size()) fail("a loop changes what it loops over");
    }
  }

  Value comprehension(const Expression& node) {
    const Value over = run(*node.parts[1]->parts[1]);
    Interpreter inner = *this;
    heap_.spend(node.parts.size());
    for (const Expression* clause : node.parts) {
      if (clause->type == Expression::kFor) inner.declare(*clause->parts[0]);
    }
    const std::size_t mutations = context_.mutations;
    const Value result = heap_.container(node.value.kind);
    inner.loop(node, 1, over, result);
    if (result.kind == Kind::kIterator && context_.mutations != mutations) {
      fail("a generator that changes a list or dict is not supported");
    }
    return result;
  }

  Value lambda(const Expression& node) {
    return context_.function({.lambda = &node, .locals = locals_, .scope = scope_});
  }

  Value join(const Expression& node) {
    std::string text;
    for (const Expression* part : node.parts) {
      heap_.spend(1);
      text += part->type == Expression::kConstant
                  ? *part->value.text
                  : format_field(heap_, run(*part->parts[0]), part->text, *part->parts[1]->value.text);
      check_length(text.size());
    }
    return heap_.string(std::move(text));
  }

  Context& context_;
  Heap& heap_;
  Scope* scope_;
  Local* locals_;
};

[[noreturn]] void fail_arguments(const Call& call) {
  if (call.keywords.empty())
    fail(std::string(call.name) + "() cannot take " + std::to_string(call.args.size()) + " arguments");
  fail(std::string(call.name) + "() does not take the argument " + excerpt(call.keywords.front().first));
}
}  // namespace

std::optional<Value> Call::take(std::string_view keyword) {
  const auto found = std::ranges::find_if(keywords, [keyword](const auto& entry) { return entry.first == keyword; });
  if (found == keywords.end()) return std::nullopt;
  const Value value = found->second;
  keywords.erase(found);
  return value;
}

Value Call::option(std::size_t i, std::string_view keyword, Value usual) {
  return i < args.size() ? args[i] : take(keyword).value_or(usual);
}

Value invoke(Value function, Call& call) {
  const Budget::Level level(call.heap);
  if (function.kind != Kind::kFunction) fail_type("a function to call", function);
  const Callable& callable = *function.callable;
  call.heap.spend(4 + call.args.size());
  if (const Builtin* builtin = callable.builtin) {
    call.name = builtin->name;
    call.self = callable.self;
    if (call.args.size() < builtin->least || call.args.size() > builtin->most) fail_arguments(call);
    const Value result = builtin->run(call);
    if (!call.keywords.empty()) fail_arguments(call);
    return result;
  }
  call.name = "lambda";
  const std::vector<const Expression*>& parts = callable.lambda->parts;
  if (call.args.size() != parts.size() - 1 || !call.keywords.empty()) fail_arguments(call);
  Local* locals = callable.locals;
  for (std::size_t i = 0; i < call.args.size(); ++i) {
    locals = call.context.new_local(parts[i]->text, locals);
    locals->value = call.args[i];
  }
  return Interpreter(call.context, callable.scope, locals).run(*parts.back());
}

Value invoke(Context& context, Value function, Values args) {
  const std::size_t mutations = context.mutations;
  Call call{context, context.heap, std::move(args)};
  const Value result = invoke(function, call);
  // Python may call it later or never, where it is called here at once.
  if (context.mutations != mutations) fail("passing a function that changes a list or dict is not supported");
  return result;
}

Value evaluate(Context& context, std::string_view source, Scope* scope) {
  const std::string_view outer = context.trace.expression;
  const Value result = Interpreter(context, scope, nullptr).run(context.parse(source));
  context.trace.expression = outer;
  return result;
}
}  // namespace clearway::detail::xacro
