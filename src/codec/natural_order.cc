#include "codec/natural_order.h"

#include <limits>

#include "codec/decimal.h"
#include "codec/duration.h"
#include "codec/time/parse.h"
#include "runtime/compare.h"

namespace szl {

NaturalRank ParseNaturalRank(std::string_view text) {
  using Class = NaturalRank::Class;
  if (uint64_t word = 0; ReadPlainDecimal(text, word)) {
    return {Class::kNumber, Number::Int(static_cast<int64_t>(word))};
  }
  if (const std::optional<Number> number = ParseNumber(text)) return {Class::kNumber, *number};
  if (text.size() >= std::string_view("2024-3-9").size()) {
    thread_local TimeZone utc = TimeZone::Utc();
    if (const auto time = ParseTime(text, utc)) return {Class::kTime, Number::Uint(*time)};
    if (const auto early = ParseEarlyTime(text, utc)) return {Class::kTime, Number::Int(*early)};
  }
  if (text == "-inf" || text == "-Inf" || text == "-Infinity")
    return {Class::kNumber, Number::Float(-std::numeric_limits<double>::infinity())};
  const std::optional<int64_t> nanos = ReadDuration(text);
  return nanos ? NaturalRank{Class::kNumber, Number::Float(DurationInSeconds(*nanos))}
               : NaturalRank{};
}

int CompareValues(const Type& type, const Value& a, const Value& b) {
  if (type.is_optional() && (a.is_absent() || b.is_absent())) {
    return int{b.is_absent()} - int{a.is_absent()};
  }
  const Kind kind = type.plain().kind;
  return kind == Kind::kVerbatim ? CompareNaturally(a.text(), b.text()) : Compare(kind, a, b);
}

}  // namespace szl
