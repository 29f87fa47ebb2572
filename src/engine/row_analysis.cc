#include "engine/row_analysis.h"

#include <algorithm>
#include <set>
#include <span>
#include <string_view>
#include <utility>

#include "check/walk.h"
#include "formats/format.h"
#include "intrinsics/intrinsic.h"
#include "runtime/number.h"

namespace szl {
namespace {

// Follows the code that a record can reach.
class RecordEffects final : public tree::Walker {
 public:
  explicit RecordEffects(const lower::Facts& facts) : facts_(facts) {}

  void Visit(const tree::Expr& expr) override {
    VisitParts(expr);
    if (const auto* call = std::get_if<tree::IntrinsicCall>(&expr.node))
      is_pure &= call->intrinsic->effect == Effect::kPure || call->intrinsic->name == "partition";
    if (const auto* part = std::get_if<tree::RecordPart>(&expr.node))
      is_pure &= part->which != tree::RecordPart::kInputKey;
    if (expr.type->kind != Kind::kFunction ||
        std::holds_alternative<tree::FunctionLiteral>(expr.node))
      return;
    const tree::Variable* const variable = tree::VariableOf(&expr);
    const lower::FunctionFacts* const known = variable ? facts_.Of(*variable).function : nullptr;
    is_pure &= known != nullptr;
    if (known != nullptr && followed_.insert(known).second) Walk(known->source->body);
  }

  void Visit(const tree::Stmt& stmt) override {
    VisitParts(stmt);
    const auto* emit = std::get_if<tree::Emit>(&stmt.node);
    if (emit == nullptr) return;
    const tree::Variable* const variable = tree::VariableOf(emit->table);
    const std::optional<size_t> table = variable ? facts_.Of(*variable).table : std::nullopt;
    is_pure &= table.has_value();
    if (table) tables.push_back(*table);
  }

  bool is_pure = true;
  std::vector<size_t> tables;

 private:
  const lower::Facts& facts_;
  std::set<const lower::FunctionFacts*> followed_;
};

// What one expression involves.
struct Ingredients final : tree::Walker {
  explicit Ingredients(const tree::Expr* expr) { Walk(expr); }

  void Visit(const tree::Expr& expr) override {
    VisitParts(expr);
    const tree::Variable* const variable = tree::VariableOf(&expr);
    const auto* part = std::get_if<tree::RecordPart>(&expr.node);
    varies_in_file |= (variable != nullptr && !variable->is_static) ||
                      (part != nullptr && part->which != tree::RecordPart::kInputFile);
    runs_statements |=
        tree::CalleeOf(expr) != nullptr || std::holds_alternative<tree::BlockExpr>(expr.node);
  }

  bool varies_in_file = false;
  bool runs_statements = false;
};

class ConditionFinder {
 public:
  ConditionFinder(const StaticValues& statics, RowPlan& plan) : statics_(statics), plan_(plan) {}

  // Adds conditions until a statement might do something.
  void Follow(std::span<const tree::Stmt* const> block) {
    for (size_t i = 0; i < block.size(); ++i) {
      if (const auto* declare = std::get_if<tree::Declare>(&block[i]->node)) {
        if (Ingredients(declare->initializer).runs_statements) return;
        if (record_ == nullptr && ConvertsRow(declare->initializer)) record_ = declare->variable;
        continue;
      }
      const auto* branch = std::get_if<tree::If>(&block[i]->node);
      if (branch == nullptr || !branch->otherwise.empty()) return;
      const bool leaves = branch->then.size() == 1 &&
                          std::holds_alternative<tree::Return>(branch->then[0]->node) &&
                          std::get<tree::Return>(branch->then[0]->node).value == nullptr;
      if (leaves ? !Add(Not(Gives(*branch->condition, true)))
                 : i + 1 < block.size() || !Require(*branch->condition))
        return;
      if (!leaves) Follow(branch->then);
    }
  }

  const tree::Variable* record() const { return record_; }

 private:
  using Op = RowCondition::Op;
  using Found = std::optional<RowCondition>;

  // Each test is a pass over the rows, where native code would stop at the first that settles it.
  static constexpr size_t kMostTests = 64;

