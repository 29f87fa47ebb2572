#include "tables/stores/key_table.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <new>

#include "simd/bytes16.h"
#include "tables/stores/emit_list.h"
#include "tables/stores/slot_sort.h"

namespace szl {
namespace {

constexpr size_t kBucketWords = 8;
// Of a bucket's twelve places. At this many on average, one bucket in 16 overflows into the next.
constexpr size_t kKeysPerBucket = 8;
// How many keys ahead a bucket is prefetched.
constexpr size_t kBucketsAhead = 16;

std::atomic<uint64_t> last_table_id = 0;

// 0 marks an empty place.
uint8_t TagOf(uint64_t hash) { return std::max<uint8_t>(hash >> 8, 1); }

ShortKey WordsOfUnpadded(std::string_view key) {
  return key.size() > ShortKey::kMaxSize ? ShortKey() : ShortKey(key);
}

}  // namespace

struct KeyTable::Bucket {
  static constexpr int kPlaces = 12;

  // A bit for each place that has the tag.
  uint32_t PlacesWith(uint8_t tag) const {
    const simd::Bytes16 bytes(reinterpret_cast<const char*>(this));
    return bytes.Equal(tag).Bits() & ((1 << kPlaces) - 1);
  }
  bool is_full() const { return tags.back() != 0; }

  // The first item with the tag, or else 0.
  Item Guess(uint8_t tag) const { return items[std::countr_zero(PlacesWith(tag) | 1 << kPlaces)]; }

  void Add(uint8_t tag, Item item) {
    const int place = std::countr_zero(PlacesWith(0));
    tags[place] = tag;
    items[place] = item;
  }

