// What the parsers of times share. It is inline so that a parser's state stays in registers.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>

#include "codec/time/calendar.h"
#include "codec/time/zone.h"

namespace szl {

// The seconds that `local` means in text that names its zone. `zone` is the one it came with.
std::optional<int64_t> FromNamedZone(std::string_view name, int64_t local, TimeZone zone);

// A time as text gives it, before any check.
struct WrittenTime {
  // A leap second is taken for the second after it.
  bool IsValid() const { return Exists(date) && hour < 24 && minute < 60 && second <= 60; }
  int64_t LocalSeconds() const {
    return DaysFromDate(date) * kSecondsPerDay + hour * kSecondsPerHour +
           minute * kSecondsPerMinute + second;
  }

  // Nothing if there is no such time. `zone` is for text that gave neither an offset nor a name.
  [[gnu::always_inline]] std::optional<uint64_t> Resolve(TimeZone& zone) const {
    if (!IsValid()) return std::nullopt;
    const int64_t local = LocalSeconds();
    if (offset) return TimeFromSeconds(local - *offset, micros);
    if (zone_name.empty()) return TimeFromSeconds(zone.FromWritten(local), micros);
    const std::optional<int64_t> seconds = FromNamedZone(zone_name, local, zone);
    return seconds ? TimeFromSeconds(*seconds, micros) : std::nullopt;
  }

  Date date;
  int64_t hour = 0;
  int64_t minute = 0;
  int64_t second = 0;
  int64_t micros = 0;
  std::optional<int64_t> offset;
  std::string_view zone_name;
};

// Each function takes what it names from the front of the text. After false, the scanner is spent
// unless the function says otherwise.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : next_(text.data()), end_(next_ + text.size()) {}

  bool at_end() const { return next_ == end_; }
  std::string_view rest() const { return {next_, end_}; }
  size_t size() const { return end_ - next_; }  // Of what is left.
  char Peek() const { return at_end() ? '\0' : *next_; }
  bool AtDigit() const { return DigitValue(Peek()) < 10; }
  bool AtLetter() const { return Lower(Peek()) >= 'a' && Lower(Peek()) <= 'z'; }
  bool AtSign() const { return Peek() == '+' || Peek() == '-'; }

  // These two take nothing when they return false.
  bool Take(char c) {
    if (at_end() || *next_ != c) return false;
    ++next_;
    return true;
  }
  bool TakeSpace() {
    const char* const start = next_;
    while (Peek() == ' ' || (Peek() >= '\t' && Peek() <= '\r')) ++next_;
    return next_ != start;
  }

  template <int kCount>
  [[gnu::always_inline]] bool Digits(int64_t& number) {
    if (end_ - next_ < kCount) return false;
    bool valid = true;
    int64_t value = 0;
    for (int i = 0; i < kCount; ++i) {
      valid &= DigitValue(next_[i]) < 10;
      value = value * 10 + DigitValue(next_[i]);
    }
    next_ += kCount;
    number = value;
    return valid;
  }

