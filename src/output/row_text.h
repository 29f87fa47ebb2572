// What every format builds its rows from.
#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "codec/digits.h"
#include "tables/packing.h"

namespace szl {

// The room that the text of any number needs.
inline constexpr size_t kLongestNumber = kDigitsRoom;

// As printf's %.*g, for 1 to 17 digits. Returns the end of the text.
char* WriteRounded(double value, int precision, char* out);

void AppendDecimal(std::integral auto value, std::string& out) {
  std::array<char, kLongestNumber> digits;
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr - digits.data());
}

// Writes a float that has from one to eight decimals and is of everyday size, with the fewest
// digits that read back as it. Returns the end of the text, or null for any other float.
char* WriteShortDecimal(double value, char* out);

using ByteBlock = uint8_t __attribute__((vector_size(16)));

inline bool HasAnyBit(auto block) {
  const auto halves = std::bit_cast<std::array<uint64_t, 2>>(block);
  return (halves[0] | halves[1]) != 0;
}

// As HasAnyByte, of text that LoadShort has given.
[[gnu::always_inline]] inline bool HasAnyByte(const Packed& text, auto is_member) {
  const auto halves = [](__uint128_t bits) {
    using Halves = uint64_t __attribute__((vector_size(16)));
    return Halves{static_cast<uint64_t>(bits), static_cast<uint64_t>(bits >> 64)};
  };
  const auto found = is_member(std::bit_cast<ByteBlock>(halves(text.bits)));
  return HasAnyBit(found & std::bit_cast<decltype(found)>(LowBytes(text.size)));
}

// For asking quickly whether a text needs quoting or escaping. `is_member` takes a ByteBlock and
// compares it, as in `(c == '"') | (c < ' ')`. This reads all of `text`, since the usual answer is
// no.
[[gnu::always_inline]] inline bool HasAnyByte(std::string_view text, auto is_member) {
  const size_t size = text.size();
  if (size <= sizeof(ByteBlock))
    return HasAnyByte(Packed{LoadShort(text.data(), size), size}, is_member);
  auto found = is_member(LoadWord<ByteBlock>(text.data() + size - sizeof(ByteBlock)));
  for (size_t at = 0; at + sizeof(ByteBlock) < size; at += sizeof(ByteBlock))
    found |= is_member(LoadWord<ByteBlock>(text.data() + at));
  return HasAnyBit(found);
}

inline bool MayBeUnprintable(std::string_view text) {
  return HasAnyByte(text, [](ByteBlock c) { return (c < ' ') | (c > '~'); });
}

// Appends to a string. It gathers a row's small parts on the stack, since each append to the string
// itself is two calls. Nothing arrives until Flush.
class RowText {
 public:
  explicit RowText(std::string& out) : out_(out) {}

  [[gnu::always_inline]] void Put(std::string_view text) {
    if (text.size() > buffer_.size() - size_) [[unlikely]] {
      Flush() += text;
    } else {
      size_ += text.copy(buffer_.data() + size_, text.size());
    }
  }

  // Puts the text and returns true, unless HasAnyByte is true of it.
  [[gnu::always_inline]] bool PutUnless(std::string_view text, auto is_member) {
    if (text.size() > sizeof(ByteBlock)) {
      if (HasAnyByte(text, is_member)) return false;
      Put(text);
      return true;
    }
    const Packed bytes = {LoadShort(text.data(), text.size()), text.size()};
    if (HasAnyByte(bytes, is_member)) return false;
    char* const out = Room(sizeof bytes.bits);
    size_ += bytes.Store(out);
    return true;
  }

  void Put(char byte) {
    *Room(1) = byte;
    ++size_;
  }

  // `write` is given room for kLongestNumber bytes, and returns the end of its text or null.
  bool PutBy(auto write) {
    char* const start = Room(kLongestNumber);
    const char* const end = write(start);
    if (end != nullptr) size_ += end - start;
    return end != nullptr;
  }

  void PutNumber(std::integral auto number) {
    PutBy([&](char* out) { return WriteDigits(number, out); });
  }
  void PutRounded(double value, int precision) {
    PutBy([&](char* out) { return WriteRounded(value, precision, out); });
  }
  bool TryToPutShortDecimal(double value) {
    return PutBy([&](char* out) { return WriteShortDecimal(value, out); });
  }

  // Returns the string, which is then up to date and may be appended to directly.
  std::string& Flush() { return out_.append(buffer_.data(), std::exchange(size_, 0)); }

  // Of the string, with what has not arrived yet.
  size_t size() const { return out_.size() + size_; }

 private:
  char* Room(size_t size) {
    if (buffer_.size() - size_ < size) [[unlikely]] {
      Flush();
    }
    return buffer_.data() + size_;
  }

  std::string& out_;
  size_t size_ = 0;
  std::array<char, 512> buffer_;
};

}  // namespace szl
