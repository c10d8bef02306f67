#include "parsing/src/xacro/syntax.hpp"

#include <algorithm>
#include <utility>

#include "parsing/src/xacro/strings.hpp"
#include "parsing/src/xacro/tokens.hpp"

namespace clearway::detail::xacro {
namespace {
enum Precedence {
  kNoOperator,
  kOr,
  kAnd,
  kNot,
  kCompare,
  kBitOr,
  kBitXor,
  kBitAnd,
  kShift,
  kSum,
  kProduct,
  kSign,
  kPower
};

int precedence_of(const Token& token) {
  if (token.type != Token::kSymbol) return kNoOperator;
  const std::string_view op = token.text;
  if (op == "*" || op == "/" || op == "//" || op == "%") return kProduct;
  if (op == "+" || op == "-") return kSum;
  if (op == "**") return kPower;
  if (op == "<<" || op == ">>") return kShift;
  if (is_one_of(op, "== != < <= > >= in is not")) return kCompare;
  return op == "or"    ? kOr
         : op == "and" ? kAnd
         : op == "|"   ? kBitOr
         : op == "^"   ? kBitXor
         : op == "&"   ? kBitAnd
                       : kNoOperator;
}

Value number_of(const std::string& text) {
  if (const auto whole = parse_int(text, 0)) return integer(*whole);
  const auto number = text.find_first_of(".eE") == std::string::npos ? std::nullopt : parse_float(text);
  if (!number) fail(excerpt(text) + " is not a number in Python");
  return real(*number);
}

class Parser {
 public:
  Parser(std::string_view source, Heap& heap, std::deque<Expression>& nodes, std::size_t nesting)
      : heap_(heap), nodes_(nodes), nesting_(nesting) {
    check_length(source.size());
    heap.spend(4 * source.size());
    tokens_ = tokenize(source);
  }

  const Expression* whole() {
    const Expression* top = tuple_or_one(&Parser::item);
    if (next().type != Token::kEnd) unexpected();
    return top;
  }

 private:
  using Rule = const Expression* (Parser::*)();

  [[nodiscard]] const Token& next() const { return tokens_[at_]; }
  [[nodiscard]] bool sees(std::string_view symbol) const {
    return next().type == Token::kSymbol && next().text == symbol;
  }

  bool accept(std::string_view symbol) {
    if (!sees(symbol)) return false;
    ++at_;
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) unexpected();
  }

  [[noreturn]] void unexpected() const {
    if (next().type == Token::kEnd) fail("the expression ends too soon");
    fail("the syntax is wrong or not supported at " + excerpt(next().text));
  }

  Expression* make(Expression::Type type, const Expression* first = nullptr, std::string_view text = {}) {
    heap_.keep(sizeof(Expression) + 32 + text.size());
    Expression& node = nodes_.emplace_back();
    node.type = type;
    node.text = text;
    if (first != nullptr) node.parts.push_back(first);
    return &node;
  }

  Expression* constant(Value value) {
    Expression* node = make(Expression::kConstant);
    node->value = value;
    return node;
  }

  Expression* display(Kind kind, const Expression* first) {
    Expression* node = make(Expression::kDisplay, first);
    node->value.kind = kind;
    return node;
  }

  const std::string& name() {
    if (next().type != Token::kName) unexpected();
    return tokens_[at_++].text;
  }

  /// Every way in which the grammar recurses passes through here.
  template <class Parse>
  const Expression* nested(const Parse& parse) {
    const Budget::Level level(heap_);
    if (++nesting_ > kMaxNesting) fail_limit("an expression is nested deeper than", kMaxNesting, "levels");
    const Expression* node = parse();
    --nesting_;
    return node;
  }

  /// Adds the items that follow the first.
  const Expression* more(Expression* list, Rule rule) {
    while (accept(",") && next().type != Token::kEnd && !sees(")") && !sees("]") && !sees("}") && !sees("in")) {
      list->parts.push_back((this->*rule)());
    }
    return list;
  }

  const Expression* tuple_or_one(Rule rule) {
    const Expression* first = (this->*rule)();
    return sees(",") ? more(display(Kind::kTuple, first), rule) : first;
  }

