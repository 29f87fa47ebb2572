#include "tables/stores/slot_table.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "os/resources.h"
#include "simd/dispatch.h"
#include "tables/stores/slot_sort.h"

namespace szl {
namespace {

constexpr size_t kFirstCapacity = 2;
// Each key is a cache line, and a core has room for about this many beside its block of input.
constexpr size_t kCachedKeys = 4096;
constexpr size_t kSparseBytes = size_t{512} << 10;
constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kKeyBlockBytes = size_t{256} << 10;

// Without huge pages, each probe of a large table would miss the TLB as well as the cache.
uint64_t* AllocateZeros(size_t bytes) {
  if (bytes < kHugePageBytes) {
    void* memory = std::calloc(bytes, 1);
    if (memory == nullptr) throw std::bad_alloc();
    return static_cast<uint64_t*>(memory);
  }
  return static_cast<uint64_t*>(AllocateHugePages(bytes));
}

}  // namespace

void SlotTable::FreeWords::operator()(uint64_t* words) const {
  if (bytes < kHugePageBytes) {
    std::free(words);
  } else {
    FreeHugePages(words, bytes);
  }
}

SlotTable::SlotTable(size_t payload_words, Packing packing)
    : stride_(Slot::kKeyWords + payload_words), packing_(packing) {
  Allocate(kFirstCapacity);
}

// Most keys are short, old, and in the first slot that is tried. These loops have no branch on
// that, so the processor runs ahead and many cache misses overlap.
SlotTable::BatchBits SlotTable::FindAtHome(std::span<const std::string_view> keys,
                                           uint64_t** payloads) const {
  return simd::Dispatch([&]<class Chunk>() SZL_SIMD_KERNEL {
    // Copies, since a store to `payloads` might change any pointer.
    uint64_t* const words = words_.get();
    const std::span<const std::string_view> texts = keys;
    uint64_t** const found = payloads;
    const auto aim = [&](size_t i, ShortKey key) SZL_SIMD_KERNEL {
      return found[i] = Slot(words + Home(key.Hash()) * stride_).payload();
    };
    const auto compare = [&](auto payload_of) SZL_SIMD_KERNEL {
      BatchBits missed = {};
      for (size_t first = 0; first < texts.size(); first += 64) {
        uint64_t bits = 0;
        for (size_t i = std::min(texts.size(), first + 64); i-- > first;) {
          const ShortKey key = ShortKey::OfPadded(texts[i]);
          bits = 2 * bits + (Slot(payload_of(i, key) - Slot::kKeyWords).Holds(key) ? 0 : 1);
        }
        missed[first / 64] = bits;
      }
      return missed;
    };
    if (size_ <= kCachedKeys) return compare(aim);
    for (size_t i = 0; i < texts.size(); ++i) {
      const uint64_t* const payload = aim(i, ShortKey::OfPadded(texts[i]));
      __builtin_prefetch(payload - Slot::kKeyWords, 1);
      __builtin_prefetch(payload + stride_ - 1, 1);
    }
    return compare([&](size_t i, ShortKey) SZL_SIMD_KERNEL { return found[i]; });
  });
}

void SlotTable::FindMissed(const std::string_view* keys, const BatchBits& missed,
                           uint64_t** payloads, auto find_short, auto find_long) const {
  // Real keys mix short and long ones at random, so they are first told apart without a branch.
  std::array<uint8_t, kMaxBatch> short_keys;
  std::array<uint8_t, kMaxBatch> long_keys;
  size_t shorts = 0;
  size_t longs = 0;
  for (size_t word = 0; word < missed.size(); ++word) {
    for (uint64_t bits = missed[word]; bits != 0; bits &= bits - 1) {
      const size_t i = 64 * word + std::countr_zero(bits);
      const size_t is_long = keys[i].size() > ShortKey::kMaxSize ? 1 : 0;
      short_keys[shorts] = long_keys[longs] = static_cast<uint8_t>(i);
      shorts += 1 - is_long;
      longs += is_long;
    }
  }
  std::array<uint64_t, kMaxBatch> hashes;
  const std::span long_indices(long_keys.data(), longs);
  for (const uint8_t i : long_indices) Prefetch(hashes[i] = HashLong(keys[i]));
  for (const uint8_t i : std::span(short_keys.data(), shorts))
    payloads[i] = find_short(ShortKey::OfPadded(keys[i]));
  if (size_ > kCachedKeys) {
    for (const uint8_t i : long_indices) PrefetchKey(hashes[i]);
  }
  for (const uint8_t i : long_indices) payloads[i] = find_long(keys[i], hashes[i]);
}

void SlotTable::FindOrAddAll(std::span<const std::string_view> keys, uint64_t** payloads) {
  // Growth moves the payloads already found, so the search is then repeated.
  for (size_t former_capacity = 0; former_capacity != capacity();) {
    former_capacity = capacity();
    FindMissed(
        keys.data(), FindAtHome(keys, payloads), payloads,
        [this](ShortKey key) { return FindOrAdd(key, key.Hash()).payload; },
        [this](std::string_view key, uint64_t hash) { return FindOrAddLong(key, hash).payload; });
  }
}

void SlotTable::FindAll(std::span<const std::string_view> keys, uint64_t** payloads) const {
  const auto payload_of = [](Slot slot) { return slot.is_empty() ? nullptr : slot.payload(); };
  FindMissed(
      keys.data(), FindAtHome(keys, payloads), payloads,
      [&](ShortKey key) { return payload_of(Probe(key, key.Hash())); },
      [&](std::string_view key, uint64_t hash) { return payload_of(ProbeLong(key, hash)); });
}

std::vector<Slot> SlotTable::Slots() const {
  // Every slot is written, since a branch on whether it is empty could not be predicted.
  std::vector<Slot> slots(size_, Slot(nullptr));
  for (size_t at = 0, found = 0; found < size_; ++at) {
    slots[found] = (*this)[at];
    found += !slots[found].is_empty();
  }
  return slots;
}

std::vector<Slot> SlotTable::SlotsByKey() const {
  std::vector<Slot> slots = Slots();
  std::ranges::sort(slots, {}, &Slot::key);
  return slots;
}

void SlotTable::ListUsed(size_t begin, size_t end, std::vector<size_t>& places) const {
  places.resize(end - begin);
  size_t found = 0;
  for (size_t at = begin; at < end; ++at) {
    places[found] = at;
    found += (*this)[at].is_empty() ? 0 : 1;
  }
  places.resize(found);
}

std::optional<size_t> SlotTable::PlaceOf(std::string_view key) const {
  const Slot slot = key.size() > ShortKey::kMaxSize ? ProbeLong(key, HashLong(key))
                                                    : Probe(ShortKey(key), ShortKey(key).Hash());
  if (slot.is_empty()) return std::nullopt;
  return (slot.words() - words_.get()) / stride_;
}

void SlotTable::KeepOnly(std::span<const Slot> kept) {
  const Words old_words = Allocate(capacity());
  const auto old_keys = std::exchange(key_blocks_, {});
  key_room_ = key_bytes_ = 0;
  size_ = kept.size();
  for (const Slot slot : kept) {
    if (slot.is_long()) slot.SetLongKey(CopyKey(slot.key()), slot.hash());
    slot.CopyTo(FindEmpty(slot.hash()).words(), stride_);
  }
}

void SlotTable::Sort(const KeyRewriter& rewrite) {
  if (is_sorted_) return;
  // Every slot is copied, since a branch on whether it is empty could not be predicted.
  uint64_t* end = words_.get();
  for (size_t at = 0; at < capacity(); ++at) {
    const Slot slot = (*this)[at];
    slot.CopyTo(end, stride_);
    end += slot.is_empty() ? 0 : stride_;
  }
  is_sorted_ = true;
  if (rewrite) RewriteKeys(rewrite);
  SortSlots(words_.get(), size_, stride_);
}

void SlotTable::RewriteKeys(const KeyRewriter& rewrite) {
  for (size_t at = 0; at < size_; ++at) {
    const std::string_view former = SortedKey(at);
    const std::string_view key = rewrite(former);
    if (key.data() == former.data() || key == former) continue;
    if (key.size() > ShortKey::kMaxSize) {
      (*this)[at].SetLongKey(CopyKey(key), /*hash=*/0);
    } else {
      (*this)[at].SetShortKey(ShortKey(key));
    }
  }
}

void SlotTable::Clear() { *this = SlotTable(stride_ - Slot::kKeyWords, packing_); }

SlotTable::Words SlotTable::Allocate(size_t capacity) {
  const size_t bytes = capacity * stride_ * sizeof(uint64_t);
  Words words(AllocateZeros(bytes), FreeWords{bytes});
  static std::atomic<uint64_t> last_layout = 0;
  if (packing_ == Packing::kSparse) layout_ = ++last_layout;
  mask_ = capacity - 1;
  shift_ = std::countl_zero(mask_);
  limit_ =
      packing_ == Packing::kSparse && bytes <= kSparseBytes ? (capacity + 7) / 8 : capacity / 2;
  return std::exchange(words_, std::move(words));
}

// Slots lie in the order of their hashes, so this reads and writes from start to end.
void SlotTable::Grow() {
  const size_t old_capacity = capacity();
  const Words old_words = Allocate(2 * old_capacity);
  for (size_t at = 0; at < old_capacity; ++at) {
    const Slot slot(old_words.get() + at * stride_);
    if (!slot.is_empty()) slot.CopyTo(FindEmpty(slot.hash()).words(), stride_);
  }
}

Slot SlotTable::FindEmpty(uint64_t hash) const {
  size_t at = Home(hash);
  while (!(*this)[at].is_empty()) at = Next(at);
  return (*this)[at];
}

inline Slot SlotTable::Claim(Slot empty, uint64_t hash) {
  if (size_ >= limit_) [[unlikely]] {
    Grow();
    empty = FindEmpty(hash);
  }
  ++size_;
  return empty;
}

uint64_t* SlotTable::AddShort(Slot empty, ShortKey key) {
  const Slot slot = Claim(empty, key.Hash());
  slot.SetShortKey(key);
  return slot.payload();
}

uint64_t* SlotTable::AddLong(Slot empty, std::string_view key, uint64_t hash) {
  const char* copy = CopyKey(key);
  const Slot slot = Claim(empty, hash);
  slot.SetLongKey(copy, hash);
  return slot.payload();
}

const char* SlotTable::CopyKey(std::string_view key) {
  const size_t size = key.size();
  const size_t needed = sizeof size + size;
  if (needed > key_room_) {
    const size_t bytes = std::max(needed, std::min(key_bytes_, kKeyBlockBytes));
    key_blocks_.push_back(std::make_unique_for_overwrite<char[]>(bytes));
    key_room_ = bytes;
    key_bytes_ += bytes;
  }
  key_room_ -= needed;
  char* copy = key_blocks_.back().get() + key_room_;
  std::memcpy(copy, &size, sizeof size);
  std::memcpy(copy + sizeof size, key.data(), size);
  return copy;
}

}  // namespace szl
