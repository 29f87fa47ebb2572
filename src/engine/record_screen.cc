#include "engine/record_screen.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/overloaded.h"
#include "intrinsics/intrinsic.h"
#include "intrinsics/regex/pcre_pattern.h"
#include "intrinsics/regex/required_literals.h"

namespace szl {
namespace {

// Runs main for an imagined record, in which each search for a constant finds nothing. It gives up
// at anything else that depends on the record, and at anything that has an effect or may fail.
class EmptyHandedRun {
 public:
  explicit EmptyHandedRun(const tree::Program& program) {
    for (const tree::Stmt* statement : program.statics) {
      const auto* declare = std::get_if<tree::Declare>(&statement->node);
      if (declare != nullptr && declare->initializer != nullptr &&
          std::holds_alternative<tree::Literal>(declare->initializer->node))
        Declare(*declare);
    }
    is_idle_ = Run(program.main) != Flow::kUnknown;
  }

  bool is_idle() const { return is_idle_; }
  const Literals& sought() const { return sought_; }
  bool decodes() const { return decodes_; }

 private:
  enum class Flow : uint8_t { kGoesOn, kReturns, kUnknown };

  struct Unknown {};
  struct RecordText {
    bool has_changed_case = false;
  };
  struct EmptyArray {};
  // The number is an int or a bool.
  using Known = std::variant<Unknown, int64_t, std::string, RecordText, EmptyArray>;

  Flow Run(const tree::Block& block) {
    for (const tree::Stmt* statement : block) {
      if (const Flow flow = Run(*statement); flow != Flow::kGoesOn) return flow;
    }
    return Flow::kGoesOn;
  }

  Flow Run(const tree::Stmt& statement) {
    return std::visit(Overloaded{[&](const tree::Declare& declare) {
                                   return Declare(declare) ? Flow::kGoesOn : Flow::kUnknown;
                                 },
                                 [&](const tree::If& choice) {
                                   const std::optional<int64_t> holds = NumberOf(*choice.condition);
                                   return !holds
                                              ? Flow::kUnknown
                                              : Run(*holds != 0 ? choice.then : choice.otherwise);
                                 },
                                 [&](const tree::Scope& scope) { return Run(scope.body); },
                                 [](const tree::Return& end) {
                                   return end.value == nullptr ? Flow::kReturns : Flow::kUnknown;
                                 },
                                 [](const auto& /*other*/) { return Flow::kUnknown; }},
                      statement.node);
  }

  bool Declare(const tree::Declare& declare) {
    if (declare.initializer == nullptr) return true;
    if (std::holds_alternative<tree::FunctionLiteral>(declare.initializer->node)) return true;
    const Known value = Evaluate(*declare.initializer);
    variables_[declare.variable] = value;
    return !std::holds_alternative<Unknown>(value);
  }

  std::optional<int64_t> NumberOf(const tree::Expr& expr) {
    const Known value = Evaluate(expr);
    const auto* number = std::get_if<int64_t>(&value);
    return number != nullptr ? std::optional(*number) : std::nullopt;
  }

  static Known Truth(bool holds) { return int64_t{holds ? 1 : 0}; }

  // An expression may appear in several places, so a small program could have very many paths.
  Known Evaluate(const tree::Expr& expr) {
    constexpr int kMostSteps = 1000;
    if (++steps_ > kMostSteps) return Unknown();
    return std::visit([&](const auto& node) { return Of(node, *expr.type); }, expr.node);
  }

  static Known Of(const auto& /*other*/, const Type& /*type*/) { return Unknown(); }

  static Known Of(const tree::Literal& literal, const Type& type) {
    if (type.is_text()) return literal.value.text;
    if (type.kind != Kind::kInt && type.kind != Kind::kBool) return Unknown();
    return static_cast<int64_t>(literal.value.bits);
  }

  static Known Of(const tree::RecordPart& part, const Type& /*type*/) {
    return part.which == tree::RecordPart::kInput ? Known(RecordText()) : Unknown();
  }

  Known Of(const tree::VariableRef& reference, const Type& /*type*/) {
    return variables_[reference.variable];
  }

  Known Of(const tree::Convert& convert, const Type& type) {
    if (convert.arguments.size() != 1 || !type.is_text()) return Unknown();
    decodes_ |= type.kind == Kind::kString;
    const Known value = Evaluate(*convert.arguments[0]);
    return std::holds_alternative<RecordText>(value) ? value : Unknown();
  }

