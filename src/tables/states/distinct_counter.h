// The sketch behind `unique` and `approx_distinct`. Up to N distinct elements it keeps their 64-bit
// hashes and is exact. Past N it spends the same 8N bytes on a HyperLogLog: each hash goes to one
// of 8N registers, which remembers the longest run of leading zeros that it has seen. The error is
// 1.04 / sqrt(8N).
//
// Either form depends only on the set of hashes, so the order of emits and merges does not matter.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "tables/hash.h"
#include "tables/public_names.h"

namespace szl {

// A view of kWords words, which start as zeros and may be moved by copying. They lead to one array:
// either a set of non-zero hashes, which is at most three quarters full, or the registers.
class DistinctCounter {
 public:
  static constexpr size_t kWords = 2;

  DistinctCounter(uint64_t* words, size_t exact_limit) : words_(words), exact_limit_(exact_limit) {}

  static uint64_t HashOf(std::string_view element) {
    return std::max<uint64_t>(StableHash(element), 1);
  }

  size_t Memory() const { return is_exact() ? capacity() * sizeof(uint64_t) : register_count(); }

  void Prefetch(uint64_t hash) const {
    if (is_exact()) {
      __builtin_prefetch(array() + (hash & (capacity() - 1) & -uint64_t{capacity() != 0}));
    } else {
      __builtin_prefetch(&RegisterOf(hash));
    }
  }

  void Insert(uint64_t hash) {
    if (!is_exact()) return Observe(hash);
    if (capacity() == 0) Grow();
    uint64_t& slot = SlotOf(hash);
    if (slot == hash) return;
    slot = hash;
    ++words_[kShape];
    if (size() > exact_limit_) return SwitchToRegisters();
    if (4 * size() > 3 * capacity()) Grow();
  }

  // Gives each of a batch of elements to the counter in its state. Returns the change in their
  // memory, modulo 2^64.
  static size_t InsertAll(std::span<const std::string_view> elements, uint64_t* const* states,
                          size_t exact_limit);

  void Flush(SzlEncoder& out) const {
    out.PutBool(is_exact());
    if (!is_exact()) {
      out.PutEncoded({reinterpret_cast<const char*>(array()), register_count()});
      return;
    }
    std::vector<uint64_t> hashes(array(), array() + capacity());
    std::erase(hashes, 0);
    std::ranges::sort(hashes);
    out.PutUint(hashes.size());
    for (const uint64_t hash : hashes) out.PutUint(hash);
  }

  Status Merge(std::string_view state) {
    SzlDecoder in(state);
    if (in.GetBool()) {
      for (uint64_t left = in.GetUint(); left > 0 && in.ok(); --left) {
        const uint64_t hash = in.GetUint();
        hash == 0 ? in.Fail() : Insert(hash);
      }
      return in.Finish();
    }
    const std::span runs(reinterpret_cast<const uint8_t*>(in.rest().data()), in.rest().size());
    if (runs.size() % register_count() != 0 ||
        !std::has_single_bit(runs.size() / register_count()) || std::ranges::max(runs) > kMaxRun) {
      in.Fail();
      return in.Finish();
    }
    MergeRegisters(runs);
    return {};
  }

  void Merge(const DistinctCounter& other) {
    if (!other.is_exact()) return MergeRegisters(other.registers());
    for (const uint64_t hash : std::span(other.array(), other.capacity())) {
      if (hash != 0) Insert(hash);
    }
  }

  int64_t Count() const {
    if (exact_limit_ == 0) return 0;  // As in the original.
    if (is_exact()) return static_cast<int64_t>(size());
    const auto at_least = static_cast<double>(exact_limit_ + 1);
    return std::llround(std::clamp(Estimate(), at_least, 0x1p62));
  }

  void Clear() {
    delete[] array();
    words_[kArray] = words_[kShape] = 0;
  }

 private:
  static constexpr size_t kMinRegisters = 1024;
  static constexpr int kMaxRun = 64;

  // The shape is kRegisters, or half the set's capacity above its size.
  enum Word : uint8_t { kArray, kShape };
  static constexpr uint64_t kRegisters = ~uint64_t{0};
  static constexpr size_t kFirstCapacity = 4;

  uint64_t* array() const { return std::bit_cast<uint64_t*>(words_[kArray]); }
  bool is_exact() const { return words_[kShape] != kRegisters; }
  size_t size() const { return static_cast<uint32_t>(words_[kShape]); }
  size_t capacity() const { return words_[kShape] >> 32 << 1; }
  size_t register_count() const { return std::max(kMinRegisters, 8 * exact_limit_); }
  std::span<uint8_t> registers() const {
    return {reinterpret_cast<uint8_t*>(array()), register_count()};
  }

  double Estimate() const;

  // Where the hash is, or would go.
  uint64_t& SlotOf(uint64_t hash) const {
    const size_t mask = capacity() - 1;
    size_t at = hash & mask;
    while (array()[at] != hash && array()[at] != 0) at = (at + 1) & mask;
    return array()[at];
  }

  // Takes a new array of zeros and a new shape, and passes each hash of the former set to `add`.
  template <class Add>
  void Rebuild(size_t array_words, uint64_t shape, Add add) {
    const std::span former(array(), capacity());
    words_[kArray] = std::bit_cast<uint64_t>(new uint64_t[array_words]());
    words_[kShape] = shape;
    for (const uint64_t hash : former) {
      if (hash != 0) add(hash);
    }
    delete[] former.data();
  }

  void Grow() {
    const size_t larger = std::max(kFirstCapacity, 2 * capacity());
    Rebuild(larger, larger / 2 << 32 | size(), [&](uint64_t hash) { SlotOf(hash) = hash; });
  }

  void SwitchToRegisters() {
    Rebuild(register_count() / sizeof(uint64_t), kRegisters, [&](uint64_t hash) { Observe(hash); });
  }

  // There may be more of them, by a power of two, in the state of a larger parameter. The low bits
  // of such a register's number are the first bits of the remainder here.
  void MergeRegisters(std::span<const uint8_t> runs) {
    if (is_exact()) SwitchToRegisters();
    const std::span own = registers();
    const int shift = std::countr_zero(runs.size() / own.size());
    for (size_t i = 0; i < runs.size() && shift == 0; ++i) own[i] = std::max(own[i], runs[i]);
    for (size_t i = 0; i < runs.size() && shift != 0; ++i) {
      const size_t low_bits = i & ((size_t{1} << shift) - 1);
      const int run = low_bits == 0 ? std::min(shift + runs[i], kMaxRun)
                                    : shift + 1 - static_cast<int>(std::bit_width(low_bits));
      if (runs[i] != 0) own[i >> shift] = std::max(own[i >> shift], static_cast<uint8_t>(run));
    }
  }

  // As a fraction, the hash times the number of registers has a whole part, which picks one of
  // them, and a remainder that is still uniform. So that number need not be a power of two.
  __uint128_t Scale(uint64_t hash) const { return __uint128_t{hash} * register_count(); }
  uint8_t& RegisterOf(uint64_t hash) const {
    return registers()[static_cast<size_t>(Scale(hash) >> 64)];
  }

  void Observe(uint64_t hash) const {
    const int run = std::countl_zero(static_cast<uint64_t>(Scale(hash)) | 1) + 1;
    RegisterOf(hash) = std::max(RegisterOf(hash), static_cast<uint8_t>(run));
  }

  uint64_t* words_;
  size_t exact_limit_;
};

}  // namespace szl
