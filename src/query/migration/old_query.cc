#include "query/migration/old_query.h"

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "syntax/lexer.h"
#include "syntax/parse.h"

namespace szl::migration {
namespace {

using Function = OldAggregate::Function;

std::optional<OldAggregate> AggregateNamed(std::string_view written) {
  static constexpr std::pair<std::string_view, Function> kFunctions[] = {
      {"count", Function::kCount}, {"sum", Function::kSum}, {"mean", Function::kMean},
      {"avg", Function::kMean},    {"min", Function::kMin}, {"max", Function::kMax}};
  const std::string name = absl::AsciiStrToLower(std::string(written));
  for (const auto& [word, function] : kFunctions) {
    if (word == name) return OldAggregate{function, name};
  }
  if (name == "unique") return OldAggregate{Function::kUnique, "approx_unique"};
  const std::string digits = name == "median" ? "50" : name.starts_with('p') ? name.substr(1) : "";
  if (digits.empty() || digits.size() > 4 || !std::ranges::all_of(digits, absl::ascii_isdigit))
    return std::nullopt;
  const size_t steps = digits.size() == 4                      ? 10'000
                       : digits.size() == 3 && digits != "100" ? 1000
                                                               : 100;
  return OldAggregate{Function::kPercentile, "approx_" + name, "", std::stoul(digits), steps};
}

// The kind of table in which 1.1 kept an aggregate. Empty if that was the totals.
std::string_view KindOfTable(Function function) {
  switch (function) {
    case Function::kMin:
      return "min";
    case Function::kMax:
      return "max";
    case Function::kUnique:
      return "unique";
    case Function::kPercentile:
      return "quantile";
    default:
      return "";
  }
}

bool IsFloat(const SzlType& type) { return type.kind == SzlType::Kind::kFloat; }

Status Misfit() { return Error("its tables are not those of its text"); }

}  // namespace

// Repeats how 1.1 allocated the fields of the totals and the other tables: in order of appearance,
// with equal aggregates sharing one.
class OldQueryReader {
 public:
  explicit OldQueryReader(const Results& results) : text_(results.lineage.query.text) {
    for (const ResultTable& table : results.tables) {
      if (!table.is_hidden()) tables_.push_back(&table);
    }
  }

  Result<OldQuery> Read() && {
    const std::vector<Token> tokens = Lex(sources_.Add("<query>", text_), sources_, diagnostics_);
    const ast::Query parsed =
        diagnostics_.error_count() == 0 ? ParseQuery(tokens, diagnostics_) : ast::Query();
    const auto* stage = parsed.stages.size() == 1
                            ? std::get_if<ast::ColumnsStage>(&parsed.stages[0].node)
                            : nullptr;
    if (stage == nullptr) return Error("its text is no longer a query of one stage");
    if (!HasTotalsAndAnswer(*stage)) return Misfit();

    const SzlTableType& answer = tables_.back()->writer->type();
    ChoosePrefix(answer);
    for (const ast::NamedExpr& key : stage->keys)
      query_.keys_.push_back({answer.indices[query_.keys_.size()].name, TextOf(*key.value)});
    if (stage->condition != nullptr) query_.condition_ = TextOf(*stage->condition);
    for (const ast::NamedExpr& column : stage->columns) {
      const std::string& name = answer.element.type.fields[query_.outputs_.size()].name;
      query_.outputs_.push_back({name, RewriteOutput(*column.value, Divides(*column.value))});
    }
    if (!fits_ || fields_taken_ != totals().size() || tables_taken_ + 1 != tables_.size())
      return Misfit();
    return std::move(query_);
  }

 private:
  const std::vector<SzlField>& totals() const {
    return query_.totals_->writer->type().element.type.fields;
  }
  std::string TextOf(const ast::Expr& expr) const { return std::string(sources_.Text(expr.span)); }

  bool HasTotalsAndAnswer(const ast::ColumnsStage& stage) {
    if (tables_.size() < 2) return false;
    query_.totals_ = tables_[0];
    const SzlTableType& sums = tables_[0]->writer->type();
    const SzlTableType& answer = tables_.back()->writer->type();
    const auto is_basic = [](const SzlField& field) {
      return field.type.kind < SzlType::Kind::kArray;
    };
    return sums.kind == "sum" && sums.element.type.kind == SzlType::Kind::kTuple &&
           sums.indices.size() == 2 * stage.keys.size() &&
           std::ranges::all_of(sums.indices, is_basic) && std::ranges::all_of(totals(), is_basic) &&
           answer.indices.size() == stage.keys.size() &&
           answer.element.type.fields.size() == stage.columns.size();
  }

  void ChoosePrefix(const SzlTableType& answer) {
    const auto clashes = [&](const SzlField& column) {
      return column.name.starts_with(query_.prefix_);
    };
    while (std::ranges::any_of(answer.indices, clashes) ||
           std::ranges::any_of(answer.element.type.fields, clashes))
      query_.prefix_ += '_';
  }

