// The order of text that has no type yet: numbers by value, with durations among them as seconds,
// then times by instant, then all other text. Ties, such as "1.0" and "1", go by bytes, so only
// equal texts compare equal.
//
// A time that names no zone is taken to be in UTC. The order then does not depend on the job's
// zone, and saved results stay sorted wherever they are opened.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "runtime/number.h"
#include "runtime/value.h"
#include "types/type.h"

namespace szl {

// All that decides a text's place before its bytes do. A sort can work it out once for each text.
struct NaturalRank {
  enum class Class : uint8_t { kNumber, kTime, kText };

  Class text_class = Class::kText;
  Number value;  // A duration's is in seconds, a time's in microseconds, and other text's is 0.
};

// False for most text that is neither a number nor a time, by its first byte alone.
inline bool MayBeNumberOrTime(std::string_view text) {
  static constexpr auto kMayStart = [] {
    std::array<bool, 256> may_start = {};
    // The letters begin the names of months and weekdays.
    for (const char c : std::string_view("0123456789+-.[ADFJMNOSTW")) may_start[c] = true;
    return may_start;
  }();
  return !text.empty() && kMayStart[static_cast<uint8_t>(text[0])];
}

// NaturalRankOf, for text that passes MayBeNumberOrTime.
NaturalRank ParseNaturalRank(std::string_view text);

inline NaturalRank NaturalRankOf(std::string_view text) {
  return MayBeNumberOrTime(text) ? ParseNaturalRank(text) : NaturalRank{};
}

// Each is negative, zero or positive. Where the ranks tie, the bytes decide.
inline int Compare(const NaturalRank& a, const NaturalRank& b) {
  if (a.text_class != b.text_class) return a.text_class < b.text_class ? -1 : 1;
  return a.text_class == NaturalRank::Class::kText ? 0 : Compare(a.value, b.value);
}
inline int CompareNaturally(std::string_view a, std::string_view b) {
  const int order = Compare(NaturalRankOf(a), NaturalRankOf(b));
  return order != 0 ? order : a.compare(b);
}

// For any simple type, or an optional one. Absent comes first.
int CompareValues(const Type& type, const Value& a, const Value& b);

}  // namespace szl