  static bool ConvertsRow(const tree::Expr* expr) {
    const auto* convert = expr ? std::get_if<tree::Convert>(&expr->node) : nullptr;
    if (convert == nullptr || convert->arguments.size() != 2 || expr->type->plain().is_proto)
      return false;
    const auto* part = std::get_if<tree::RecordPart>(&convert->arguments[0]->node);
    const auto* name = std::get_if<tree::Literal>(&convert->arguments[1]->node);
    const Format* const format = name == nullptr ? nullptr : FindFormat(name->value.text);
    return part != nullptr && part->which == tree::RecordPart::kInput && format != nullptr &&
           format->columnar;
  }

  // Adds the condition's leading parts. False if a later part is not understood: that could fail on
  // a row, so what follows it must not drop one.
  bool Require(const tree::Expr& condition) {
    const auto* unwrap = std::get_if<tree::Unwrap>(&condition.node);
    if (unwrap != nullptr && unwrap->if_absent == tree::Unwrap::IfAbsent::kZero)
      return Require(*unwrap->operand);
    const auto* both = std::get_if<tree::Binary>(&Bare(condition).node);
    if (both != nullptr && both->op == tree::BinaryOp::kAndThen)
      return Require(*both->left) && Require(*both->right);
    if (const Ingredients of(&condition); !of.varies_in_file && !of.runs_statements) return true;
    return Add(Gives(condition, true));
  }

  bool Add(Found found) {
    if (!found) return false;
    plan_.condition.operands.push_back(*std::move(found));
    return true;
  }

  // Without what only passes an absence on.
  static const tree::Expr& Bare(const tree::Expr& expr) {
    if (const auto* lift = std::get_if<tree::Lift>(&expr.node)) return Bare(*lift->body);
    const tree::Expr* const operand = tree::LiftedOperandOf(expr);
    return operand == nullptr ? expr : Bare(*operand);
  }

  static Found Not(Found operand) {
    return operand ? Found({Op::kNot, {*std::move(operand)}}) : std::nullopt;
  }

  static Found Join(Op op, Found left, Found right) {
    if (!left || !right) return std::nullopt;
    if (left->op != op) left = RowCondition{op, {*std::move(left)}};
    left->operands.push_back(*std::move(right));
    return left;
  }

  // The rows for which a bool, or an optional one, is present and is `result`.
  Found Gives(const tree::Expr& lifted, bool result) {
    const tree::Expr& expr = Bare(lifted);
    const auto as_wanted = [&](Found if_true) {
      return result ? std::move(if_true) : Not(std::move(if_true));
    };
    if (const auto* unwrap = std::get_if<tree::Unwrap>(&expr.node)) {
      if (unwrap->if_absent != tree::Unwrap::IfAbsent::kZero) return std::nullopt;
      return as_wanted(Gives(*unwrap->operand, true));
    }
    if (const auto* present = std::get_if<tree::Present>(&expr.node)) {
      if (IsRecord(*present->operand)) return as_wanted(RowCondition{Op::kAll});
      const std::optional<size_t> field = FieldOf(*present->operand);
      return field ? as_wanted(RowCondition{.op = Op::kPresent, .field = *field}) : std::nullopt;
    }
    if (const auto* unary = std::get_if<tree::Unary>(&expr.node))
      return unary->op == tree::UnaryOp::kNot ? Gives(*unary->operand, !result) : std::nullopt;
    const auto* binary = std::get_if<tree::Binary>(&expr.node);
    if (binary != nullptr && binary->op >= tree::BinaryOp::kAndThen) {
      const bool needs_both = (binary->op == tree::BinaryOp::kAndThen) == result;
      return Join(needs_both ? Op::kAll : Op::kAny, Gives(*binary->left, result),
                  Gives(*binary->right, result));
    }

    Found test = ++tests_ <= kMostTests ? TestOf(expr) : std::nullopt;
    if (!test || result != (binary != nullptr && binary->op == tree::BinaryOp::kNotEqual))
      return test;
    const RowCondition is_present = {.op = Op::kPresent, .field = test->field};
    return Join(Op::kAll, Not(std::move(test)), is_present);
  }