  Known Of(const tree::Unary& unary, const Type& /*type*/) {
    const Known value = Evaluate(*unary.operand);
    if (unary.op == tree::UnaryOp::kLength && std::holds_alternative<EmptyArray>(value))
      return int64_t{0};
    const auto* number = std::get_if<int64_t>(&value);
    if (number != nullptr && unary.op == tree::UnaryOp::kNot) return Truth(*number == 0);
    if (number != nullptr && unary.op == tree::UnaryOp::kNegate)
      return static_cast<int64_t>(0 - static_cast<uint64_t>(*number));
    return Unknown();
  }

  Known Of(const tree::Binary& binary, const Type& /*type*/) {
    using enum tree::BinaryOp;
    const std::optional<int64_t> left = NumberOf(*binary.left);
    if (!left) return Unknown();
    if (binary.op == (*left == 0 ? kAndThen : kOrElse)) return *left;
    const std::optional<int64_t> right = NumberOf(*binary.right);
    if (!right) return Unknown();
    switch (binary.op) {
      case kAndThen:
      case kOrElse:
        return *right;
      case kBitAnd:
        return *left & *right;
      case kBitOr:
        return *left | *right;
      case kEqual:
      case kNotEqual:
        return Truth((*left == *right) == (binary.op == kEqual));
      case kLess:
      case kGreaterEqual:
        return Truth((*left < *right) == (binary.op == kLess));
      case kGreater:
      case kLessEqual:
        return Truth((*left > *right) == (binary.op == kGreater));
      default:
        return Unknown();
    }
  }

  Known Of(const tree::IntrinsicCall& call, const Type& type) {
    const std::string_view name = call.intrinsic->name;
    std::vector<Known> arguments;
    for (const tree::Expr* argument : call.arguments) arguments.push_back(Evaluate(*argument));
    if (name == "lowercase" || name == "uppercase") {
      if (!std::holds_alternative<RecordText>(arguments[0])) return Unknown();
      return RecordText{.has_changed_case = true};
    }
    const bool is_test = name == "contains" || name == "startswith" || name == "endswith";
    const bool is_find =
        name == "strfind" || name == "strrfind" || name == "bytesfind" || name == "bytesrfind";
    const bool is_match = name == "match" || name == "matchstrs" || name == "matchposns";
    if (!is_test && !is_find && !is_match) return Unknown();
    const auto* text = std::get_if<RecordText>(&arguments[is_test ? 0 : 1]);
    const auto* needle = std::get_if<std::string>(&arguments[is_test ? 1 : 0]);
    if (text == nullptr || needle == nullptr || !Seek(*needle, is_match)) return Unknown();
    sought_.ignores_case |= text->has_changed_case;
    return type.kind == Kind::kArray ? Known(EmptyArray()) : int64_t{is_find ? -1 : 0};
  }

  bool Seek(const std::string& needle, bool is_pattern) {
    Literals literals = {{needle}};
    if (is_pattern) {
      if (!PcrePattern::Compile(needle).ok()) return false;
      const std::optional<RequiredLiterals> required = FindRequiredLiterals(needle);
      if (!required) return false;
      literals = required->choices[0];
    }
    sought_.ignores_case |= literals.ignores_case;
    sought_.texts.insert(sought_.texts.end(), literals.texts.begin(), literals.texts.end());
    return !needle.empty() && sought_.texts.size() <= Literals::kMaxCount;
  }

  std::map<const tree::Variable*, Known> variables_;
  Literals sought_;
  bool decodes_ = false;
  bool is_idle_ = false;
  int steps_ = 0;
};

}  // namespace

std::optional<RecordScreen> RecordScreen::Of(const tree::Program& program) {
  const EmptyHandedRun run(program);
  if (!run.is_idle() || run.sought().texts.empty()) return std::nullopt;
  return RecordScreen(run.sought(), run.decodes());
}

bool RecordScreen::BeginBlock(BlockText& block, size_t records) {
  constexpr int kBlocksPerPause = 32;
  if (3 * std::exchange(passed_, 0) > std::exchange(records_, records))
    paused_blocks_ = kBlocksPerPause;
  if (paused_blocks_ > 0) {
    --paused_blocks_;
    return false;
  }
  if (!decodes_) return true;
  block.Classify();
  checks_ends_ = !block.IsAscii(block.text().data());
  // The Kelvin sign is a K too.
  return !checks_ends_ || (!ignores_case_ && block.IsUtf8(block.text().data()));
}

}  // namespace szl
