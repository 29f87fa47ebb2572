// `COLUMNS [by KEYS] [where CONDITION]`: a row for each group, or with no aggregate for each row.
#include <algorithm>

#include "query/bind/aggregates.h"
#include "query/bind/barrier.h"
#include "query/bind/expressions.h"
#include "query/bind/fields.h"
#include "query/bind/readings.h"
#include "query/bind/stages.h"

namespace szl::query {
namespace {

// What a stage's columns hold outside any aggregate's brackets.
struct Contents {
  bool has_aggregate_call = false;
  bool has_bare_count = false;
  bool has_value_of_row = false;
};

void Survey(const Context& context, const ast::Expr& expr, Contents& contents) {
  const auto* name = std::get_if<ast::Identifier>(&expr.node);
  const auto* call = std::get_if<ast::Call>(&expr.node);
  if (IsBareCount(expr)) {
    contents.has_bare_count = true;
  } else if (name != nullptr) {
    contents.has_value_of_row |=
        name->name == ast::kAllColumns || IsKnown(*context.scope, name->name);
  } else if (RepeatsColumn(context, expr)) {
    contents.has_value_of_row = true;
  } else if (IsAggregateCall(expr)) {
    contents.has_aggregate_call = true;
  } else {
    contents.has_value_of_row |= call != nullptr && context.TextOf(call->callee->span) == "total";
    for (const ast::Expr* operand : ast::OperandsOf(expr)) Survey(context, *operand, contents);
  }
}

// A bare `count` counts rows, unless there is a column of that name and it stands beside others.
bool IsGrouping(const Context& context, const ast::ColumnsStage& stage) {
  Contents contents;
  for (const ast::NamedExpr& column : stage.columns) Survey(context, *column.value, contents);
  const bool is_count_a_column = contents.has_value_of_row && IsKnown(*context.scope, "count");
  return !stage.keys.empty() || contents.has_aggregate_call ||
         (contents.has_bare_count && !is_count_a_column);
}

bool Mentions(const ast::Expr& expr, std::string_view name) {
  const auto* identifier = std::get_if<ast::Identifier>(&expr.node);
  return (identifier != nullptr && identifier->name == name) ||
         std::ranges::any_of(ast::OperandsOf(expr),
                             [&](const ast::Expr* operand) { return Mentions(*operand, name); });
}

bool UsesResult(const Context& context, const ast::ColumnsStage& stage, bool is_grouping) {
  Contents contents;
  Survey(context, *stage.condition, contents);
  if (is_grouping && (contents.has_aggregate_call ||
                      (contents.has_bare_count && !IsKnown(*context.scope, "count"))))
    return true;
  const auto is_tested = [&](const ast::NamedExpr& column) {
    const std::string_view name = column.name.text;
    return Mentions(*stage.condition, name) && !IsKnown(*context.scope, name) &&
           !Mentions(*column.value, name);
  };
  return std::ranges::any_of(stage.columns, is_tested) ||
         std::ranges::any_of(stage.keys, is_tested);
}

// The condition chooses the rows that go into a stage, so it cannot see what the stage computes.
void BindOwnCondition(Context& context, const ast::ColumnsStage& stage, bool is_grouping,
                      Span span) {
  if (stage.condition == nullptr) return;
  if (UsesResult(context, stage, is_grouping)) {
    const auto list = [&](const std::vector<ast::NamedExpr>& items) {
      const ast::NamedExpr& first = items.front();
      const Span start = first.name.text.empty() ? first.value->span : first.name.span;
      return std::string(context.TextOf(Join(start, items.back().value->span)));
    };
    context.Fail(stage.condition->span,
                 "this `where` chooses the rows that go into the stage; to test what comes out, "
                 "write `{}{} | where {}`",
                 list(stage.columns), stage.keys.empty() ? "" : " by " + list(stage.keys),
                 context.TextOf(stage.condition->span));
  }
  BindStage(context, ast::WhereStage{stage.condition}, span);
}

// Null unless the value is a quotient that nothing rounds or compares.
const ast::Expr* FindQuotient(const Context& context, const ast::Expr& expr) {
  static constexpr std::string_view kRounding[] = {"bucket", "ceil",  "floor", "format",
                                                   "int",    "round", "trunc", "uint"};
  using enum TokenKind;
  ast::Exprs operands = ast::OperandsOf(expr);
  if (const auto* binary = std::get_if<ast::Binary>(&expr.node)) {
    const TokenKind op = binary->op.kind;
    if (op == kSlash) return &expr;
    if (op != kPlus && op != kMinus && op != kStar && op != kPercent) return nullptr;
  } else if (const auto* call = std::get_if<ast::Call>(&expr.node)) {
    if (std::ranges::count(kRounding, context.TextOf(call->callee->span)) != 0) return nullptr;
  } else if (const auto* choice = std::get_if<ast::Conditional>(&expr.node)) {
    operands = {choice->then, choice->otherwise};
  }
  for (const ast::Expr* operand : operands) {
    if (const ast::Expr* quotient = FindQuotient(context, *operand)) return quotient;
  }
  return nullptr;
}

const Term* BindKey(Context& context, const ast::Expr& expr) {
  if (const Term* kind = BindTemplateKey(context, expr)) return kind;
  const Term* key = ReadKey(context, BindColumn(context, expr));
  if (key->constant && key->kind() == Kind::kInt)
    context.Fail(expr.span, "this is a constant; write the key itself, and not its position");
  const ast::Expr* quotient = context.options.is_migrated ? nullptr : FindQuotient(context, expr);
  if (quotient != nullptr && key->kind() != Kind::kBool && key->kind() != Kind::kTime) {
    const auto& division = std::get<ast::Binary>(quotient->node);
    context.Fail(quotient->span,
                 "`/` does not round, so each value would be a group of its own; for ranges, write "
                 "`bucket({}, {})`",
                 context.TextOf(division.left->span), context.TextOf(division.right->span));
  }
  return key;
}

// Puts a column's value in a variable, so that it is computed once however often it is used.
Operand Shared(Context& context, const std::string& name, Operand value) {
  const auto declare = [&context, name](const Term* term) {
    if (term->is_invariant || term->size <= 2) return term;
    return static_cast<const Term*>(
        context.terms.Declare(context.plan.ClaimName(IdentifierLike(name)), term));
  };
  if (value.term != nullptr) value.term = declare(value.term);
  if (value.choice) {
    // Share the function by pointer. Copying it would copy every function that it captures, which
    // doubles the cost with each stage.
    value.choice = [declare, choose = std::make_shared<decltype(value.choice)>(value.choice),
                    known = std::make_shared<std::map<Kind, const Term*>>()](Kind kind) {
      const Term*& term = (*known)[kind];
      if (term == nullptr) term = declare((*choose)(kind));
      return term;
    };
  }
  return value;
}

// The columns of one stage, in a scope that its later columns can see.
class ColumnList {
 public:
  ColumnList(Context& context, const ast::ColumnsStage& stage, const Scope* outer)
      : context_(context), scope_(context.scopes.emplace_back(Scope{.outer = outer})) {
    for (const auto* list : {&stage.keys, &stage.columns}) {
      for (const ast::NamedExpr& column : *list) {
        const auto& [name, span] = column.name;
        if (!name.empty() && !taken_.emplace(name).second)
          context.Fail(span, "two columns are named `{}`", name);
      }
    }
  }

