// Calls: conversions, the forms that treat absence specially, and the checks that a query makes of
// an intrinsic's arguments.
#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/suggest.h"
#include "codec/duration.h"
#include "codec/time/zone.h"
#include "formats/field_names.h"
#include "query/bind/aggregates.h"
#include "query/bind/expressions.h"
#include "query/bind/fields.h"
#include "query/bind/readings.h"
#include "types/spelling.h"

namespace szl::query {
namespace {

void RequireArguments(const Context& context, const ast::Call& call, size_t count,
                      std::string_view example, Span span) {
  if (call.arguments.size() != count) context.Fail(span, "write this as in `{}`", example);
}

Operand BindTested(Context& context, const ast::Expr& expr) {
  context.plan.traits.catches_failures = true;
  const Override within(context.is_within_test, true);
  return Bind(context, expr);
}

Term* OrElse(TermPool& terms, const Term* value, const Term* fallback) {
  Term* either = terms.Make(Term::Form::kCall, fallback->type, "orelse", {value, fallback});
  either->appearance = value->appearance;
  return either;
}

void CheckZone(const Context& context, const Operand& zone) {
  const Constant* name = ConstantOf(zone);
  if (name != nullptr && !TimeZone::Find(name->text))
    context.Fail(zone.span, "there is no time zone `{}`; write one such as \"Europe/Paris\"",
                 name->text);
}

void CheckStep(const Context& context, const Operand& step) {
  const Constant* size = ConstantOf(step);
  if (size != nullptr && !IsText(KindOf(step)) && static_cast<int64_t>(size->bits) <= 0)
    context.Fail(step.span, "the step must be above zero");
}

const Term* BindConversion(Context& context, Kind kind, const ast::Call& call, Span span) {
  TermPool& terms = context.terms;
  const std::string_view name = BasicTypeName(kind);
  if (call.arguments.empty()) context.Fail(span, "`{0}` needs a value, as in `{0}(x)`", name);
  Operand value = Bind(context, *call.arguments[0].value);
  const Kind own = KindOf(value);
  if (own == Kind::kDuration && IsNumeric(kind)) return Read(context, value, kind);

  // Most conversions use the query's checked reading. These cases call the language's own
  // conversion, which loses nothing for them.
  const bool has_parameter = call.arguments.size() > 1;
  const bool takes_bits = (kind == Kind::kInt || kind == Kind::kUint) &&
                          (own == Kind::kBool || own == Kind::kTime || own == Kind::kFingerprint);
  const bool is_printed = kind == Kind::kString && value.field == nullptr && !IsText(own) &&
                          own != Kind::kVoid && own != Kind::kFloat;
  if (!has_parameter && !takes_bits && !is_printed && kind != Kind::kFingerprint)
    return Read(context, value, kind);

  const bool is_untyped = own == Kind::kVerbatim;
  Terms arguments = {!is_untyped             ? Read(context, value)
                     : kind != Kind::kString ? Read(context, value, Kind::kString)
                                             : Read(context, value, Kind::kBytes)};
  for (const ast::Argument& argument : std::span(call.arguments).subspan(1)) {
    const Operand parameter = Bind(context, *argument.value);
    if (kind == Kind::kTime) CheckZone(context, parameter);
    arguments.push_back(Read(context, parameter));
  }
  return At(span, terms.Call(kind, name, std::move(arguments)));
}

// In a format with no types, a field may be an object in one record, an array in the next and text
// in a third. Anything but an array reads as an array that holds just itself.
const Term* LengthOfAnyShape(Context& context, const OpenField& field, Span span) {
  TermPool& terms = context.terms;
  const auto length = [&](const Term* value) {
    return At(span, terms.Call(Kind::kInt, "len", {value}));
  };
  const Type* text_type = terms.OptionalOf(Kind::kVerbatim);
  const Term* text = field.read(text_type);
  const Term* items = ReadArray(context, field, text_type);
  const Term* members = ReadMap(context, field, text_type);
  const Term* first = terms.Call(text_type, "element", {items, terms.Int(0)});
  return terms.Conditional(
      terms.Present(members), length(members),
      terms.Conditional(terms.Binary(Kind::kBool, "==", first, text), length(text), length(items)));
}

const Term* BindLength(Context& context, const Operand& value, Span span) {
  if (value.field != nullptr && value.field->alternatives) {  // Their formats may differ.
    const auto& [own, hidden] = *value.field->alternatives;
    const Term* has_own = context.terms.Present(Read(context, own));
    const Term* own_length = BindLength(context, own, span);
    return context.terms.Conditional(has_own, own_length, BindLength(context, hidden, span));
  }
  if (const OpenField* field = value.field; field != nullptr && KindOf(value) == Kind::kVerbatim) {
    const Type* element = context.terms.OptionalOf(DeclaredElementKind(*field));
    const bool is_array =
        IsDeclaredAs(*field, SchemaField::Shape::kArray) || field->path == kAllPositions;
    if (is_array || IsDeclaredAs(*field, SchemaField::Shape::kMap)) {
      const Term* whole = (is_array ? ReadArray : ReadMap)(context, *field, element);
      return At(span, context.terms.Call(Kind::kInt, "len", {whole}));
    }
    if (MayNest(*field)) return LengthOfAnyShape(context, *field, span);
  }
  const Term* measured = Read(context, value);
  if (HasNoParts(measured->kind()) && !IsText(measured->kind()))
    measured = Read(context, value, Kind::kString);
  return At(span, context.terms.Call(Kind::kInt, "len", {measured}));
}

// Each argument is read as its verb needs it.
const Term* BindFormat(Context& context, std::span<const Operand> arguments, Span span) {
  if (arguments.empty() || ConstantOf(arguments[0]) == nullptr)
    context.Fail(span, "`format` starts with a constant, as in `format(\"%.1f ms\", x)`");
  const std::string& format = ConstantOf(arguments[0])->text;
  Terms read = {arguments[0].term};
  size_t at = 0;
  for (const Operand& argument : arguments.subspan(1)) {
    char verb = '%';
    while (verb == '%' && (at = format.find('%', at)) != std::string::npos) {
      at = format.find_first_not_of("-+ #'0123456789.", at + 1);
      verb = at == std::string::npos ? 's' : format[at++];
    }
    const auto is_one_of = [&](std::string_view verbs) { return verbs.find(verb) != verbs.npos; };
    const bool is_open = IsText(KindOf(argument)) || IsNumeric(KindOf(argument));
    read.push_back(!is_open              ? Read(context, argument)
                   : is_one_of("eEfgG")  ? Read(context, argument, Kind::kFloat)
                   : is_one_of("diouxX") ? Read(context, argument, Kind::kInt)
                   : verb == 't'         ? Read(context, argument, Kind::kTime)
                                         : Read(context, argument, Kind::kString));
  }
  return At(span, context.terms.Call(Kind::kString, "format", std::move(read)));
}

// A pattern that is an argument may also be written as a program would write it: "\\d+".
Operand BindPatternArgument(Context& context, const ast::Expr& expr) {
  const std::string_view text = context.TextOf(expr.span);
  const bool has_doubled_backslash = text.find("\\\\") != std::string_view::npos;
  return (has_doubled_backslash ? Bind : BindPattern)(context, expr);
}

std::vector<Operand> BindArguments(Context& context, const Intrinsic& intrinsic,
                                   const ast::Call& call) {
  std::vector<Operand> arguments;
  for (const ast::Argument& argument : call.arguments) {
    const std::string parameter = NameOfParameter(intrinsic, arguments.size());
    const std::string_view text = context.TextOf(argument.value->span);
    const bool is_pattern = parameter == "pattern" ||
                            (parameter == "..." && intrinsic.name.starts_with("saw")) ||
                            (intrinsic.name == "regexreplace" && parameter == "replacement" &&
                             std::ranges::adjacent_find(text, [](char a, char b) {
                               return a == '\\' && absl::ascii_isdigit(b);
                             }) != text.end());
    Operand operand = (is_pattern ? BindPatternArgument : Bind)(context, *argument.value);
    if (parameter == "zone") CheckZone(context, operand);
    if (parameter == "step") CheckStep(context, operand);
    if (parameter == "period" && KindOf(operand) == Kind::kDuration && ConstantOf(operand)) {
      std::string period;
      AppendDuration(static_cast<int64_t>(ConstantOf(operand)->bits), period);
      operand.term = context.terms.String(period);
    }
    arguments.push_back(std::move(operand));
  }
  if (NameOfParameter(intrinsic, 0) == "pattern" && arguments.size() > 1 &&
      ConstantOf(arguments[0]) == nullptr && ConstantOf(arguments[1]) != nullptr) {
    context.Fail(arguments[0].span, "`{}` takes the pattern first, and then the text to search",
                 intrinsic.name);
  }
  return arguments;
}

// These intrinsics are undefined when the member or parameter is missing, which a query treats as
// absent. Invalid JSON or a failing argument must still be an error, so the subject is evaluated
// first, outside the orelse().
const Term* AbsentIfMissing(Context& context, std::string_view name, const Term* call) {
  TermPool& terms = context.terms;
  const bool reads_json = name == "jsonget" || name == "jsontype" || name == "jsonmembers";
  if ((!reads_json && name != "urlparam") || call->operands.size() < 2) return call;
  const Term* subject = call->operands[0];
  if (reads_json) subject = At(*call->origin, terms.Call(Kind::kString, "jsontype", {subject}));
  return terms.Only(terms.Present(subject), OrElse(terms, call, terms.Absent(call->type)));
}

[[noreturn]] void RefuseFunction(const Context& context, std::string_view name, Span span) {
  // What other tools call them.
  static constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {
      {"coalesce", "orelse"},   {"ifnull", "orelse"},      {"lower", "lowercase"},
      {"tolower", "lowercase"}, {"upper", "uppercase"},    {"toupper", "uppercase"},
      {"length", "len"},        {"date_trunc", "bucket"},  {"time_bucket", "bucket"},
      {"uniq", "unique"},       {"replace", "strreplace"}, {"log", "ln"}};
  const auto* synonym = std::ranges::find(kSynonyms, name, [](auto& pair) { return pair.first; });
  if (synonym != std::end(kSynonyms))
    context.Fail(span, "there is no function `{}`; did you mean `{}`?", name, synonym->second);
  std::vector<std::string_view> names = {"count", "sum", "mean", "median", "unique", "stddev"};
  for (const Intrinsic* intrinsic : AllIntrinsics()) names.push_back(intrinsic->name);
  if (const auto nearest = NearestName(name, names))
    context.Fail(span, "there is no function `{}`; did you mean `{}`?", name, *nearest);
  context.Fail(span, "there is no function `{}`; `szl --explain=` lists them", name);
}

}  // namespace

Operand BindCall(Context& context, const ast::Call& call, Span span) {
  TermPool& terms = context.terms;
  const auto* callee = std::get_if<ast::Identifier>(&call.callee->node);
  if (callee == nullptr) context.Fail(call.callee->span, "this is not a function");
  if (call.filter != nullptr)
    context.Fail(call.filter->span, "only an aggregate takes `where`; write `c ? a : absent`");

  const bool is_exact = FindIntrinsic(callee->name) != nullptr;
  const std::string name =
      is_exact ? std::string(callee->name) : absl::AsciiStrToLower(std::string(callee->name));
  if (const Kind kind = KindNamed(name, Kind::kError); kind != Kind::kError)
    return {span, BindConversion(context, kind, call, span)};
  if (name == "pattern") RefusePatternValue(context, span);
  if (name == "total") return BindTotal(context, call, span);
  if (name == "now" && call.arguments.empty()) return {span, Now(context)};
  if (name == "def" || name == "present") {
    RequireArguments(context, call, 1, "def(x)", span);
    const Term* value = Read(context, BindTested(context, *call.arguments[0].value));
    return {span, terms.Make(Term::Form::kCall, BasicType(Kind::kBool), name, {value})};
  }
  if (name == "orelse") {
    RequireArguments(context, call, 2, "orelse(x, 0)", span);
    const Operand value = BindTested(context, *call.arguments[0].value);
    return BindChoice(context, value, Bind(context, *call.arguments[1].value), span,
                      [&terms](const Term* a, const Term* b) { return OrElse(terms, a, b); });
  }

  const Intrinsic* intrinsic = FindIntrinsic(name);
  if (intrinsic == nullptr) RefuseFunction(context, name, call.callee->span);
  const std::vector<Operand> arguments = BindArguments(context, *intrinsic, call);
  if (name == "format") return {span, BindFormat(context, arguments, span)};
  if (name == "len" && arguments.size() == 1)
    return {span, BindLength(context, arguments[0], span)};
  return {span,
          AbsentIfMissing(context, name, CallIntrinsic(context, *intrinsic, arguments, span))};
}

}  // namespace szl::query
