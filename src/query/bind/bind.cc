#include "query/bind/bind.h"

#include "query/bind/context.h"
#include "query/bind/fields.h"
#include "query/bind/readings.h"
#include "query/bind/stages.h"

namespace szl::query {
namespace {

// A field that no record can have is an error now. One that the sample lacks may yet come.
void SettleMentions(Context& context) {
  for (const auto& [path, mention] : context.mentions) {
    if (mention.is_tested) continue;
    if (mention.is_impossible)
      context.Fail(mention.field.span, "there is no field `{}`; {}", path, mention.field.advice);
    context.plan.traits.unseen_fields.push_back(mention.field);
  }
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

  // Every record is converted if a line that --pattern does not match must be noticed, or if we
  // must learn whether any has a field.
  const bool checks_pattern = context.options.has_pattern && !schema.fields.empty();
  if (checks_pattern && !context.plan.traits.reads_fields)
    Read(context, MemberOf(context, record, schema.fields[0]));
  std::vector<Step>& steps = context.plan.passes[0].steps;
  if (checks_pattern) {
    // A variable that is undefined stops nothing until it is used.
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
