// Which conversions the language has, and what parameter each takes.
#include <optional>

#include "base/assert.h"
#include "intrinsics/conversion.h"
#include "intrinsics/conversion/basic.h"
#include "intrinsics/conversion/composite.h"
#include "intrinsics/json.h"
#include "intrinsics/proto.h"
#include "intrinsics/time.h"
#include "types/equality.h"
#include "types/flattening.h"
#include "types/kind_set.h"
#include "types/spelling.h"

namespace szl {
namespace {

struct Parameter {
  std::string_view meaning;
  Kind kind;
  bool required = false;
};

constexpr Parameter kNoParameter = {"", Kind::kVoid};
constexpr Parameter kBase = {"a base", Kind::kInt};
constexpr Parameter kZone = {"a time zone", Kind::kString};
constexpr Parameter kEncoding = {"an encoding", Kind::kString};
constexpr Parameter kPacking = {"an encoding such as \"varint\"", Kind::kString, true};
constexpr Parameter kUnicode = {"the encoding \"unicode\"", Kind::kString, true};
// Those of an array's conversion are those of its elements'.
constexpr Parameter kOfElements = {"", Kind::kError};

struct Rule {
  Routine (*bind)(const CallSite&);
  Parameter parameter = kNoParameter;
  Status (*check)(const CallSite&) = nullptr;
};

struct BasicRule {
  KindSet from;
  KindSet to;
  Rule rule;
};

using enum Kind;
constexpr KindSet kIntegers = Kinds(kInt, kUint);

constexpr BasicRule kBasicRules[] = {
    {kIntegers | Kinds(kBool, kTime, kFingerprint), kIntegers, {BindSameBits}},
    {kIntegers, Kinds(kTime, kFingerprint), {BindSameBits}},
    {kIntegers, Kinds(kFloat), {BindIntegerToFloat}},
    {Kinds(kFloat), kIntegers, {BindFloatToInteger}},

    {Kinds(kString), kIntegers | Kinds(kFingerprint), {BindStringToInteger, kBase}},
    {Kinds(kString), Kinds(kFloat), {BindStringToFloat}},
    {Kinds(kString), Kinds(kBool), {BindStringToBool}},
    {Kinds(kString), Kinds(kTime), {BindStringToTime, kZone}},
    {Kinds(kString), Kinds(kBytes), {BindStringToBytes, kEncoding}},

    {kIntegers, Kinds(kString), {BindIntegerToString, kBase}},
    {Kinds(kTime), Kinds(kString), {BindTimeToString, kZone}},
    {Kinds(kBytes), Kinds(kString), {BindBytesToString, kEncoding}},
    {Kinds(kBool, kFloat, kFingerprint, kNumber, kDuration, kArray, kMap, kTuple, kFunction),
     Kinds(kString),
     {BindDisplay}},

    {kIntegers, Kinds(kBytes), {BindIntegerToBytes, kPacking}},
    {Kinds(kBytes), kIntegers, {BindBytesToInteger, kPacking}},
    {Kinds(kFingerprint), Kinds(kBytes), {BindIntegerToBytes}},
    {Kinds(kBytes), Kinds(kFingerprint), {BindBytesToInteger}},

    {kIntegers | Kinds(kFloat), Kinds(kNumber), {BindToNumber}},
    {Kinds(kNumber), kIntegers | Kinds(kFloat), {BindFromNumber}},
    {Kinds(kNumber), Kinds(kTime), {BindNumberToTime}},
    {Kinds(kTime), Kinds(kDuration), {BindTimeToDuration}},
    {Kinds(kDuration), Kinds(kTime), {BindDurationToTime}},
    {Kinds(kString, kVerbatim), Kinds(kNumber, kDuration), {BindTextToValue}},

    {Kinds(kVerbatim), kIntegers | Kinds(kFloat, kBool), {BindTextToValue}},
    {Kinds(kVerbatim), Kinds(kTime), {BindTextToValue, kZone}},
    {Kinds(kVerbatim), Kinds(kString), {BindVerbatimToString}},
    {Kinds(kVerbatim), Kinds(kBytes), {BindTextToBytes}},
    {Kinds(kString, kBytes), Kinds(kVerbatim), {BindTextToBytes}},
    {kIntegers | Kinds(kBool, kFloat, kTime, kFingerprint, kNumber, kDuration),
     Kinds(kVerbatim),
     {BindToVerbatim}},
};

bool IsArrayOfInt(const Type& type) {
  return type.kind == kArray && type.element.type->kind == kInt;
}

// Arrays and maps take their elements only from and to basic types and whole tuples.
bool ConvertsElements(const CallSite& site) {
  const Type& from = *site.arguments[0].type;
  const Type& to = *site.result;
  if (from.kind != kArray) return false;
  const Type& element = *from.element.type;
  const auto suits = [&](const Type& target) {
    return (element.is_simple() && target.is_simple()) || SameType(element, target);
  };
  if (to.kind == kMap) return suits(*to.key.type) && suits(*to.element.type);
  if (to.kind != kArray) return to.kind == kTuple;
  const Type& target = *to.element.type;
  return suits(target) || ReadsOptionalTexts(from, to) || IsProtoConversion(element, target) ||
         IsJsonConversion(ElementConversions(site)[0]);
}

Status CheckElements(const CallSite& site) {
  const Type& from = *site.arguments[0].type;
  // Arrays within arrays fill tuples within tuples, with a conversion for each field.
  Status status = from.element.type->kind == kArray ? CheckFlattens(*site.result) : Status();
  for (const CallSite& element : ElementConversions(site)) {
    if (status.ok()) status = CheckConversion(element);
  }
  if (status.ok()) return {};
  return Error("cannot convert {} to {}: {}", Spell(from), Spell(*site.result), status.message());
}

std::optional<Rule> FindRule(const CallSite& site) {
  const Type& from = *site.arguments[0].type;
  const Type& to = *site.result;
  if (IsJsonConversion(site)) return Rule{BindJsonConversion, kEncoding, CheckJsonConversion};

  if (IsProtoConversion(from, to)) {
    return Rule{BindProtoConversion, kNoParameter, CheckProtoConversion};
  }
  if (to.kind == kTime && IsTimeMessage(from)) return Rule{BindMessageToTime};
  if (SameTypeIgnoringProto(from, to)) return Rule{BindRetype};
  if (ConvertsElements(site)) {
    if (to.kind == kArray) return Rule{BindArrayToArray, kOfElements, CheckElements};
    return Rule{to.kind == kMap ? BindArrayToMap : BindArrayToTuple, kNoParameter, CheckElements};
  }
  if (from.kind == kString && IsArrayOfInt(to)) return Rule{BindStringToCodes, kUnicode};
  if (IsArrayOfInt(from) && to.kind == kString) return Rule{BindCodesToString, kEncoding};
  // Only text of no type yet can turn out to be absent.
  const Kind target = from.kind == kVerbatim && !to.plain().is_text() ? to.plain().kind : to.kind;
  for (const BasicRule& basic : kBasicRules) {
    if (Includes(basic.from, from.kind) && Includes(basic.to, target)) return basic.rule;
  }
  return std::nullopt;
}

Status CheckParameters(const CallSite& site, const Parameter& parameter) {
  if (parameter.kind == kOfElements.kind) return {};
  const size_t given = site.arguments.size() - 1;
  const bool fits = given == 0 ? !parameter.required
                               : given == 1 && parameter.kind != kNoParameter.kind &&
                                     site.arguments[1].type->kind == parameter.kind;
  if (fits) return {};
  const std::string conversion = fmt::format("converting {} to {}", Spell(*site.arguments[0].type),
                                             Spell(site.result->plain()));
  if (parameter.kind == kNoParameter.kind) return Error("{} takes no parameter", conversion);
  return Error("{} {} one {} parameter, {}", conversion,
               parameter.required ? "needs" : "takes only", Spell(*BasicType(parameter.kind)),
               parameter.meaning);
}

}  // namespace

Status CheckConversion(const CallSite& site) {
  const std::optional<Rule> rule = FindRule(site);
  if (!rule) {
    const Type& from = *site.arguments[0].type;
    const bool lacks_format =
        (from.kind == kBytes || from.kind == kString) && site.result->kind == kTuple;
    return Error(
        "cannot convert {} to {}{}", Spell(from), Spell(site.result->plain()),
        lacks_format ? R"( without a format: a constant such as "json", "csv" or "combined")" : "");
  }
  SZL_RETURN_IF_ERROR(CheckParameters(site, rule->parameter));
  return rule->check != nullptr ? rule->check(site) : Status();
}

Routine BindConversion(const CallSite& site) {
  const std::optional<Rule> rule = FindRule(site);
  SZL_ASSERT(rule.has_value());
  return rule->bind(site);
}

}  // namespace szl
