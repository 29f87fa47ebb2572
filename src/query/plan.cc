#include "query/plan.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "codec/time/parse.h"
#include "intrinsics/intrinsic.h"

namespace szl::query {
namespace {

using Function = Aggregate::Function;

std::optional<Aggregate> AggregateNamed(std::string_view word) {
  static constexpr std::pair<std::string_view, Function> kNames[] = {
      {"count", Function::kCount},  {"sum", Function::kSum}, {"mean", Function::kMean},
      {"avg", Function::kMean},     {"min", Function::kMin}, {"max", Function::kMax},
      {"unique", Function::kUnique}};
  for (const auto& [name, function] : kNames) {
    if (name == word) return Aggregate{function};
  }
  // The digits after the first two are decimals: p999 is the 99.9th percentile.
  const std::string digits(word == "median" ? "50" : word.starts_with('p') ? word.substr(1) : "");
  if (digits.empty() || digits.size() > 4 || !std::ranges::all_of(digits, absl::ascii_isdigit))
    return std::nullopt;
  if (digits.size() > 2 && digits.back() == '0' && digits != "100") return std::nullopt;
  const int steps = digits.size() <= 2 || digits == "100" ? 100
                    : digits.size() == 3                  ? 1000
                                                          : 10'000;
  return Aggregate{.function = Function::kPercentile, .step = std::stoi(digits), .steps = steps};
}

// Its words, joined by underscores.
std::string NameLike(Tokens tokens) {
  constexpr size_t kMostWords = 4;
  std::string name;
  size_t words = 0;
  for (const Token& token : tokens) {
    const bool is_number = token.kind == TokenKind::kNumber && !name.empty() &&
                           std::ranges::all_of(token.text, absl::ascii_isdigit);
    if ((IsWord(token) || is_number) && ++words <= kMostWords)
      name += fmt::format("{}{}", name.empty() ? "" : "_", token.text);
  }
  return name.empty() ? "value" : name;
}

bool IsSameText(Tokens a, Tokens b) {
  return std::ranges::equal(a, b, {}, &Token::text, &Token::text);
}

bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) != 0;
}

bool IsFunction(std::string_view name) {
  return FindIntrinsic(name) != nullptr ||
         IsOneOf(name, {"bool", "bytes", "fingerprint", "float", "format", "int", "string", "time",
                        "uint"});
}

constexpr std::string_view kAggregateNames = "count, sum, mean, min, max, median, p99 or unique";

bool IsBasic(std::string_view type) { return type.find_first_of(" {[") == std::string_view::npos; }

}  // namespace

std::string TypeOf(const Aggregate& aggregate) {
  if (aggregate.function == Function::kMean) return "float";
  const bool counts = aggregate.function == Function::kCount ||
                      aggregate.function == Function::kCountIf ||
                      aggregate.function == Function::kUnique;
  return counts ? "int" : aggregate.argument->type;
}

Plan::Plan(const Query& query, const InputSample& sample, Diagnostics& diagnostics)
    : sample_(sample), diagnostics_(diagnostics), expressions_(sample, diagnostics) {
  // Fields come first, so that they get their own names.
  if (!query.condition.empty()) condition_ = expressions_.IsTrue(query.condition);
  for (const Column& key : query.keys) {
    const std::string name = NameOfColumn(key);
    keys_.emplace_back(name, &VariableFor(key.expression, name));
  }
  for (const Column& column : query.aggregates) {
    Output& output = outputs_.emplace_back(Output{NameOfColumn(column), column.expression});
    output.result.place = SpanOf(column.expression);
    ValueOf(output);
  }
  for (Output& output : outputs_)
    output.result.name =
        output.only != nullptr ? output.only->name : expressions_.ClaimName(output.name);
  CheckHasNoAggregate(query);
  // Lines that do not match the pattern must not count, even if none of its groups is used.
  if (expressions_.RecordFields().empty() && !sample.pattern.empty() &&
      !sample.record_fields().empty())
    expressions_.Require(sample.fields[0], outputs_[0].result.place);
}