  const Scope& scope() const { return scope_; }

  // The column's explicit name, or else a unique one derived from its expression.
  std::string NameFor(const ast::NamedExpr& column) {
    if (!column.name.text.empty()) return std::string(column.name.text);
    const std::string wanted = NameLike(context_, *column.value);
    const std::string name =
        FreeName(wanted, [&](const std::string& each) { return taken_.contains(each); });
    taken_.insert(name);
    return name;
  }

  void Add(NamedOperand column) { scope_.columns.push_back(std::move(column)); }

  void AddComputed(const ast::NamedExpr& column) {
    NamedOperand added = {.value = BindColumn(context_, *column.value),
                          .written = Written(context_, *column.value)};
    added.name = NameFor(column);
    added.is_key = context_.grouping == nullptr && IsKeyOfRows(added.written);
    added.value = Shared(context_, added.name, added.value);
    Add(std::move(added));
  }

  // For `*`. The columns are not listed until they are printed, so a later stage can still name a
  // field that the sample lacks.
  void AddAll() {
    if (!std::exchange(has_all_, true)) scope_.leading_columns = scope_.columns.size();
  }
  bool has_all() const { return has_all_; }

  // Makes these columns the current scope. Without `*`, the input's columns go out of scope.
  void Finish() {
    if (!has_all_) scope_.outer = nullptr;
    context_.scope = &scope_;
  }

