#include "intrinsics/proto.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "codec/json/protobuf_forms.h"
#include "codec/proto/decoder.h"
#include "codec/proto/encoder.h"
#include "codec/time/calendar.h"
#include "intrinsics/groups.h"
#include "runtime/strings.h"
#include "runtime/tuples.h"
#include "types/search.h"
#include "types/spelling.h"

namespace szl {
namespace {

bool IsProtoTuple(const Type& type) { return type.kind == Kind::kTuple && type.is_proto; }

Routine BindProtoDecode(const CallSite& site) {
  auto plans = std::make_shared<ProtoPlans>();
  const MessagePlan* plan = &plans->Of(*site.result, site.reads_field);
  return MakeRoutine([plans, plan](Context& context, const Value* args, Value& result) {
    return DecodeProto(*plan, context, args[0], result);
  });
}

Routine BindProtoEncode(const CallSite& site) {
  auto layouts = std::make_shared<ProtoLayouts>();
  const MessageLayout* layout = &layouts->Of(*site.arguments[0].type);
  return MakeRoutine([layouts, layout, buffer = std::string()](Context& context, const Value* args,
                                                               Value& result) mutable {
    buffer.clear();
    if (!EncodeProto(*layout, context, args[0], buffer)) return false;
    result = CopyBytes(context.heap, buffer);
    return true;
  });
}

int64_t CountPresent(const Type& root_type, const Value& root) {
  int64_t count = 0;
  std::vector<std::pair<const Type*, Value>> pending = {{&root_type, root}};
  while (!pending.empty()) {
    const auto [type, value] = pending.back();
    pending.pop_back();
    if (type->kind == Kind::kArray && !type->element.type->is_basic()) {
      for (const Value& element : value.elements())
        pending.emplace_back(type->element.type, element);
    }
    for (size_t i = 0; IsProtoTuple(*type) && i < type->fields.size(); ++i) {
      if (!PresenceBit(type->fields.size(), i).IsSet(value)) continue;
      ++count;
      pending.emplace_back(type->fields[i].type, value.fields()[i]);
    }
  }
  return count;
}

Status ValidateCount(const CallSite& site) {
  const Type& type = *site.arguments[0].type;
  if (type.kind == Kind::kTuple) return {};
  return Error("`inprotocount` takes a proto tuple, not {}", Spell(type));
}

Routine BindCount(const CallSite& site) {
  const Type* type = site.arguments[0].type;
  return MakeRoutine([type](Context& context, const Value* args, Value& result) {
    if (!type->is_proto) return context.Undefined("inprotocount() needs a tuple with tags");
    result = Value::Int(CountPresent(*type, args[0]));
    return true;
  });
}

Status ValidateEnumName(const CallSite& site) {
  const Type& type = *site.arguments[0].type;
  if (!type.enum_values.empty()) return {};
  return Error("`enumname` takes a field or a value of a protobuf enum, not a plain {}",
               Spell(type));
}

Routine BindEnumName(const CallSite& site) {
  std::vector<const EnumValue*> values;
  for (const EnumValue& value : site.arguments[0].type->enum_values) values.push_back(&value);
  // Of several names for a number, the first declared comes first.
  std::ranges::sort(values, {},
                    [](const EnumValue* value) { return std::pair(value->number, value); });
  return MakeRoutine([values](Context& context, const Value* args, Value& result) {
    const int64_t number = args[0].as_int();
    const auto found = std::ranges::lower_bound(values, number, {}, &EnumValue::number);
    if (found == values.end() || (*found)->number != number) {
      return context.Undefined("the enum has no name for {0}", number);
    }
    result = Value::String((*found)->name, CountCharacters((*found)->name));
    return true;
  });
}

}  // namespace

bool IsProtoConversion(const Type& from, const Type& to) {
  return (from.kind == Kind::kBytes && IsProtoTuple(to)) ||
         (IsProtoTuple(from) && to.kind == Kind::kBytes);
}

Status CheckProtoConversion(const CallSite& site) {
  const Type& tuple = IsProtoTuple(*site.result) ? *site.result : *site.arguments[0].type;
  const Type* misfit = FindPart(tuple, [](const Type& part) {
    // An array has no way to say that one of its elements is absent.
    if (part.kind == Kind::kArray) return part.element.type->is_optional();
    return !part.is_basic() && !part.is_text() && !part.is_optional() && !IsProtoTuple(part);
  });
  if (misfit == nullptr) return {};
  return Error("{} has no protobuf encoding, because it holds {}", Spell(tuple), Spell(*misfit));
}

Routine BindProtoConversion(const CallSite& site) {
  return IsProtoTuple(*site.result) ? BindProtoDecode(site) : BindProtoEncode(site);
}

bool IsTimeMessage(const Type& type) {
  const WellKnown known = WellKnownOf(type);
  return known == WellKnown::kTimestamp || known == WellKnown::kDuration;
}

Routine BindMessageToTime(const CallSite& /*site*/) {
  return MakeRoutine([](Context& context, const Value* args, Value& result) {
    const int64_t seconds = args[0].fields()[0].as_int();
    const int64_t nanos = args[0].fields()[1].as_int();
    const std::optional<uint64_t> time =
        nanos >= 0 && nanos < 1'000'000'000 ? TimeFromSeconds(seconds, nanos / 1000) : std::nullopt;
    result.word = time.value_or(0);
    return time || context.Undefined("{0} seconds and {1} nanos is negative or past the year 9999",
                                     seconds, nanos);
  });
}

std::vector<Intrinsic> ProtoIntrinsics() {
  return {
      {.name = "enumname",
       .signatures = "(value: T): string",
       .doc = "The name of a value of a protobuf enum, as in `enumname(hit.method)`. Undefined if "
              "the number has none.",
       .bind = BindEnumName,
       .validate = ValidateEnumName},
      {.name = "inprotocount",
       .signatures = "(message: T): int",
       .doc = "How many fields of a proto tuple are present, with those of the tuples and arrays "
              "of tuples inside it. Undefined for a tuple without tags.",
       .bind = BindCount,
       .validate = ValidateCount},
  };
}

}  // namespace szl