// In the condition, the name of a column would be taken for a field that no record has.
void Plan::CheckHasNoAggregate(const Query& query) {
  for (const FieldUse& use : expressions_.fields()) {
    const std::string& name = use.field.name;
    const auto mentions_it = [&](const Column& column) {
      return std::ranges::count(column.expression, name, &Token::text) != 0;
    };
    if (sample_.records == 0 || sample_.Find(name) != nullptr ||
        std::ranges::count(outputs_, name, &Output::name) == 0 ||
        std::ranges::any_of(query.keys, mentions_it) ||
        (name != "count" && std::ranges::any_of(query.aggregates, mentions_it)))
      continue;
    diagnostics_.Error(use.place,
                       "`where` chooses records, so it cannot test the aggregate `{}`; {}", name,
                       kHowToFilterRows);
  }
}

std::string Plan::NameOfColumn(const Column& column) {
  if (!column.name.empty() && column_names_.contains(column.name))
    diagnostics_.Error(SpanOf(column.expression), "two columns are named `{}`", column.name);
  const std::string preferred = column.name.empty() ? NameLike(column.expression) : column.name;
  std::string name = preferred;
  for (int i = 2; !column_names_.insert(name).second; ++i)
    name = fmt::format("{}_{}", preferred, i);
  return name;
}

Variable& Plan::VariableFor(Tokens tokens, const std::string& preferred) {
  const ProgramText value = expressions_.ThreeValued(tokens);
  const auto known = std::ranges::find_if(
      variables_, [&](const Variable& variable) { return variable.value.text() == value.text(); });
  if (known != variables_.end()) return *known;
  const bool is_field =
      std::ranges::count(expressions_.fields(), value.text(), &FieldUse::variable) != 0;
  return variables_.emplace_back(
      Variable{is_field ? value.text() : expressions_.ClaimName(preferred), value, SpanOf(tokens),
               is_field, expressions_.CheckConversions(tokens)});
}

// Null unless one starts at `at`, which it then moves to its last token.
const Aggregate* Plan::TakeAggregate(Tokens tokens, size_t& at) {
  const size_t first = at;
  std::optional<Aggregate> aggregate =
      IsWord(tokens[at]) ? AggregateNamed(absl::AsciiStrToLower(std::string(tokens[at].text)))
                         : std::nullopt;
  if (!aggregate) return nullptr;
  if (at + 1 < tokens.size() && tokens[at + 1].text == "(") {
    const size_t close = ClosingBracket(tokens, at + 1);
    aggregate->tokens = tokens.subspan(at + 2, close - at - 2);
    if (Split(aggregate->tokens, {","}).size() > 1) return nullptr;  // Such as max(a, b).
    if (aggregate->tokens.size() == 1 && aggregate->tokens[0].text == "*") aggregate->tokens = {};
    at = close;
  }
  const Tokens whole = tokens.subspan(first, at + 1 - first);
  if (aggregate->function == Function::kCount && !aggregate->tokens.empty())
    aggregate->function = Function::kCountIf;
  for (const Aggregate& known : aggregates_) {
    const auto identity = [](const Aggregate& each) {
      return std::tuple(each.function, each.step, each.steps);
    };
    if (identity(known) == identity(*aggregate) && IsSameText(known.tokens, aggregate->tokens))
      return &known;
  }
  if (!aggregate->tokens.empty()) {
    aggregate->argument = &VariableFor(aggregate->tokens, "value");
  } else if (aggregate->function != Function::kCount) {
    diagnostics_.Error(SpanOf(whole), "`{0}` needs a value, as in `{0}(size)`", whole[0].text);
  }
  aggregate->name = expressions_.ClaimName(NameLike(whole));
  return &aggregates_.emplace_back(*aggregate);
}

