#include "query/bind/readings.h"

#include <algorithm>
#include <bit>

#include "codec/duration.h"
#include "codec/time/parse.h"
#include "codec/value_text.h"
#include "formats/text_order.h"
#include "query/bind/fields.h"
#include "runtime/number.h"
#include "types/spelling.h"

namespace szl::query {
namespace {

[[noreturn]] void RefuseKind(const Context& context, const Operand& operand, Kind wanted) {
  const Kind kind = KindOf(operand);
  const std::string_view text = context.TextOf(operand.span);
  std::string remedy;
  if (IsNumeric(wanted) && kind == Kind::kBool) {
    remedy = fmt::format("; `count({})` counts the rows in which it is true", text);
  } else if (IsNumeric(wanted) && kind == Kind::kDuration) {
    remedy = "; divide it by a unit, such as `1s`";
  } else if (IsNumeric(wanted) && kind == Kind::kTime) {
    remedy = fmt::format("; `int({})` gives its microseconds since 1970", text);
  } else if (wanted == Kind::kDuration && IsNumeric(kind)) {
    remedy = "; give it a unit, as in `90s` or `ms * 1ms`";
  } else if (wanted == Kind::kBool && IsNumeric(kind)) {
    remedy = fmt::format("; compare it, as in `{} != 0`", text);
  }
  context.Fail(operand.span, "this is {}, not {}{}", Describe(kind), Describe(wanted), remedy);
}

Term* Convert(Context& context, const Operand& operand, const Term* value, Kind kind) {
  return At(operand.span, context.terms.Call(kind, BasicTypeName(kind), {value}));
}

// Such as 09:26:53.120.
bool IsStampWithNoDate(const Operand& operand) {
  const SchemaField* sampled = operand.field != nullptr ? operand.field->sampled : nullptr;
  return sampled != nullptr && sampled->name == "time" && sampled->sampled_type == "string" &&
         sampled->example.find(':') == 2 && AppearanceOf(operand) == Appearance::kDuration;
}

// A spreadsheet keeps a date as its days since 1900, and may export it so.
bool IsSerialDate(const Operand& operand) {
  constexpr double kDaysTo1970 = 25'569;
  constexpr double kDaysTo2100 = 73'051;
  const OpenField* field = operand.field;
  if (field == nullptr || field->sampled == nullptr || !field->schema->format->cells) return false;
  const std::optional<Number> days = ParseNumber(field->sampled->example);
  return days && days->ToFloat() >= kDaysTo1970 && days->ToFloat() < kDaysTo2100;
}

void CheckMayBeTime(const Context& context, const Operand& operand) {
  if (IsStampWithNoDate(operand)) {
    context.Fail(operand.span,
                 "this log's stamps have no date; they compare with the time since midnight, as in "
                 "`where time >= 9h30m`");
  }
  if (IsSerialDate(operand)) {
    context.Fail(operand.span,
                 "`{0}` holds numbers such as {1}; write `time(({0} - 25569) * 86400)` if they are "
                 "a spreadsheet's dates, or `time(number({0}))` if they are seconds since 1970",
                 context.TextOf(operand.span), operand.field->sampled->example);
  }
}

// Such a column is text, so that it keeps its digits, but arithmetic need not go by way of that.
bool IsLongDecimal(const Operand& operand) {
  const OpenField* field = operand.field;
  return field != nullptr && field->sampled != nullptr && field->schema->format->columnar &&
         field->sampled->sampled_type == "number" && !field->alternatives;
}

// Empty if the sample shows no such text. A later stage's column has no sample of its own, but a
// key keeps the name of its field.
std::string_view FalseExampleOf(const Context& context, const Operand& operand) {
  if (AppearanceOf(operand) != Appearance::kFalseOrder) return "";
  const OpenField* field = operand.field;
  for (const OpenField& each : context.fields) {
    if (field == nullptr && each.path == context.TextOf(operand.span)) field = &each;
  }
  if (field == nullptr || field->sampled == nullptr) return "";
  return field->sampled->order_signs.false_example;
}

// Parses untyped text. A placeholder such as `NA` is absent.
const Term* Parse(Context& context, const Operand& operand, Kind kind) {
  if (kind == Kind::kNumber && IsLongDecimal(operand))
    return operand.field->read(context.terms.OptionalOf(kind));
  const std::string_view function = BasicTypeName(kind);
  const Term* text = Read(context, operand, Kind::kVerbatim);
  if (kind == Kind::kNumber) text = WithPlainNumbers(context, text, operand.span);
  if (kind == Kind::kTime) CheckMayBeTime(context, operand);
  const std::string_view name = context.TextOf(operand.span);
  std::string remedy =
      kind == Kind::kTime ? HowToParseTime(FalseExampleOf(context, operand), name) : "";
  if (remedy.empty())
    remedy = fmt::format("to pass over such text, write `orelse({}({}), absent)`", function, name);
  return At(operand.span, context.terms.Call(context.terms.OptionalOf(kind), function, {text}),
            remedy);
}

const Term* ParseConstant(Context& context, const Operand& operand, Kind kind) {
  TermPool& terms = context.terms;
  const std::string& text = ConstantOf(operand)->text;
  TimeZone utc = TimeZone::Utc();
  if (const auto number = ParseNumber(text); number && kind == Kind::kNumber) {
    if (number->is_int()) return terms.Int(number->as_int());
    if (number->is_whole()) return Parse(context, operand, kind);
    return terms.Literal(Kind::kFloat, {std::bit_cast<uint64_t>(number->as_float())});
  }
  if (kind == Kind::kTime && ParseTime(text, utc)) {
    std::string literal = "T";
    AppendStringLiteral(text, literal);
    return At(operand.span, terms.Atom(BasicType(kind), literal));
  }
  if (kind == Kind::kTime && ParseNumber(text)) return Parse(context, operand, kind);
  if (const auto nanos = ReadDuration(text); nanos && kind == Kind::kDuration)
    return terms.Literal(kind, {static_cast<uint64_t>(*nanos)});
  if (kind == Kind::kBool && (text == "true" || text == "false")) return terms.Bool(text == "true");
  context.Fail(operand.span, "this text is not {}{}", Describe(kind),
               kind == Kind::kTime ? R"(; write one such as "2025-03-14 08:00:00")" : "");
}

const Term* ParseText(Context& context, const Operand& operand, Kind kind) {
  if (operand.choice) return operand.choice(kind);
  const bool is_constant = ConstantOf(operand) != nullptr;
  return is_constant ? ParseConstant(context, operand, kind) : Parse(context, operand, kind);
}

const Term* ReadAsText(Context& context, const Operand& operand, Kind kind) {
  TermPool& terms = context.terms;
  const Kind own = KindOf(operand);
  if (const Constant* constant = ConstantOf(operand);
      constant && kind == Kind::kBytes && IsText(own))
    return terms.Literal(kind, *constant);
  const bool reads_field_anew = !IsText(own) && operand.field != nullptr;
  const Term* text = reads_field_anew ? operand.field->read(terms.OptionalOf(Kind::kVerbatim))
                                      : Read(context, operand);
  if (!reads_field_anew && (!IsText(own) || (own == Kind::kBytes && kind == Kind::kString))) {
    // By way of verbatim, bytes that are not UTF-8 fail, and are not replaced.
    text = Convert(context, operand, text, Kind::kVerbatim);
  }
  if (text->kind() == kind) return text;
  const bool wraps_one = text->form == Term::Form::kCall && text->text == "verbatim";
  if (wraps_one && kind == Kind::kBytes && text->operands[0]->kind() == kind)
    return text->operands[0];
  Term* converted = Convert(context, operand, text, kind);
  if (kind == Kind::kString) converted->remedy = "if the input is not UTF-8, give --encoding";
  return converted;
}

}  // namespace

Kind KindOf(const Operand& operand) {
  if (operand.term != nullptr) return operand.term->kind();
  return operand.field != nullptr ? DeclaredKind(*operand.field) : Kind::kVerbatim;
}

Appearance AppearanceOf(const Operand& operand) {
  if (KindOf(operand) != Kind::kVerbatim || operand.choice) return Appearance::kUnknown;
  return operand.term != nullptr ? operand.term->appearance : operand.field->appearance;
}

const Constant* ConstantOf(const Operand& operand) {
  return operand.term != nullptr && operand.term->constant ? &*operand.term->constant : nullptr;
}

const Term* Read(Context& context, const Operand& operand) {
  TermPool& terms = context.terms;
  if (operand.choice) return operand.choice(Kind::kVerbatim);
  if (operand.term != nullptr)
    return KindOf(operand) == Kind::kVoid ? Read(context, operand, Kind::kVerbatim) : operand.term;
  if (IsDeclaredAs(*operand.field, SchemaField::Shape::kArray) &&
      DeclaredElementKind(*operand.field) != Kind::kVerbatim) {
    return ReadArray(context, *operand.field,
                     terms.OptionalOf(DeclaredElementKind(*operand.field)));
  }
  return operand.field->read(terms.OptionalOf(KindOf(operand)));
}

const Term* Read(Context& context, const Operand& operand, Kind kind) {
  TermPool& terms = context.terms;
  const Kind own = KindOf(operand);
  if (own == Kind::kVoid) {
    const Type* type = terms.OptionalOf(kind);
    return terms.Call(type, "convert", {terms.Atom(type, Spell(*type)), operand.term});
  }
  if (operand.field != nullptr && own == Kind::kVerbatim && IsText(kind)) {
    const Operand text = {operand.span, operand.field->read(terms.OptionalOf(own))};
    return Read(context, text, kind);
  }
  if (own == kind) return Read(context, operand);
  if (!HasNoParts(own)) RefuseKind(context, operand, kind);
  if (IsText(kind)) return ReadAsText(context, operand, kind);

  if (IsNumeric(kind)) {
    const Term* number = ReadNumeric(context, operand);
    if (number->kind() == kind) return number;
    if (number->constant && number->kind() == Kind::kInt && kind == Kind::kFloat) {
      const auto value = static_cast<double>(static_cast<int64_t>(number->constant->bits));
      return terms.Literal(kind, {std::bit_cast<uint64_t>(value)});
    }
    // By way of number, a value that is out of range fails, and does not wrap.
    if (kind != Kind::kFloat && number->kind() != Kind::kNumber)
      number = Convert(context, operand, number, Kind::kNumber);
    return number->kind() == kind ? number : Convert(context, operand, number, kind);
  }
  if (IsText(own) && kind != Kind::kFingerprint) return ParseText(context, operand, kind);
  if (IsNumeric(own) && kind == Kind::kTime)
    return Convert(context, operand, Read(context, operand, Kind::kNumber), kind);
  RefuseKind(context, operand, kind);
}

const Term* ReadNumeric(Context& context, const Operand& operand) {
  const Kind own = KindOf(operand);
  if (IsNumeric(own)) return Read(context, operand);
  if (own == Kind::kVoid) return Read(context, operand, Kind::kNumber);
  if (!IsText(own)) RefuseKind(context, operand, Kind::kNumber);
  return ParseText(context, operand, Kind::kNumber);
}

const Term* ReadQuantity(Context& context, const Operand& operand) {
  const Kind own = KindOf(operand);
  const Appearance appearance = AppearanceOf(operand);
  if (own == Kind::kTime || appearance == Appearance::kTime)
    return Read(context, operand, Kind::kTime);
  if (own == Kind::kDuration || appearance == Appearance::kDuration)
    return Read(context, operand, Kind::kDuration);
  return ReadNumeric(context, operand);
}

const Term* ReadKey(Context& context, const Operand& operand) {
  const Term* key = Read(context, operand);
  if (HasNoParts(key->kind())) return key;
  // A typed array is keyed by its JSON text, as an array in a JSON record is.
  if (operand.field != nullptr)
    return operand.field->read(context.terms.OptionalOf(Kind::kVerbatim));
  context.Fail(operand.span,
               "this is {}, not one value; `each x in {} |` gives a row for each element",
               Describe(key->kind()), context.TextOf(operand.span));
}

const Term* WithPlainNumbers(Context& context, const Term* text, Span span) {
  if (text->kind() != Kind::kVerbatim || text->appearance < Appearance::kPointNumber) return text;
  const char* mark = text->appearance == Appearance::kPointNumber   ? "."
                     : text->appearance == Appearance::kCommaNumber ? ","
                                                                    : "";
  return At(span,
            context.terms.Call(Kind::kVerbatim, "plainnumber", {text, context.terms.String(mark)}));
}

SortKey ReadSortKey(Context& context, const Operand& operand) {
  if (const std::string_view example = FalseExampleOf(context, operand); !example.empty())
    context.Fail(operand.span, "{}", ExplainFalseOrder(example, context.TextOf(operand.span)));
  const Term* key = ReadKey(context, operand);
  const Appearance appearance = std::max(AppearanceOf(operand), key->appearance);
  const bool is_in_doubt =
      appearance == Appearance::kUnsampled || appearance == Appearance::kFalseOrder;
  return {WithPlainNumbers(context, key, operand.span),
          is_in_doubt && key->kind() == Kind::kVerbatim};
}

const Term* WithOrderChecked(Context& context, const Term* text, Span span) {
  const Term* name = context.terms.String(context.TextOf(span));
  return At(span, context.terms.Call(Kind::kVerbatim, "sortable", {text, name}));
}

const Term* ReadOrdered(Context& context, const Operand& operand) {
  const SortKey key = ReadSortKey(context, operand);
  return key.needs_check ? WithOrderChecked(context, key.value, operand.span) : key.value;
}

const Term* CompareUntyped(Context& context, const Operand& a, const Operand& b) {
  const Term* left = ReadOrdered(context, a);
  Term* order = context.terms.Call(context.terms.OptionalOf(Kind::kInt), "comparevalues",
                                   {left, ReadOrdered(context, b)});
  return At(Join(a.span, b.span), order,
            fmt::format("say how to read them, as in `number({0})`, `time({0})` or `string({0})`",
                        context.TextOf(a.span)));
}

Kind KindOfText(std::string_view text) {
  TimeZone utc = TimeZone::Utc();
  if (ParseNumber(text)) return Kind::kNumber;
  if (ParseTime(text, utc)) return Kind::kTime;
  return ReadDuration(text) ? Kind::kDuration : Kind::kString;
}

std::string Describe(Kind kind) {
  if (IsNumeric(kind)) return "a number";
  if (IsText(kind)) return "text";
  switch (kind) {
    case Kind::kBool:
      return "a condition";
    case Kind::kArray:
      return "an array";
    case Kind::kMap:
      return "a map";
    case Kind::kTuple:
      return "a tuple";
    case Kind::kVoid:
      return "absent";
    default:
      return fmt::format("a {}", BasicTypeName(kind));
  }
}

}  // namespace szl::query