  const Expression* item() { return accept("*") ? make(Expression::kStar, expression()) : expression(); }

  const Expression* entry() {
    if (accept("**")) return make(Expression::kDoubleStar, expression());
    const Expression* key = item();
    if (!accept(":")) return key;
    Expression* pair = make(Expression::kPair, key);
    pair->parts.push_back(expression());
    return pair;
  }

  const Expression* argument() {
    if (accept("**")) return make(Expression::kDoubleStar, expression());
    if (next().type == Token::kName && tokens_[at_ + 1].type == Token::kSymbol && tokens_[at_ + 1].text == "=") {
      const std::string& keyword = name();
      expect("=");
      return make(Expression::kKeyword, expression(), keyword);
    }
    const Expression* value = item();
    return sees("for") ? comprehension(Kind::kIterator, value) : value;
  }

  const Expression* target() {
    if (!sees("(") && !sees("[")) return make(Expression::kName, nullptr, name());
    const bool square = tokens_[at_++].text == "[";
    const Expression* inside = nested([&] {
      return square ? more(display(Kind::kTuple, target()), &Parser::target) : tuple_or_one(&Parser::target);
    });
    expect(square ? "]" : ")");
    return inside;
  }

  const Expression* comprehension(Kind kind, const Expression* element) {
    Expression* node = display(kind, element);
    node->type = Expression::kComprehension;
    while (accept("for")) {
      Expression* loop = make(Expression::kFor, tuple_or_one(&Parser::target));
      expect("in");
      loop->parts.push_back(operand(kOr));
      node->parts.push_back(loop);
      while (accept("if")) node->parts.push_back(operand(kOr));
    }
    return node;
  }

  const Expression* expression() {
    return nested([this]() -> const Expression* {
      if (accept("lambda")) {
        Expression* lambda = make(Expression::kLambda);
        while (!accept(":")) {
          lambda->parts.push_back(make(Expression::kName, nullptr, name()));
          if (!sees(":")) expect(",");
        }
        lambda->parts.push_back(expression());
        return lambda;
      }
      const Expression* value = operation(kOr);
      if (!accept("if")) return value;
      Expression* choice = make(Expression::kConditional, operation(kOr));
      choice->parts.push_back(value);
      expect("else");
      choice->parts.push_back(expression());
      return choice;
    });
  }

  const Expression* operand(int least) {
    return nested([this, least] { return operation(least); });
  }

  /// Operands joined by operators that bind at least as tightly as `least`.
  const Expression* operation(int least) {
    const Expression* left = nullptr;
    if (least <= kNot && accept("not")) {
      left = make(Expression::kUnary, operand(kNot), "not");
    } else if (sees("-") || sees("+") || sees("~")) {
      const std::string& sign = tokens_[at_++].text;
      left = make(Expression::kUnary, operand(kSign), sign);
    } else {
      left = postfix(atom());
    }
    for (int level = 0; (level = precedence_of(next())) >= least;) {
      Expression* chain = make(level <= kAnd       ? Expression::kLogic
                               : level == kCompare ? Expression::kComparison
                                                   : Expression::kBinary,
                               left);
      while (precedence_of(next()) == level) {
        std::string_view op = tokens_[at_++].text;
        if (op == "not") {
          expect("in");
          op = "not in";
        }
        if (op == "is" && accept("not")) op = "is not";
        chain->parts.push_back(make(Expression::kOperator, nullptr, op));
        chain->parts.push_back(operand(level == kPower ? kSign : level + 1));
      }
      left = chain;
    }
    return left;
  }

  const Expression* postfix(const Expression* left) {
    while (true) {
      if (accept(".")) {
        left = make(Expression::kAttribute, left, name());
      } else if (accept("(")) {
        Expression* call = make(Expression::kCall, left);
        if (!sees(")")) call->parts.push_back(argument());
        left = more(call, &Parser::argument);
        expect(")");
      } else if (accept("[")) {
        Expression* index = make(Expression::kSubscript, left);
        index->parts.push_back(sees(":") ? constant({}) : tuple_or_one(&Parser::expression));
        if (sees(":")) index->type = Expression::kSlice;
        while (index->type == Expression::kSlice && index->parts.size() < 4) {
          index->parts.push_back(accept(":") && !sees(":") && !sees("]") ? expression() : constant({}));
        }
        expect("]");
        left = index;
      } else {
        return left;
      }
    }
  }

