// The unit of a KeyTable or a SlotTable: two words for a key, then the words of its payload.
//
//              first word       second word: 7 bytes   its last byte
//   empty      0                0                      0
//   short key  its bytes, padded with zeros            its size + 1
//   long key   its hash         address of its copy    its size + 1, or 255
//
// So a short key, which most are, is compared as two words and needs no second cache line.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tables/hash.h"
#include "tables/packing.h"

namespace szl {

inline constexpr uint64_t kScrambler = 0x9e37'79b9'7f4a'7c15;

inline uint64_t FoldWords(uint64_t a, uint64_t b) {
  const __uint128_t product = __uint128_t{a ^ 0xa076'1d64'78bd'642f} * (b ^ 0xe703'7ed1'a0b4'28db);
  return static_cast<uint64_t>(product ^ product >> 64);
}

struct ShortKey {
  static constexpr size_t kMaxSize = 15;
  static constexpr int kTagShift = 56;

  ShortKey() = default;
  constexpr ShortKey(uint64_t first, uint64_t second) : first(first), second(second) {}
  explicit ShortKey(const Packed& bytes)
      : first(static_cast<uint64_t>(bytes.bits)),
        second(static_cast<uint64_t>(bytes.bits >> 64) | (bytes.size + 1) << kTagShift) {}
  explicit ShortKey(std::string_view key)
      : ShortKey(Packed{LoadShort(key.data(), key.size()), key.size()}) {}

  // `key` is followed by readable bytes, up to 16 in all. All long keys give one ShortKey, which no
  // slot holds.
  static ShortKey OfPadded(std::string_view key) {
    struct alignas(32) Stencil {
      uint64_t first = 0, second = 0, tag = uint64_t{kMaxSize + 2} << kTagShift;
    };
    static constexpr auto kStencils = [] {
      std::array<Stencil, kMaxSize + 2> stencils;
      for (size_t size = 0; size <= kMaxSize; ++size) {
        const __uint128_t mask = (__uint128_t{1} << 8 * size) - 1;
        stencils[size] = {static_cast<uint64_t>(mask), static_cast<uint64_t>(mask >> 64),
                          (size + 1) << kTagShift};
      }
      return stencils;
    }();
    const Stencil& stencil = kStencils[std::min(key.size(), kMaxSize + 1)];
    return {LoadWord<uint64_t>(key.data()) & stencil.first,
            (LoadWord<uint64_t>(key.data() + 8) & stencil.second) | stencil.tag};
  }

  bool operator==(const ShortKey&) const = default;

  // The high bits choose the slot.
  uint64_t Hash() const { return FoldWords(first, second) * kScrambler; }

  uint64_t first = 0;
  uint64_t second = 0;
};

// Most long keys are no longer than this, so their first and last 16 bytes cover them.
inline constexpr size_t kMaxMediumKeySize = 32;

// Scrambled, since distinctsample keeps just the keys whose StableHash is lowest.
inline uint64_t HashLongKey(std::string_view key) {
  if (key.size() > kMaxMediumKeySize) return StableHash(key) * kScrambler;
  const auto fold = [](const char* bytes) {
    return FoldWords(LoadWord<uint64_t>(bytes), LoadWord<uint64_t>(bytes + 8));
  };
  return (fold(key.data()) + std::rotl(fold(key.data() + key.size() - 16), 32) + key.size()) *
         kScrambler;
}

// These two agree. The second is for a key with padding after it.
inline uint64_t HashKey(std::string_view key) {
  return key.size() > ShortKey::kMaxSize ? HashLongKey(key) : ShortKey(key).Hash();
}
inline uint64_t HashPaddedKey(std::string_view key) {
  return key.size() > ShortKey::kMaxSize ? HashLongKey(key) : ShortKey::OfPadded(key).Hash();
}

// A view of one slot, valid until its table next changes.
class Slot {
 public:
  static constexpr size_t kKeyWords = 2;

  // Any other size of a long key is in the word before its copy.
  static bool LongTagHolds(size_t size) { return size > ShortKey::kMaxSize && size + 1 < kLastTag; }

  explicit Slot(uint64_t* words) : words_(words) {}

  bool is_empty() const { return words_[1] == 0; }
  bool is_long() const { return tag() > ShortKey::kMaxSize + 1; }

  bool Holds(ShortKey key) const {
    return ((words_[0] ^ key.first) | (words_[1] ^ key.second)) == 0;
  }

  [[gnu::always_inline]] bool HoldsLong(std::string_view other, uint64_t hash) const {
    if (words_[0] != hash || !is_long()) return false;
    const std::string_view own = key();
    if (own.size() != other.size() || own.size() > kMaxMediumKeySize) return own == other;
    const auto difference = [&](size_t at) {
      return LoadWord<__uint128_t>(&own[at]) ^ LoadWord<__uint128_t>(&other[at]);
    };
    return (difference(0) | difference(own.size() - 16)) == 0;
  }

  std::string_view key() const {
    if (!is_long()) return {reinterpret_cast<const char*>(words_), tag() - 1};
    return {copy(), tag() != kLastTag ? tag() - 1 : LoadWord<size_t>(copy() - sizeof(size_t))};
  }
  void PrefetchKey() const {
    if (!is_long()) return;
    __builtin_prefetch(copy());
    __builtin_prefetch(copy() + tag() - 2);
  }
  uint64_t hash() const { return is_long() ? words_[0] : ShortKey(words_[0], words_[1]).Hash(); }

  uint64_t* words() const { return words_; }
  uint64_t* payload() const { return words_ + kKeyWords; }

  void SetShortKey(ShortKey key) const {
    words_[0] = key.first;
    words_[1] = key.second;
  }
  // `copy` comes from KeyCopies.
  void SetLongKey(std::string_view copy, uint64_t hash) const {
    words_[0] = hash;
    const uint64_t tag = LongTagHolds(copy.size()) ? copy.size() + 1 : kLastTag;
    words_[1] = std::bit_cast<uint64_t>(copy.data()) | tag << ShortKey::kTagShift;
  }

  // Slots are a few words, for which a loop beats a call to memcpy.
  void CopyTo(uint64_t* to, size_t stride) const {
    to[0] = words_[0];
    to[1] = words_[1];
    for (size_t i = kKeyWords; i < stride; ++i) {
      to[i] = words_[i];
      asm("");  // Keeps the compiler from making it that call, or a vector loop.
    }
  }

 private:
  static constexpr uint64_t kLastTag = 0xff;

  uint64_t tag() const { return words_[1] >> ShortKey::kTagShift; }
  const char* copy() const {
    return std::bit_cast<const char*>(words_[1] ^ tag() << ShortKey::kTagShift);
  }

  uint64_t* words_;
};

}  // namespace szl
