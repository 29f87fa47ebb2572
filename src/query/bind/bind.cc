#include "query/bind/bind.h"

#include <absl/strings/ascii.h>

#include "query/bind/context.h"
#include "query/bind/fields.h"
#include "query/bind/readings.h"
#include "query/bind/stages.h"

namespace szl::query {
namespace {

// A field that no record can have is an error. One that is only missing from the sample may appear
// later, so it is recorded for the job to check.
void SettleMentions(Context& context) {
  for (const auto& [path, mention] : context.mentions) {
    context.plan.traits.needs_all_fields |= mention.is_impossible;
    if (mention.is_tested) continue;
    if (mention.is_impossible)
      context.Fail(mention.field.span, "there is no field `{}`; {}", path, mention.field.advice);
    context.plan.traits.unseen_fields.push_back(mention.field);
  }
}

// A field hides the built-in name `line`. If the sample had no such field, a later record that has
// one stops the query, whose answer would otherwise depend on the order of the records.
Assertion AssertUnhidden(Context& context, const std::string& name, Span span) {
  TermPool& terms = context.terms;
  const Schema& schema = *context.options.schema;
  const Override unchanged(context.plan.traits.reads_fields, false);
  const Term* input = terms.Refer(terms.NewVariable("input"), BasicType(Kind::kBytes));
  const Conversion record = ConvertedRecord(context, schema, "probe", input, false, span);
  Term* field = terms.Copy(*Read(context, MemberOf(context, record.field, name), Kind::kVerbatim));
  field->operands = {record.variable->variable->value};  // Only records that need it are converted.
  const Term* is_hidden = terms.Make(Term::Form::kCall, BasicType(Kind::kBool), "def", {field});
  if (schema.records_name_fields) {
    const std::string word = name.substr(0, name.find('_'));
    const std::string spellings = fmt::format("{}|{}{}|{}", word, absl::ascii_toupper(word[0]),
                                              word.substr(1), absl::AsciiStrToUpper(word));
    const Term* has_word =
        terms.Call(Kind::kBool, "match",
                   {terms.String(spellings), terms.Call(Kind::kString, "string", {input})});
    is_hidden = terms.Binary(Kind::kBool, "&&", has_word, is_hidden);
  }
  const std::string message = fmt::format(
      "this record has a field `{0}`, which the first ones lack; write `field[\"{0}\"]` for it{1}",
      name,
      name == "line"    ? ", or `input` for the whole record"
      : name == "input" ? ", or `line` for the whole record"
                        : "");
  const Term* holds = terms.Make(Term::Form::kUnary, BasicType(Kind::kBool), "!", {is_hidden});
  return {At(span, terms.Call(Kind::kVoid, "assert", {holds, terms.String(message)}))};
}

void BindStages(Context& context, const ast::Query& query) {
  const Span whole = Join(query.stages.front().span, query.stages.back().span);
  const Schema& schema = *context.options.schema;
  context.scope = &ScopeOfRecords(context);
  const OpenField& record = *context.scope->record;
  BindPeriod(context, whole);
  for (const ast::Stage& stage : query.stages)
    std::visit([&](const auto& node) { BindStage(context, node, stage.span); }, stage.node);
  BindAnswer(context);
  context.plan.DropUnusedTotals();
  SettleMentions(context);

  // Records are normally converted only when a field is read. Convert them all if lines that do not
  // match --pattern must be reported, or to learn whether a field missing from the sample ever
  // occurs.
  const bool checks_pattern = context.options.has_pattern && !schema.fields.empty();
  if (checks_pattern && !context.plan.traits.reads_fields)
    Read(context, MemberOf(context, record, schema.fields[0]));
  std::vector<Step>& steps = context.plan.passes[0].steps;
  for (const auto& [name, span] : context.unhidden_names)
    steps.insert(steps.begin(), AssertUnhidden(context, name, span));
  if (checks_pattern) {
    // An undefined variable raises no error until it is used, so use it.
    steps.insert(steps.begin(), Filter{context.terms.Present(record.read(nullptr))});
  } else if (context.plan.traits.reads_fields && !context.plan.traits.unseen_fields.empty()) {
    steps.insert(steps.begin(), Evaluation{record.read(nullptr)->variable});
  }
}

}  // namespace

bool BindQuery(const ast::Query& query, const Sources& sources, std::span<const Token> tokens,
               const BindOptions& options, Diagnostics& diagnostics, Plan& plan) {
  Context context = {options, sources, tokens, diagnostics, plan};
  try {
    BindStages(context, query);
    return true;
  } catch (const BindFailure&) {
    return false;
  }
}

}  // namespace szl::query