  const Expression* bracketed(Kind kind, std::string_view close) {
    if (accept(close)) return display(kind, nullptr);
    const Rule rule = kind == Kind::kDict ? &Parser::entry : &Parser::item;
    const Expression* node = (this->*rule)();
    if (kind == Kind::kDict && node->type != Expression::kPair && node->type != Expression::kDoubleStar)
      kind = Kind::kSet;
    if (sees("for")) {
      node = comprehension(kind == Kind::kTuple ? Kind::kIterator : kind, node);
    } else if (kind != Kind::kTuple || sees(",")) {
      node = more(display(kind, node), rule);
    }
    expect(close);
    return node;
  }

  void add_fields(std::string_view pattern, Expression& join) {
    while (!pattern.empty()) {
      const FormatPart part = take_format_part(pattern);
      join.parts.push_back(constant(heap_.string(part.literal)));
      if (!part.has_field) continue;
      Expression* field =
          make(Expression::kField, Parser(part.field, heap_, nodes_, nesting_).whole(), part.conversion);
      field->parts.push_back(constant(heap_.string(std::string(part.spec))));
      join.parts.push_back(field);
    }
  }

  const Expression* strings() {
    Expression* join = make(Expression::kJoin);
    for (; next().type == Token::kString || next().type == Token::kFormatString; ++at_) {
      if (next().type == Token::kString) {
        join->parts.push_back(constant(heap_.string(next().text)));
      } else {
        add_fields(next().text, *join);
      }
    }
    return join->parts.size() == 1 ? join->parts.front() : join;
  }

  const Expression* atom() {
    if (next().type == Token::kNumber) return constant(number_of(tokens_[at_++].text));
    if (next().type == Token::kString || next().type == Token::kFormatString) return strings();
    if (accept("None")) return constant({});
    if (accept("True")) return constant(boolean(true));
    if (accept("False")) return constant(boolean(false));
    if (accept("(")) return bracketed(Kind::kTuple, ")");
    if (accept("[")) return bracketed(Kind::kList, "]");
    if (accept("{")) return bracketed(Kind::kDict, "}");
    return make(Expression::kName, nullptr, name());
  }

  Heap& heap_;
  std::deque<Expression>& nodes_;
  std::size_t nesting_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
};
}  // namespace

const Expression& parse_expression(std::string_view source, Heap& heap, std::deque<Expression>& nodes) {
  return *Parser(source, heap, nodes, 0).whole();
}

FormatPart take_format_part(std::string_view& pattern) {
  FormatPart part;
  const std::size_t mark = std::min(pattern.find_first_of("{}"), pattern.size());
  const bool doubled = mark + 1 < pattern.size() && pattern[mark + 1] == pattern[mark];
  part.literal = pattern.substr(0, doubled ? mark + 1 : mark);
  pattern.remove_prefix(doubled ? mark + 2 : mark);
  if (doubled || pattern.empty()) return part;
  const std::size_t end = pattern.find_first_of("{}", 1);
  if (pattern[0] == '}' || end == std::string_view::npos || pattern[end] == '{') {
    fail("the braces in a format are unmatched or nested, which is not supported");
  }
  part.has_field = true;
  part.field = pattern.substr(1, end - 1);
  pattern.remove_prefix(end + 1);
  int brackets = 0;
  for (std::size_t i = 0; i < part.field.size(); ++i) {
    const char c = part.field[i];
    brackets += c == '[' || c == '(' ? 1 : c == ']' || c == ')' ? -1 : 0;
    if (c != ':' || brackets != 0) continue;
    part.spec = part.field.substr(i + 1);
    part.field = part.field.substr(0, i);
  }
  if (part.field.size() >= 2 && part.field[part.field.size() - 2] == '!') {
    part.conversion = part.field.substr(part.field.size() - 1);
    part.field.remove_suffix(2);
  }
  return part;
}
}  // namespace clearway::detail::xacro