  // Nothing unless the expression is an aggregate.
  std::optional<OldAggregate> AggregateIn(const ast::Expr& expr) const {
    const auto* call = std::get_if<ast::Call>(&expr.node);
    const auto* name = std::get_if<ast::Identifier>(&(call != nullptr ? *call->callee : expr).node);
    if (name == nullptr || (call != nullptr && call->arguments.size() > 1)) return std::nullopt;
    std::optional<OldAggregate> aggregate = AggregateNamed(name->name);
    if (aggregate && call != nullptr && !call->arguments.empty()) {
      aggregate->argument = TextOf(*call->arguments[0].value);
      absl::RemoveExtraAsciiWhitespace(&aggregate->argument);
      if (aggregate->argument == ast::kAllColumns) aggregate->argument.clear();
    }
    return aggregate;
  }

  bool Divides(const ast::Expr& expr) const {
    const auto* binary = std::get_if<ast::Binary>(&expr.node);
    return (binary != nullptr && binary->op.kind == TokenKind::kSlash) ||
           std::ranges::any_of(ast::OperandsOf(expr),
                               [&](auto* operand) { return Divides(*operand); });
  }

  // In a column that contains a `/`, 1.1 converted integer aggregates and literal dividends to
  // float.
  std::string RewriteOutput(const ast::Expr& expr, bool divides, bool is_whole_column = true) {
    if (std::optional<OldAggregate> found = AggregateIn(expr)) {
      const size_t number = Place(*std::move(found));
      const OldAggregate& aggregate = query_.aggregates_[number];
      const bool is_whole = aggregate.function == Function::kUnique ||
                            aggregate.type.kind == SzlType::Kind::kInt ||
                            aggregate.type.kind == SzlType::Kind::kUint;
      const std::string name = query_.NameOf(number);
      return divides && is_whole && !is_whole_column ? fmt::format("float({})", name) : name;
    }
    std::string text;
    uint32_t copied = expr.span.begin;
    const auto* binary = std::get_if<ast::Binary>(&expr.node);
    for (const ast::Expr* operand : ast::OperandsOf(expr)) {
      text += text_.substr(copied, operand->span.begin - copied);
      const std::string part = RewriteOutput(*operand, divides, /*is_whole_column=*/false);
      const bool is_dividend = binary != nullptr && binary->op.kind == TokenKind::kSlash &&
                               operand == binary->left &&
                               std::ranges::all_of(part, absl::ascii_isdigit);
      text += is_dividend ? part + ".0" : part;
      copied = operand->span.end;
    }
    return text.append(text_, copied, expr.span.end - copied);
  }

  // Finds where 1.1 stored the aggregate, and returns its index in `aggregates_`.
  size_t Place(OldAggregate aggregate) {
    std::vector<OldAggregate>& all = query_.aggregates_;
    const auto same = std::ranges::find_if(all, [&](const OldAggregate& known) {
      return known.function == aggregate.function && known.step == aggregate.step &&
             known.steps == aggregate.steps && IsSameQuery(known.argument, aggregate.argument);
    });
    if (same != all.end()) return same - all.begin();
    KindOfTable(aggregate.function).empty() ? PlaceInTotals(aggregate) : PlaceInTable(aggregate);
    all.push_back(std::move(aggregate));
    return all.size() - 1;
  }

  void PlaceInTotals(OldAggregate& aggregate) {
    if (aggregate.argument.empty()) return;
    if (aggregate.function != Function::kCount) {
      aggregate.sum_field = PlaceSum(aggregate);
      if (fits_) aggregate.type = totals()[aggregate.sum_field].type;
    }
    aggregate.count_field = FieldFor("count", aggregate.argument);
  }

  // A mean is stored as a float sum. A float `sum` of the same argument shares that field; an
  // integer one has its own, which is recognised by its name.
  size_t PlaceSum(const OldAggregate& aggregate) {
    const bool is_whole = aggregate.function == Function::kSum && fields_taken_ < totals().size() &&
                          !IsFloat(totals()[fields_taken_].type) &&
                          IsNamedAsSumOf(totals()[fields_taken_].name, aggregate.argument);
    return FieldFor(is_whole ? "whole sum" : "float sum", aggregate.argument);
  }

  // Such a name is `sum`, and then the first words of the argument.
  static bool IsNamedAsSumOf(const std::string& name, const std::string& argument) {
    const size_t start = argument.find_first_not_of("(- ");
    const auto is_in_word = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
    const std::string_view rest =
        std::string_view(argument).substr(std::min(start, argument.size()));
    const std::string word(rest.begin(), std::ranges::find_if_not(rest, is_in_word));
    return absl::AsciiStrToLower(name).starts_with("sum") && name.substr(3).starts_with('_' + word);
  }