 private:
  bool IsKeyOfRows(const std::string& written) const {
    for (const Scope* scope = scope_.outer; scope != nullptr; scope = scope->outer) {
      for (const NamedOperand& column : scope->columns) {
        if (column.name + ' ' == written || column.written == written) return column.is_key;
      }
    }
    return false;
  }

  Context& context_;
  Scope& scope_;
  std::set<std::string, std::less<>> taken_;
  bool has_all_ = false;
};

void BindGrouping(Context& context, const ast::ColumnsStage& stage) {
  Grouping grouping = {NewBarrier(context, "groups", /*is_grouped=*/true), *context.scope};
  ColumnList list(context, stage, /*outer=*/nullptr);
  std::set<std::string> keys;
  for (const ast::NamedExpr& key : stage.keys) {
    const std::string name = list.NameFor(key);
    const Term* index = AddIndex(context, grouping.barrier, name, BindKey(context, *key.value));
    const std::string written = Written(context, *key.value);
    list.Add({name, {key.value->span, index}, /*is_key=*/true, written});
    keys.insert({written, name + ' '});
  }
  Cross(context, grouping.barrier);

  context.scope = &list.scope();
  const Override within(context.grouping, &grouping);
  for (const ast::NamedExpr& column : stage.columns)
    FindPercentiles(context, *column.value, grouping);
  for (const ast::NamedExpr& column : stage.columns) {
    // As in SQL, a key may be listed among the columns too.
    const bool is_key = column.name.text.empty() && !IsBareCount(*column.value) &&
                        keys.contains(Written(context, *column.value));
    grouping.column = &column;
    if (!is_key) list.AddComputed(column);
  }
  if (grouping.barrier.table->columns.empty())
    BindAggregate(context, {.node = ast::Identifier{"count"}});  // A `group` table needs one.
  list.Finish();
}

void BindProjection(Context& context, const ast::ColumnsStage& stage, Span span) {
  ColumnList list(context, stage, context.scope);
  context.scope = &list.scope();
  for (const ast::NamedExpr& column : stage.columns) {
    if (context.TextOf(column.value->span) != ast::kAllColumns || !column.name.text.empty()) {
      list.AddComputed(column);
    } else {
      list.AddAll();
    }
  }
  const auto is_constant = [](const NamedOperand& column) {
    return column.value.term != nullptr && column.value.term->is_invariant;
  };
  const std::vector<NamedOperand>& columns = list.scope().columns;
  if (!list.has_all() && std::ranges::all_of(columns, is_constant)) {
    const bool is_text = KindOf(columns[0].value) == Kind::kString;
    context.Fail(
        span, "this is the same for every row; {}",
        is_text ? fmt::format("to search for it, write `where line ~ {}`", context.TextOf(span))
                : "name a field, or an aggregate such as `count`");
  }
  list.Finish();
}

}  // namespace

void BindStage(Context& context, const ast::ColumnsStage& stage, Span span) {
  const bool is_grouping = IsGrouping(context, stage);
  BindOwnCondition(context, stage, is_grouping, span);
  is_grouping ? BindGrouping(context, stage) : BindProjection(context, stage, span);
}

}  // namespace szl::query