  // Eight bytes laid out as in `layout`, where `0` stands for any digit and `?` for any byte. Byte
  // i of the result is the number that the digits at i and i + 1 make. Takes nothing.
  [[gnu::always_inline]] std::optional<uint64_t> PeekPairs(size_t offset,
                                                           const char (&layout)[9]) const {
    uint64_t expected = 0;
    uint64_t digits = 0;
    uint64_t checked = 0;
    uint64_t text = 0;
    static_assert(std::endian::native == std::endian::little);
    if (static_cast<size_t>(end_ - next_) < offset + 8) return std::nullopt;
    std::memcpy(&text, next_ + offset, 8);
    std::memcpy(&expected, layout, 8);
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      digits |= uint64_t{layout[i] == '0' ? 0x0FU : 0} << 8 * i;
      checked |= uint64_t{layout[i] != '?' ? 0xFFU : 0} << 8 * i;
    }
    // What differs from the layout must be a digit's value, and stay below 16 when 6 is added.
    const uint64_t values = (text ^ expected) & checked;
    if (((values | (values + (digits & 0x0606060606060606))) & ~digits) != 0) return std::nullopt;
    return values * 10 + (values >> 8);
  }
  char PeekAt(size_t offset) const { return next_[offset]; }
  void Skip(size_t count) { next_ += count; }

  // From one digit to `most`. Returns how many.
  [[gnu::always_inline]] int UpToDigits(int most, int64_t& number) {
    int count = 0;
    int64_t value = 0;
    for (; count < most && AtDigit(); ++count) value = value * 10 + DigitValue(*next_++);
    number = value;
    return count;
  }
  bool Number(int most, int64_t& number) { return UpToDigits(most, number) != 0; }

  // The digits after a decimal point. Those past the sixth are dropped, or with `round`, rounded.
  [[gnu::always_inline]] bool Fraction(int64_t& micros, bool round = false) {
    const int count = UpToDigits(6, micros);
    for (int i = count; i < 6; ++i) micros *= 10;
    if (round && AtDigit() && Peek() >= '5') ++micros;
    while (AtDigit()) ++next_;
    return count != 0;
  }

  // Z, +hh, +hhmm or +hh:mm.
  [[gnu::always_inline]] bool Offset(std::optional<int64_t>& offset) {
    offset = 0;
    if (Take('Z') || Take('z')) return true;
    const bool is_west = Take('-');
    int64_t hours = 0;
    int64_t minutes = 0;
    if (!(is_west || Take('+')) || !Digits<2>(hours)) return false;
    if ((Take(':') || AtDigit()) && !Digits<2>(minutes)) return false;
    offset = (is_west ? -1 : 1) * (hours * kSecondsPerHour + minutes * kSecondsPerMinute);
    return hours < 24 && minutes < 60;
  }

  // Anything that could be a zone's name, which may be nothing.
  std::string_view ZoneName() {
    const char* const start = next_;
    // A colon belongs to it only as in GMT+5:30.
    while (AtLetter() || AtDigit() || AtSign() || Peek() == '/' || Peek() == '_' ||
           (Peek() == ':' && end_ - next_ > 1 && DigitValue(next_[1]) < 10)) {
      ++next_;
    }
    return {start, next_};
  }

  // One of `names` or its first three letters, in any case, numbered from 1. Takes nothing if
  // false.
  [[gnu::always_inline]] bool Name(std::span<const std::string_view> names, int64_t& number) {
    if (!AtLetter()) return false;
    for (size_t i = 0; i < names.size(); ++i) {
      if (Lower(*next_) != Lower(names[i][0])) continue;
      size_t same = 1;
      while (same < names[i].size() && next_ + same != end_ &&
             Lower(next_[same]) == Lower(names[i][same])) {
        ++same;
      }
      if (same < 3 && same < names[i].size()) continue;
      next_ += same == names[i].size() ? same : 3;
      number = static_cast<int64_t>(i) + 1;
      return true;
    }
    return false;
  }

 private:
  static int Lower(char letter) { return letter | 0x20; }
  static unsigned DigitValue(char c) { return static_cast<uint8_t>(c - '0'); }

  const char* next_;
  const char* end_;
};

// The form that nearly every log has, read eight bytes at a time. Takes nothing if it is another.
[[gnu::always_inline]] inline bool ScanUsualIso(TimeScanner& in, WrittenTime& time) {
  const std::optional<uint64_t> month = in.PeekPairs(0, "0000-00-");
  const std::optional<uint64_t> day = in.PeekPairs(8, "00??????");
  const std::optional<uint64_t> clock = in.PeekPairs(11, "00:00:00");
  if (!month || !day || !clock || (in.PeekAt(10) != 'T' && in.PeekAt(10) != ' ')) return false;
  const auto at = [](uint64_t pairs, int i) -> int64_t {
    return static_cast<uint8_t>(pairs >> 8 * i);
  };
  time.date = {at(*month, 0) * 100 + at(*month, 2), at(*month, 5), at(*day, 0)};
  time.hour = at(*clock, 0);
  time.minute = at(*clock, 3);
  time.second = at(*clock, 6);
  in.Skip(19);
  return true;
}

}  // namespace szl