  size_t FieldFor(std::string_view role, const std::string& argument) {
    const auto [field, is_new] = fields_.try_emplace({role, argument}, fields_taken_);
    if (is_new) ++fields_taken_;
    fits_ = fits_ && field->second < totals().size() &&
            IsFloat(totals()[field->second].type) == (role == "float sum");
    return field->second;
  }

  void PlaceInTable(OldAggregate& aggregate) {
    const std::string_view kind = KindOfTable(aggregate.function);
    const auto [table, is_new] =
        places_.try_emplace({kind, aggregate.steps, aggregate.argument}, tables_taken_);
    if (is_new) ++tables_taken_;
    aggregate.table = tables_[std::min(table->second, tables_.size() - 1)];
    const SzlTableType& type = aggregate.table->writer->type();
    aggregate.type = type.element.type;
    const auto rows = static_cast<int64_t>(aggregate.steps + 1);
    fits_ =
        fits_ && type.kind == kind && !aggregate.type.is_composite() &&
        (kind != "quantile" || type.parameter == rows) &&
        (aggregate.table->runs.empty() || type.indices == query_.totals_->writer->type().indices);
  }

  const std::string& text_;
  std::vector<const ResultTable*> tables_;
  Sources sources_;
  Diagnostics diagnostics_{sources_};
  OldQuery query_;

  std::map<std::pair<std::string_view, std::string>, size_t> fields_;
  std::map<std::tuple<std::string_view, size_t, std::string>, size_t> places_;
  size_t fields_taken_ = 1;  // The count of records.
  size_t tables_taken_ = 1;  // The totals.
  bool fits_ = true;
};

Result<OldQuery> OldQuery::Of(const Results& results) { return OldQueryReader(results).Read(); }

std::string OldQuery::NameOf(size_t aggregate) const {
  return fmt::format("{}a{}", prefix_, aggregate);
}

const SzlType& OldQuery::TypeOfKey(size_t key) const {
  return totals_->writer->type().indices[2 * key + 1].type;
}

// Each value is converted to the type that it had. Mostly it has that already, but the value of a
// partition does not, nor does arithmetic on ints.
std::string OldQuery::Rewritten() const {
  std::vector<std::string> aggregates;
  for (const OldAggregate& each : aggregates_) {
    const std::string type =
        each.table != nullptr || IsFloat(each.type) ? each.type.ToString() : "";
    aggregates.push_back(each.argument.empty()
                             ? each.name
                             : fmt::format("{}({}({}))", each.name, type, each.argument));
  }
  std::vector<std::string> keys;
  for (const NamedExpression& key : keys_)
    keys.push_back(fmt::format("{}({})", TypeOfKey(keys.size()).ToString(), key.value));
  return Join(aggregates, keys, condition_);
}

// A percentile is read from its old table, which may hold text, so the stand-in is the `min` of
// that one value.
std::string OldQuery::StandIn(Schema& schema) const {
  const auto add_field = [&](const SzlType& type) {
    const std::string name = fmt::format("value{}", schema.fields.size());
    return schema.fields.emplace_back(SchemaField{name, type.ToString()}).name;
  };
  std::vector<std::string> aggregates;
  for (const OldAggregate& each : aggregates_) {
    aggregates.push_back(fmt::format("{}({})",
                                     each.function == Function::kPercentile ? "min" : each.name,
                                     add_field(each.type)));
  }
  std::vector<std::string> keys;
  while (keys.size() < keys_.size()) keys.push_back(add_field(TypeOfKey(keys.size())));
  return Join(aggregates, keys, "");
}

// 1.1 put absent keys first, and gave no value for a column that failed.
std::string OldQuery::Join(const std::vector<std::string>& aggregates,
                           const std::vector<std::string>& keys,
                           const std::string& condition) const {
  std::string grouping;
  for (size_t i = 0; i < aggregates.size(); ++i)
    grouping += fmt::format("{}{}: {}", i == 0 ? "" : ", ", NameOf(i), aggregates[i]);
  std::string order;
  std::vector<std::string> columns;
  for (size_t i = 0; i < keys.size(); ++i) {
    const std::string name = fmt::format("{}k{}", prefix_, i);
    grouping += fmt::format("{} {}: {}", i == 0 ? " by" : ",", name, keys[i]);
    order += fmt::format("{0} def({1}), {1}", i == 0 ? " | sort" : ",", name);
    columns.push_back(fmt::format("{}: {}", keys_[i].name, name));
  }
  if (!condition.empty()) grouping += fmt::format(" where ({})", condition);
  for (const NamedExpression& output : outputs_)
    columns.push_back(fmt::format("{}: orelse({}, absent)", output.name, output.value));
  return fmt::format("{}{} | {}", grouping, order, fmt::join(columns, ", "));
}

}  // namespace szl::migration
