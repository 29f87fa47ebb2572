// The text of the language's `duration`, which is a signed count of nanoseconds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace szl {

inline constexpr int64_t kNanosPerMicrosecond = 1000;
inline constexpr int64_t kNanosPerSecond = 1'000'000'000;
inline constexpr int64_t kNanosPerDay = 86'400 * kNanosPerSecond;

// The cause of a result that no duration can hold.
inline constexpr const char* kDurationTooLong = "a duration is at most 292 years";

// All of the text must be amounts with units, as in "1.5ms", "2m30s" and "-3 hours", or a clock's
// "00:01:30.5", perhaps after "2 days". What is finer than a nanosecond is dropped. Gives nothing
// beyond 292 years.
std::optional<int64_t> ReadDuration(std::string_view text);

// "1d2h", "2m30s", "1.5s", "250ms" or "0s". ReadDuration reads it back exactly.
void AppendDuration(int64_t nanos, std::string& out);

// "90" or "0.25", with all its digits.
void AppendSeconds(int64_t nanos, std::string& out);

inline double DurationInSeconds(int64_t nanos) {
  return static_cast<double>(nanos) / kNanosPerSecond;
}

}  // namespace szl
