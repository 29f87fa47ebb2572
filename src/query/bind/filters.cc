// `where`, and the flags that stand for one.
#include <algorithm>

#include "codec/duration.h"
#include "codec/time/parse.h"
#include "query/bind/expressions.h"
#include "query/bind/readings.h"
#include "query/bind/stages.h"

namespace szl::query {
namespace {

constexpr std::string_view kUsualNames[] = {
    "time", "ts", "timestamp", "eventtime", "datetime", "timegenerated", "t", "date"};

std::string NameOfTimeField(const Context& context, Span span) {
  const Schema& schema = *context.options.schema;
  if (!schema.time_field.empty()) return schema.time_field;
  std::vector<const SchemaField*> found;
  for (const std::string_view name : kUsualNames) {
    const SchemaField* field = schema.Find(name);
    if (field != nullptr && std::ranges::count(found, field) == 0) found.push_back(field);
  }
  if (found.size() == 1) return found[0]->name;
  if (found.empty() && schema.is_blank) return std::string(kUsualNames[0]);
  context.Fail(span,
               "--since and --until need the time of a record, but {}; start the query as in "
               "`where time({}) >= now - 15m |`",
               found.empty()
                   ? "no field has a usual name for it"
                   : fmt::format("it may be `{}` or `{}`", found[0]->name, found[1]->name),
               found.empty() ? "FIELD" : found[0]->name);
}

// Records beyond the sample may use a different one of kUsualNames, so each record's time comes
// from the first of those fields that it has.
const Term* BindTimeOfRecord(Context& context, Span span) {
  TermPool& terms = context.terms;
  const Schema& schema = *context.options.schema;
  const Operand field = BindName(context, NameOfTimeField(context, span), span);
  if (schema.is_closed || !schema.time_field.empty() || KindOf(field) != Kind::kVerbatim)
    return Read(context, field, Kind::kTime);
  const Term* text = nullptr;
  for (size_t i = std::size(kUsualNames); i-- > 0;) {
    const Term* own = Read(context, BindName(context, kUsualNames[i], span), Kind::kVerbatim);
    text = text == nullptr ? own : terms.Conditional(terms.Present(own), own, text);
  }
  return Read(context, {span, text}, Kind::kTime);
}

const Term* BindMoment(Context& context, std::string_view flag, const std::string& text,
                       Span span) {
  TermPool& terms = context.terms;
  const Kind kind = KindOfText(text);
  const Operand constant = {span, terms.String(text)};
  // A small number is more likely a duration that lacks its unit than a time in 1970.
  constexpr size_t kFewestEpochDigits = 9;
  if (kind == Kind::kTime || (kind == Kind::kNumber && text.size() >= kFewestEpochDigits))
    return Read(context, constant, Kind::kTime);
  if (kind != Kind::kDuration || text.starts_with('-')) {
    context.Fail(span,
                 "--{}={} is neither a time such as 2025-03-14T08:00, nor a duration such as 15m",
                 flag, text);
  }
  return terms.Binary(Kind::kTime, "-", Now(context), Read(context, constant, kind));
}

// The instant that BindMoment's term stands for. Nothing if the flag was not given.
std::optional<uint64_t> InstantOf(const BindOptions& options, const std::string& text) {
  if (KindOfText(text) == Kind::kDuration)
    return options.now -
           std::min<uint64_t>(options.now, *ReadDuration(text) / kNanosPerMicrosecond);
  TimeZone zone = TimeZone::Find(options.library.time_zone).value_or(TimeZone::Utc());
  return ParseAnyTime(text, zone);
}

}  // namespace

void BindStage(Context& context, const ast::WhereStage& stage, Span /*span*/) {
  context.pass.steps.emplace_back(Filter{BindCondition(context, *stage.condition)});
}

void BindPeriod(Context& context, Span span) {
  TermPool& terms = context.terms;
  const BindOptions& options = context.options;
  if (options.since.empty() && options.until.empty()) return;
  Term* value = At(span, terms.Copy(*BindTimeOfRecord(context, span)),
                   "--since and --until need the time of each record");
  const Term* time = terms.Declare(context.plan.ClaimName("stamp"), value);
  const auto keep = [&](std::string_view op, std::string_view flag, const std::string& text) {
    if (text.empty()) return;
    const Term* moment =
        Hoist(context, flag == "since" ? "SINCE" : "UNTIL", BindMoment(context, flag, text, span));
    context.pass.steps.emplace_back(Filter{terms.Binary(Kind::kBool, op, time, moment)});
  };
  keep(">=", "since", options.since);
  keep("<", "until", options.until);
  context.plan.traits.period = {InstantOf(options, options.since).value_or(0),
                                InstantOf(options, options.until).value_or(UINT64_MAX)};
}

}  // namespace szl::query