  // `!=` is taken for `==`.
  Found TestOf(const tree::Expr& expr) const {
    if (const std::optional<size_t> field = FieldOf(expr))
      return RowCondition{Op::kCompare,   {}, *field, Kind::kBool, Value::Bool(true),
                          {.equal = true}};
    if (const auto* call = std::get_if<tree::IntrinsicCall>(&expr.node)) {
      static constexpr std::pair<std::string_view, Op> kSearches[] = {
          {"contains", Op::kContains},
          {"startswith", Op::kStartsWith},
          {"endswith", Op::kEndsWith}};
      for (const auto& [name, op] : kSearches) {
        if (call->intrinsic->name == name)
          return Test(op, *call->arguments[0], *call->arguments[1]);
      }
    }
    using enum tree::BinaryOp;
    const auto* binary = std::get_if<tree::Binary>(&expr.node);
    if (binary == nullptr || binary->op < kEqual) return std::nullopt;
    const tree::BinaryOp op = binary->op;
    const RowCondition::Orders orders = {.less = op == kLess || op == kLessEqual,
                                         .equal = op != kLess && op != kGreater,
                                         .greater = op == kGreater || op == kGreaterEqual};
    if (Found test = Test(Op::kCompare, *binary->left, *binary->right, orders)) return test;
    return Test(Op::kCompare, *binary->right, *binary->left,
                {.less = orders.greater, .equal = orders.equal, .greater = orders.less});
  }

  Found Test(Op op, const tree::Expr& subject, const tree::Expr& other,
             RowCondition::Orders orders = {}) const {
    const Type& type = other.type->plain();
    const std::optional<Value> constant = ValueOf(other);
    const tree::Expr* const converted = ConvertedBy(subject);
    const std::optional<size_t> field = FieldOf(converted == nullptr ? subject : *converted);
    if (!field || !constant || !type.is_simple() || subject.type->plain().kind != type.kind ||
        type.kind == Kind::kVerbatim)
      return std::nullopt;
    if (converted != nullptr && type.kind != Kind::kNumber && type.kind != Kind::kFloat &&
        type.kind != Kind::kTime)
      return std::nullopt;
    // The filter sees a NUL where the program sees U+FFFD.
    if (type.is_text() ? orders.less || orders.greater ||
                             constant->text().find("\uFFFD") != std::string_view::npos
                       : op != Op::kCompare)
      return std::nullopt;
    return RowCondition{op, {}, *field, type.kind, *constant, orders};
  }

  // The `x` of `T(x)`, or null.
  static const tree::Expr* ConvertedBy(const tree::Expr& expr) {
    const auto* convert = std::get_if<tree::Convert>(&Bare(expr).node);
    return convert != nullptr && convert->arguments.size() == 1 ? convert->arguments[0] : nullptr;
  }

  bool IsRecord(const tree::Expr& expr) const {
    return record_ != nullptr && tree::VariableOf(&Bare(expr)) == record_;
  }

  std::optional<size_t> FieldOf(const tree::Expr& expr) const {
    const auto* select = std::get_if<tree::Select>(&Bare(expr).node);
    return select != nullptr && IsRecord(*select->tuple) ? std::optional(select->field)
                                                         : std::nullopt;
  }

  std::optional<Value> ValueOf(const tree::Expr& lifted) const {
    const tree::Expr& expr = Bare(lifted);
    const Type& type = expr.type->plain();
    if (const auto* literal = std::get_if<tree::Literal>(&expr.node))
      return type.is_text() ? Value::Bytes(literal->value.text) : Value{literal->value.bits};
    if (const tree::Variable* const variable = tree::VariableOf(&expr)) {
      const Value* const value = variable->is_static ? statics_(*variable) : nullptr;
      if (value == nullptr || expr.type->is_optional()) return std::nullopt;
      return type.is_scalar() ? Value{value->word} : *value;
    }
    const tree::Expr* const converted = ConvertedBy(expr);
    if (converted == nullptr || type.kind != Kind::kNumber) return std::nullopt;
    const std::optional<Value> value = ValueOf(*converted);
    const Kind from = converted->type->plain().kind;
    if (value && from == Kind::kInt) return Number::Int(value->as_int()).value();
    if (value && from == Kind::kFloat) return Number::Float(value->as_float()).value();
    return std::nullopt;
  }

  const StaticValues& statics_;
  RowPlan& plan_;
  const tree::Variable* record_ = nullptr;
  size_t tests_ = 0;
};

}  // namespace

std::optional<std::vector<size_t>> TablesOfPureRecords(const tree::Program& program,
                                                       const lower::Facts& facts) {
  RecordEffects effects(facts);
  effects.Walk(program.main);
  return effects.is_pure ? std::optional(std::move(effects.tables)) : std::nullopt;
}

void FindRowCondition(const tree::Program& program, const StaticValues& statics, RowPlan& plan) {
  ConditionFinder finder(statics, plan);
  finder.Follow(program.main);
  if (!plan.condition.operands.empty()) plan.tuple = &finder.record()->type->plain();
}

}  // namespace szl