// Where there is a division, aggregates and dividends that are ints become floats, so that nothing
// is cut off.
ProgramText Plan::ValueOf(Output& output) {
  const Tokens tokens = output.tokens;
  const bool divides =
      std::ranges::any_of(tokens, [](const Token& token) { return token.text == "/"; });
  const bool is_typed = variables_.empty() || !variables_[0].type.empty();
  ProgramText text;
  bool has_aggregate = false;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const size_t first = at;
    const Aggregate* const aggregate = TakeAggregate(tokens, at);
    if (aggregate == nullptr) {
      const Token& token = tokens[at];
      const std::string_view next = at + 1 < tokens.size() ? tokens[at + 1].text : "";
      if (IsWord(token) && !IsConstantOrConnective(token.text) &&
          (next != "(" || !IsFunction(token.text))) {
        diagnostics_.Error(
            token.span, "`{}` is not an aggregate; {}", token.text,
            next == "("
                ? fmt::format("write {}", kAggregateNames)
                : fmt::format("put it after `by`, or write one such as `max({})`", token.text));
        return {};
      }
      text += Verbatim(token, at == 0);
      const bool is_decimal =
          std::ranges::all_of(token.text, absl::ascii_isdigit) && !token.text.starts_with('0');
      if (next == "/" && is_decimal) text += ".0";
      continue;
    }
    has_aggregate = true;
    if (first == 0 && at + 1 == tokens.size()) output.only = aggregate;
    const bool widens = divides && output.only == nullptr && is_typed &&
                        diagnostics_.error_count() == 0 &&
                        IsOneOf(TypeOf(*aggregate), {"int", "uint"});
    text += first > 0 && tokens[first].follows_space ? " " : "";
    text += ProgramText(widens ? fmt::format("float({})", aggregate->name) : aggregate->name,
                        SpanOf(tokens.subspan(first, at + 1 - first)));
  }
  if (!has_aggregate)
    diagnostics_.Error(SpanOf(tokens), "this has no aggregate: {}", kAggregateNames);
  return text;
}

// Numbers among other text, and ambiguous dates such as 05/01/2025, are strings. Their order as
// text is not theirs.
void Plan::CheckOrder(const Variable& variable) {
  const auto use = std::ranges::find(expressions_.fields(), variable.name, &FieldUse::variable);
  if (use == expressions_.fields().end() || variable.type != "string") return;
  use->is_ranked = true;
  if (use->field.excess_of_numbers > 0 && use->field.varies_in_width) {
    return diagnostics_.Error(
        variable.place,
        "`{0}` is text such as \"{1}\", which does not sort by number; write `float({0})`, with "
        "--ignore_undefs if some are not numbers, or write `string({0})`",
        use->field.name, use->field.example);
  }
  TimeZone utc = TimeZone::Utc();
  const std::string date = use->field.example.substr(0, use->field.example.find(':'));
  for (const std::string_view form :
       {"%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d %b %Y", "%d-%b-%Y"}) {
    if (!ParseFormattedTime(form, date, utc) &&
        !ParseFormattedTime(std::string(form) + " %H", date, utc))
      continue;
    return diagnostics_.Error(
        variable.place,
        "`{0}` is text such as \"{1}\", which does not sort by date; say how to read it, as in "
        "`parsetime(\"{2}\", {0})`, or write `string({0})`",
        use->field.name, use->field.example, form);
  }
}

void Plan::SetRecordTypes(const std::map<std::string, std::string>& types) {
  for (Variable& variable : variables_) {
    variable.type = types.at(variable.name);
    if (!IsBasic(variable.type))
      diagnostics_.Error(
          variable.place,
          "this is of the type `{}`; a query groups and aggregates only basic values",
          variable.type);
  }
  for (const Aggregate& aggregate : aggregates_) {
    if (aggregate.function == Function::kMin || aggregate.function == Function::kMax ||
        aggregate.function == Function::kPercentile) {
      CheckOrder(*aggregate.argument);
    }
    if (aggregate.function != Function::kSum && aggregate.function != Function::kMean) continue;
    const std::string& type = aggregate.argument->type;
    if (type == "int" || type == "uint" || type == "float" || !IsBasic(type)) continue;
    diagnostics_.Error(aggregate.argument->place, "this is a {}, not a number; {}", type,
                       type == "bool"   ? "`count(CONDITION)` counts"
                       : type == "time" ? "`int(...)` gives its microseconds"
                                        : "`float(...)` converts it");
  }
  for (Output& output : outputs_) output.result.value = ValueOf(output);
}

void Plan::SetOutputTypes(const std::map<std::string, std::string>& types) {
  for (Output& output : outputs_) {
    output.result.type = types.at(output.result.name);
    if (!IsBasic(output.result.type))
      diagnostics_.Error(output.result.place,
                         "this is of the type `{}`; a column holds only basic values",
                         output.result.type);
  }
}

}  // namespace szl::query
