#include "query/bind/aggregates.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "query/bind/barrier.h"
#include "query/bind/expressions.h"
#include "query/bind/fields.h"
#include "query/bind/readings.h"

namespace szl::query {
namespace {

struct Aggregate {
  // How its arguments are read, which also decides the type of its result.
  enum class Input : uint8_t {
    kCounted,
    kSummed,
    kAveraged,
    kOrdered,
    kAny,
    kRanked,
    kPair,
    kKeys
  };

  std::string_view name;  // In a `group` table.
  Input input;
  double percentile = 0;
};
using Input = Aggregate::Input;

// The digits after the first two are decimals: p999 is the 99.9th. So p500 would be the 50th, and
// is more likely a mistake.
std::optional<double> PercentileNamed(std::string_view name) {
  if (name == "median") return 50;
  if (name == "p100") return 100;
  const std::string digits(name.starts_with('p') ? name.substr(1) : "");
  if (digits.empty() || digits.size() > 4 || !std::ranges::all_of(digits, absl::ascii_isdigit) ||
      (digits.size() > 2 && digits.ends_with('0')))
    return std::nullopt;
  return std::stoi(digits) / (digits.size() == 4 ? 100.0 : digits.size() == 3 ? 10.0 : 1.0);
}

std::optional<Aggregate> AggregateOf(const ast::Expr& expr) {
  static constexpr std::pair<std::string_view, Aggregate> kAggregates[] = {
      {"count", {"count", Input::kCounted}},
      {"sum", {"sum", Input::kSummed}},
      {"mean", {"mean", Input::kAveraged}},
      {"avg", {"mean", Input::kAveraged}},
      {"stddev", {"stddev", Input::kAveraged}},
      {"min", {"min", Input::kOrdered}},
      {"max", {"max", Input::kOrdered}},
      {"first", {"first", Input::kAny}},
      {"last", {"last", Input::kAny}},
      {"argmin", {"argmin", Input::kPair}},
      {"argmax", {"argmax", Input::kPair}},
      {"unique", {"distinct", Input::kKeys}},
      {"approx_unique", {"approx_distinct", Input::kKeys}},
  };
  const auto* call = std::get_if<ast::Call>(&expr.node);
  const auto* callee = call ? std::get_if<ast::Identifier>(&call->callee->node) : nullptr;
  if (callee == nullptr) return std::nullopt;
  const std::string name = absl::AsciiStrToLower(std::string(callee->name));
  for (const auto& [word, aggregate] : kAggregates) {
    if (word != name) continue;
    if (aggregate.input == Input::kOrdered && call->arguments.size() > 1) return std::nullopt;
    return aggregate;
  }
  constexpr std::string_view kApproximate = "approx_";
  const bool is_approximate = name.starts_with(kApproximate);
  const auto percentile = PercentileNamed(name.substr(is_approximate ? kApproximate.size() : 0));
  if (!percentile) return std::nullopt;
  return Aggregate{is_approximate ? "approx_percentile" : "percentile", Input::kRanked,
                   *percentile};
}

// Percentile calls with equal keys have the same input, and so can share a state.
std::string PercentileKey(const Context& context, const Aggregate& aggregate,
                          const ast::Expr& call) {
  const std::string written = Written(context, call);
  return std::string(aggregate.name) + written.substr(written.find('('));
}

void CheckArgumentCount(const Context& context, const Aggregate& aggregate, const ast::Call& call,
                        Span span) {
  const size_t count = call.arguments.size();
  const std::string_view name = context.TextOf(call.callee->span);
  if (aggregate.input == Input::kPair) {
    if (count != 2) context.Fail(span, "`{0}` takes two values, as in `{0}(path, size)`", name);
  } else if (count == 0 && aggregate.input != Input::kCounted) {
    context.Fail(span, "`{0}` needs a value, as in `{0}(size)`", name);
  } else if (count > 1 && aggregate.input != Input::kKeys) {
    context.Fail(span, "`{}` takes one value", name);
  }
}

// A condition counts where it is true, and any other value where it is present. Untyped text may be
// either, so it counts unless it says "false".
const Term* BindCounted(Context& context, const ast::Expr& argument) {
  TermPool& terms = context.terms;
  const auto* name = std::get_if<ast::Identifier>(&argument.node);
  if (name != nullptr && name->name == ast::kAllColumns) return terms.Bool(true);
  const Term* value = Read(context, BindColumn(context, argument));
  if (value->kind() == Kind::kBool) return value;
  if (value->kind() != Kind::kVerbatim) return terms.Present(value);
  const auto is_not = [&](std::string_view text) {
    return terms.Binary(Kind::kBool, "!=", value, terms.String(text));
  };
  return terms.Binary(Kind::kBool, "&&",
                      terms.Binary(Kind::kBool, "&&", is_not("false"), is_not("False")),
                      is_not("FALSE"));
}

const Term* BindValue(Context& context, Input input, const ast::Expr& argument) {
  if (input == Input::kCounted) return BindCounted(context, argument);
  const Operand operand = BindColumn(context, argument);
  if (input == Input::kAny) return Read(context, operand);
  if (input == Input::kKeys) return ReadKey(context, operand);
  if (input == Input::kOrdered) return ReadOrdered(context, operand);
  const Term* value = ReadQuantity(context, operand);
  if (value->kind() == Kind::kTime && input != Input::kRanked)
    return Read(context, {operand.span, value}, Kind::kNumber);
  return value->kind() == Kind::kUint ? Read(context, operand, Kind::kNumber) : value;
}

const Term* MakeTuple(TermPool& terms, std::span<const std::string> names, Terms parts) {
  Type* tuple = terms.NewTuple();
  for (size_t i = 0; i < parts.size(); ++i) tuple->fields.push_back({names[i], parts[i]->type});
  return terms.Make(Term::Form::kList, tuple, "", std::move(parts));
}

// What is emitted for one row. For a row that the aggregate's `where` leaves out, it is absent, and
// is not computed.
const Term* BindInput(Context& context, Input input, const ast::Call& call) {
  TermPool& terms = context.terms;
  const Term* condition = call.filter ? BindCondition(context, *call.filter) : nullptr;
  if (call.arguments.empty()) return condition ? condition : terms.Bool(true);
  Terms parts;
  std::vector<std::string> names;
  for (const ast::Argument& argument : call.arguments) {
    const Input own = input != Input::kPair ? input : parts.empty() ? Input::kAny : Input::kOrdered;
    const Term* value = BindValue(context, own, *argument.value);
    parts.push_back(condition ? terms.Only(condition, value) : value);
    names.push_back(
        FreeName(IdentifierLike(NameLike(context, *argument.value)),
                 [&](const std::string& each) { return std::ranges::count(names, each); }));
  }
  if (input == Input::kPair) names = {"value", "by"};
  return parts.size() == 1 ? parts[0] : MakeTuple(terms, names, std::move(parts));
}

const Type* ResultOf(TermPool& terms, Input input, const Term& value) {
  const Kind kind = value.kind();
  switch (input) {
    case Input::kCounted:
    case Input::kKeys:
      return BasicType(Kind::kInt);
    case Input::kSummed:
      return terms.OptionalOf(kind == Kind::kFloat || kind == Kind::kDuration ? kind
                                                                              : Kind::kNumber);
    case Input::kAveraged:
      return terms.OptionalOf(kind == Kind::kDuration ? kind : Kind::kFloat);
    default:
      return terms.OptionalOf(value.type);
  }
}

std::string NameInTable(const Context& context, const ast::Expr& aggregate) {
  const ast::NamedExpr* column = context.grouping->column;
  if (column != nullptr && column->value == &aggregate && !column->name.text.empty())
    return std::string(column->name.text);
  return IsBareCount(aggregate) ? "count" : NameLike(context, aggregate);
}

const Term* AddPercentile(Context& context, const Aggregate& aggregate, const ast::Expr& call,
                          const Term* input) {
  TermPool& terms = context.terms;
  Grouping& grouping = *context.grouping;
  const std::set<double>& all = grouping.percentiles.at(PercentileKey(context, aggregate, call));
  TableColumn column = {NameInTable(context, call), input,
                        fmt::format("{}({})", aggregate.name, fmt::join(all, ", "))};
  const Type* result = terms.OptionalOf(input->type);
  if (all.size() == 1) return AddColumn(context, grouping.barrier, std::move(column), result);
  column.name = "percentiles";
  const Term* shared = AddColumn(context, grouping.barrier, std::move(column), terms.NewTuple());
  const std::string field =
      absl::StrReplaceAll(fmt::format("p{}", aggregate.percentile), {{".", "_"}});
  return terms.Member(shared, {field, result});
}

}  // namespace

bool IsAggregateCall(const ast::Expr& expr) { return AggregateOf(expr).has_value(); }

bool IsBareCount(const ast::Expr& expr) {
  const auto* name = std::get_if<ast::Identifier>(&expr.node);
  return name != nullptr && absl::AsciiStrToLower(std::string(name->name)) == "count";
}

void FindPercentiles(const Context& context, const ast::Expr& column, Grouping& grouping) {
  const std::optional<Aggregate> aggregate = AggregateOf(column);
  if (aggregate && aggregate->input == Input::kRanked)
    grouping.percentiles[PercentileKey(context, *aggregate, column)].insert(aggregate->percentile);
  for (const ast::Expr* operand : ast::OperandsOf(column))
    FindPercentiles(context, *operand, grouping);
}

Operand BindAggregate(Context& context, const ast::Expr& expr) {
  TermPool& terms = context.terms;
  if (context.grouping == nullptr) {
    if (const auto column = FindWritten(context, *context.scope, Written(context, expr)))
      return *column;
    context.Fail(expr.span,
                 "an aggregate stands only among a stage's columns; name it there, and use the "
                 "name in the next stage, as in `n: count by path | where n > 9`");
  }
  Grouping& grouping = *context.grouping;
  if (IsBareCount(expr)) {
    return {expr.span, AddColumn(context, grouping.barrier,
                                 {NameInTable(context, expr), terms.Bool(true), "count"},
                                 BasicType(Kind::kInt))};
  }

  const Aggregate aggregate = *AggregateOf(expr);
  const auto& call = std::get<ast::Call>(expr.node);
  CheckArgumentCount(context, aggregate, call, expr.span);
  const Term* input = [&] {
    const Override rows(context.scope, &grouping.rows);
    const Override no_nesting(context.grouping, nullptr);
    const Override within(context.is_within_aggregate, true);
    return BindInput(context, aggregate.input, call);
  }();
  if (aggregate.input == Input::kRanked)
    return {expr.span, AddPercentile(context, aggregate, expr, input)};

  const Term& value = aggregate.input == Input::kPair ? *input->operands[0] : *input;
  std::string name(aggregate.name);
  if (context.options.is_migrated && name == "approx_distinct") name += "(131072)";
  Term* result =
      AddColumn(context, grouping.barrier, {NameInTable(context, expr), input, std::move(name)},
                ResultOf(terms, aggregate.input, value));
  result->appearance = value.appearance;
  return {expr.span, result};
}

// The sum is needed before the first row can be given, so it takes a pass of its own, which repeats
// the steps so far.
Operand BindTotal(Context& context, const ast::Call& call, Span span) {
  TermPool& terms = context.terms;
  if (call.arguments.size() != 1) context.Fail(span, "write this as in `total(n)`");
  if (context.source == nullptr) {
    context.Fail(span,
                 "`total` adds up a column of a grouping, as in `n: count by status | status, "
                 "n / total(n)`; the sum over all records is `sum`");
  }
  if (context.is_within_aggregate)
    context.Fail(span, "compute `total` in a stage before the aggregate that uses it");
  const Term* value = BindValue(context, Input::kSummed, *call.arguments[0].value);
  const std::string name = "total_" + NameLike(context, *call.arguments[0].value);

  Table& table = context.plan.tables.emplace_back(
      Table{.is_grouped = true, .name = context.plan.ClaimName("totals")});
  table.columns = {{"sum", value, "sum"}};
  context.source->has_other_readers = true;

  Term* sum = terms.Atom(ResultOf(terms, Input::kSummed, *value), table.name + "[].sum");
  sum->is_invariant = false;
  const Term* total = terms.Declare(context.plan.ClaimName(name), sum, Variable::Lifetime::kPass);
  context.plan.passes.push_back({context.pass.source, context.pass.steps, &table, total->variable});
  return {span, total};
}

}  // namespace szl::query