  std::array<uint8_t, kPlaces> tags;
  std::array<Item, kPlaces + 1> items;
};

// Real keys mix short and long ones at random, so they are first told apart without a branch.
HashedKeys HashKeys(std::span<const std::string_view> keys, uint64_t* hashes) {
  EmitList long_keys;
  for (size_t i = 0; i < keys.size(); ++i) {
    const std::string_view key = keys[i];
    hashes[i] = ShortKey::OfPadded(key).Hash();
    long_keys.AddIf(key.size() > ShortKey::kMaxSize, i);
  }
  for (const size_t i : long_keys) hashes[i] = HashLongKey(keys[i]);
  return {keys, hashes};
}

KeyTable::KeyTable(size_t payload_words)
    : slots_(Slot::kKeyWords + payload_words), id_(++last_table_id), stride_(slots_.size()) {
  BuildIndex(2);
}

inline KeyTable::Bucket* KeyTable::Home(uint64_t hash) const {
  static_assert(sizeof(Bucket) == kBucketWords * sizeof(uint64_t));
  return reinterpret_cast<Bucket*>(index_.data()) + (hash >> shift_);
}

inline KeyTable::Bucket* KeyTable::After(Bucket* bucket) const {
  return bucket == Home(UINT64_MAX) ? Home(0) : bucket + 1;
}

[[gnu::always_inline]] inline KeyTable::Search KeyTable::SearchFor(uint64_t hash,
                                                                   auto is_key) const {
  for (Bucket* bucket = Home(hash);; bucket = After(bucket)) {
    for (uint32_t places = bucket->PlacesWith(TagOf(hash)); places != 0; places &= places - 1) {
      const Item item = bucket->items[std::countr_zero(places)];
      if (is_key((*this)[item])) [[likely]]
        return {item, bucket};
    }
    if (!bucket->is_full()) [[likely]]
      return {kNoItem, bucket};
  }
}

[[gnu::always_inline]] inline KeyTable::Search KeyTable::SearchFor(std::string_view key,
                                                                   ShortKey words,
                                                                   uint64_t hash) const {
  if (key.size() <= ShortKey::kMaxSize)
    return SearchFor(hash, [words](Slot slot) { return slot.Holds(words); });
  return SearchFor(hash, [key, hash](Slot slot) { return slot.HoldsLong(key, hash); });
}

// There must be room.
[[gnu::always_inline]] inline KeyTable::Item KeyTable::FindOrAdd(std::string_view key,
                                                                 ShortKey words, uint64_t hash) {
  const auto [found, bucket] = SearchFor(key, words, hash);
  if (found != kNoItem) return found;
  const auto item = static_cast<Item>(size_);
  if (key.size() <= ShortKey::kMaxSize) {
    (*this)[item].SetShortKey(words);
  } else {
    (*this)[item].SetLongKey(long_keys_.Add(key), hash);
  }
  bucket->Add(TagOf(hash), item);
  ++size_;
  return item;
}

KeyTable::Item KeyTable::FindOrAdd(std::string_view key) {
  Reserve(1);
  return FindOrAdd(key, WordsOfUnpadded(key), HashKey(key));
}

std::optional<KeyTable::Item> KeyTable::Find(std::string_view key) const {
  const Item item = SearchFor(key, WordsOfUnpadded(key), HashKey(key)).item;
  return item == kNoItem ? std::nullopt : std::optional(item);
}

// Most keys are short, old, and the first with their tag. These loops have no branch on that, so
// the processor runs ahead and many cache misses overlap.
[[gnu::always_inline]] inline void KeyTable::GuessAll(const HashedKeys keys, Item* items,
                                                      auto find) const {
  // Copies, so that they stay in registers.
  const Bucket* const buckets = Home(0);
  uint64_t* const slots = slots_.data();
  const size_t stride = stride_;
  const int shift = shift_;
  const size_t count = keys.size();

  const auto home = [&](size_t i) { return buckets + (keys.hashes[i] >> shift); };
  for (size_t i = 0; i < std::min(count, kBucketsAhead); ++i) __builtin_prefetch(home(i));
  for (size_t i = 0; i < count; ++i) {
    if (i + kBucketsAhead < count) __builtin_prefetch(home(i + kBucketsAhead));
    const Bucket* const bucket = home(i);
    const Item guess = items[i] = bucket->Guess(TagOf(keys.hashes[i]));
    __builtin_prefetch(bucket + (bucket->is_full() ? 1 : 0));
    // A slot may straddle two cache lines.
    __builtin_prefetch(slots + guess * stride, 1);
    __builtin_prefetch(slots + guess * stride + stride - 1, 1);
  }

  EmitList missed;
  for (size_t i = 0; i < count; ++i)
    missed.AddIf(!Slot(slots + items[i] * stride).Holds(ShortKey::OfPadded(keys.keys[i])), i);
  if (long_keys_.Memory() != 0) {
    for (const size_t i : missed) Slot(slots + items[i] * stride).PrefetchKey();
  }
  for (const size_t i : missed) items[i] = find(i);
}

void KeyTable::FindOrAddAll(const HashedKeys keys, Item* items) {
  Reserve(keys.size());
  GuessAll(keys, items, [&](size_t i) {
    return FindOrAdd(keys.keys[i], ShortKey::OfPadded(keys.keys[i]), keys.hashes[i]);
  });
}

void KeyTable::FindAll(const HashedKeys keys, Item* items) const {
  GuessAll(keys, items, [&](size_t i) {
    return SearchFor(keys.keys[i], ShortKey::OfPadded(keys.keys[i]), keys.hashes[i]).item;
  });
}

void KeyTable::GetPayloads(std::span<const Item> items, uint64_t** payloads) const {
  char* const first = reinterpret_cast<char*>((*this)[0].payload());
  const auto slot_bytes = static_cast<uint32_t>(stride_ * sizeof(uint64_t));
  for (const Item item : items)
    *payloads++ = reinterpret_cast<uint64_t*>(first + uint64_t{item} * slot_bytes);
}

size_t KeyTable::Memory() const {
  // More than any limit, so that the store is spilled before its items run out.
  if (size_ > kNoItem / 2) return SIZE_MAX >> 16;
  const size_t used = size_ * stride_ * sizeof(uint64_t);
  const size_t touched = std::min(slots_.bytes(), used + ZeroedWords::kHugePageBytes);
  const bool index_is_full = size_ + index_limit_ / 64 + EmitBatch::kMaxCount >= index_limit_;
  return touched + (index_is_full ? 2 : 1) * index_.bytes() + long_keys_.Memory();
}

void KeyTable::Sort(const KeyRewriter& rewrite) {
  if (index_.size() == 0) return;
  index_ = {};
  for (size_t item = 0; rewrite && item < size_; ++item) {
    const Slot slot = (*this)[item];
    const std::string_view former = slot.key();
    const std::string_view key = rewrite(former);
    if (key.data() == former.data()) continue;
    if (key.size() <= ShortKey::kMaxSize) {
      slot.SetShortKey(ShortKey(key));
    } else {
      slot.SetLongKey(slot.is_long() ? long_keys_.Replace(former, key) : long_keys_.Add(key), 0);
    }
  }
  SortSlots(slots_.data(), size_, stride_);
}

void KeyTable::Reserve(size_t more) {
  const size_t size = size_ + more;
  if (size * stride_ > slots_.size()) [[unlikely]] {
    if (size >= kNoItem) throw std::bad_alloc();
    slots_.Resize(std::bit_ceil(size * stride_));
  }
  if (size > index_limit_) [[unlikely]] {
    // While the index is small, room costs less than building it again.
    constexpr size_t kFewBuckets = 4096;
    const size_t buckets = std::bit_ceil((size + kKeysPerBucket - 1) / kKeysPerBucket);
    BuildIndex(buckets <= kFewBuckets ? 2 * buckets : buckets);
  }
}

// The index keeps its pages, which are cheaper to clear than new ones are to get.
void KeyTable::BuildIndex(size_t buckets) {
  const size_t former_bytes = index_.bytes();
  index_.Resize(buckets * kBucketWords);
  std::memset(index_.data(), 0, former_bytes);
  shift_ = std::countl_zero(buckets - 1);
  index_limit_ = buckets * kKeysPerBucket;

  std::array<uint64_t, kBucketsAhead> hashes;
  for (size_t item = 0; item < size_ + kBucketsAhead; ++item) {
    uint64_t& hash = hashes[item % kBucketsAhead];
    if (item >= kBucketsAhead) {
      Bucket* bucket = Home(hash);
      while (bucket->is_full()) bucket = After(bucket);
      bucket->Add(TagOf(hash), static_cast<Item>(item - kBucketsAhead));
    }
    if (item < size_) __builtin_prefetch(Home(hash = (*this)[item].hash()), 1);
  }
}

}  // namespace szl
