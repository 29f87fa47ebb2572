// Times written as a number of seconds, or of a smaller unit, since 1970 began in UTC. Each
// function gives nothing for a time outside the years 1970 to 9999.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace szl {

// Each is its number of nanoseconds.
enum class UnixUnit : int32_t {
  kSecond = 1'000'000'000,
  kMillisecond = 1'000'000,
  kMicrosecond = 1000,
  kNanosecond = 1,
};

// "s", "ms", "us" or "ns".
std::optional<UnixUnit> FindUnixUnit(std::string_view name);

// The largest unit in which the number is before the year 5138. That is right for seconds, and for
// the smaller units from 1974 on.
UnixUnit GuessUnixUnit(double count);
UnixUnit GuessUnixUnit(std::string_view number);

// Such as 20240310, 202403101230 or 20240310123000. As counts they would be in the 1970s or the
// 26th century.
bool LooksLikeDate(int64_t digits);

std::optional<uint64_t> FromUnixTime(int64_t count, UnixUnit unit);
// Rounds to the nearest microsecond.
std::optional<uint64_t> FromUnixTime(double count, UnixUnit unit);
// A decimal number, which is read exactly: what is finer than a microsecond is dropped.
std::optional<uint64_t> ParseUnixTime(std::string_view number, UnixUnit unit);

}  // namespace szl
