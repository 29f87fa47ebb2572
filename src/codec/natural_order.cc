#include "codec/natural_order.h"

#include "codec/decimal.h"
#include "codec/time/parse.h"
#include "runtime/compare.h"

namespace szl {

NaturalRank ParseNaturalRank(std::string_view text) {
  using Class = NaturalRank::Class;
  if (uint64_t word = 0; ReadPlainDecimal(text, word)) {
    return {Class::kNumber, Number::Int(static_cast<int64_t>(word))};
  }
  if (const std::optional<Number> number = ParseNumber(text)) return {Class::kNumber, *number};
  constexpr size_t kShortestTime = std::string_view("2024-03-10").size();
  if (text.size() < kShortestTime) return {};
  thread_local TimeZone utc = TimeZone::Utc();
  const std::optional<uint64_t> time = ParseTime(text, utc);
  return time ? NaturalRank{Class::kTime, Number::Uint(*time)} : NaturalRank{};
}

int CompareValues(const Type& type, const Value& a, const Value& b) {
  if (type.is_optional() && (a.is_absent() || b.is_absent())) {
    return int{b.is_absent()} - int{a.is_absent()};
  }
  const Kind kind = type.plain().kind;
  return kind == Kind::kVerbatim ? CompareNaturally(a.text(), b.text()) : Compare(kind, a, b);
}

}  // namespace szl
