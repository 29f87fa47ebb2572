#include "tables/stores/key_cache.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <tuple>
#include <utility>

#include "runtime/number.h"
#include "tables/type_rules.h"

namespace szl {
namespace {

// The words of an entry that is not in use. No value has this extent, and no ShortKey this tag.
constexpr uint64_t kUnusedExtent = Number::kFloatExtent + 1;
constexpr ShortKey kUnusedWords(0, kUnusedExtent);

[[gnu::always_inline]] inline uint64_t HashOfWords(std::span<const ShortKey> words,
                                                   std::span<const uint64_t> factors) {
  uint64_t hash = 0;
  for (size_t i = 0; i < words.size(); ++i)
    hash += words[i].first * factors[2 * i] + words[i].second * factors[2 * i + 1];
  return hash;
}

// All long texts give the same words, which no entry has.
[[gnu::always_inline]] inline ShortKey WordsOfLeaf(const Value& leaf, bool is_text,
                                                   uint64_t extent_mask) {
  if (!is_text) return {leaf.word, leaf.extent & extent_mask};
  // An empty or absent text has no address, and so no padding. The leaf's own bytes stand in.
  const char* text = leaf.pointer<char>();
  if (__builtin_expect_with_probability(leaf.size() == 0, true, 0.5))
    text = reinterpret_cast<const char*>(&leaf);
  ShortKey words = ShortKey::OfPadded({text, leaf.size()});
  words.second |= leaf.extent & Value::kAbsent;
  return words;
}

}  // namespace

KeyCache::KeyCache(std::span<const SzlType> leaves) {
  const auto is_composite = [](const SzlType& leaf) { return leaf.plain().is_composite(); };
  if (leaves.size() > kMaxLeaves || std::ranges::any_of(leaves, is_composite)) return;
  for (const SzlType& leaf : leaves) {
    const bool has_extent = leaf.is_optional() || leaf.kind == SzlType::Kind::kNumber;
    if (IsText(leaf.plain())) texts_ |= 1U << leaves_;
    extent_masks_[leaves_++] = has_extent ? UINT64_MAX : 0;
  }
  DrawFactors();
}

bool KeyCache::IsWorthTrying(const EmitBatch& batch, size_t keys) {
  constexpr size_t kEmitsPerKey = 8;
  constexpr size_t kLeastEmits = 512;
  constexpr size_t kPlacesPerKey = 8;
  constexpr size_t kMostPlaces = size_t{1} << 18;

  emits_ += batch.count;
  if (leaves_ == 0 || emits_ < kLeastEmits + kEmitsPerKey * keys) return false;
  if (batches_to_pass_ != 0) {
    --batches_to_pass_;
    return false;
  }
  if (keys + batch.count > std::numeric_limits<Entry>::max()) {
    *this = KeyCache({});
    return false;
  }

  // There is an entry, and so an empty place, for each key that the batch may add.
  const size_t entries = 1 + keys + batch.count;
  if (words_.size() < entries * leaves_) words_.resize(entries * leaves_, kUnusedWords);
  const size_t places = std::min(std::bit_ceil(kPlacesPerKey * entries), kMostPlaces);
  if (places_.size() < places) {
    places_.resize(places);
    shift_ = std::countl_zero(places - 1);
    PlaceAll();
  }
  // Choosing costs as much as a few lookups of each key.
  if (constexpr size_t kEmitsPerChoice = 32;
      emits_ > std::max(next_choice_, kEmitsPerChoice * keys)) {
    next_choice_ = 4 * emits_;
    ChooseFactors(keys);
  }
  return true;
}

void KeyCache::DrawFactors() {
  for (uint64_t& factor : factors_) factor = random_.Next() | 1;
}

// Under a hash that only multiplies, keys with a pattern, such as "no001" to "no100", either never
// collide or do so very often. Each collision is a mispredicted branch, so it pays to try a few.
void KeyCache::ChooseFactors(size_t keys) {
  constexpr int kTries = 6;
  constexpr size_t kKeysPerCollision = 32;
  Factors best = factors_;
  size_t fewest = collisions_;
  for (int i = 0; i < kTries && kKeysPerCollision * fewest > keys; ++i) {
    DrawFactors();
    PlaceAll();
    if (collisions_ < fewest) std::tie(best, fewest) = std::pair(factors_, collisions_);
  }
  if (std::exchange(factors_, best) != best) PlaceAll();
}

void KeyCache::PlaceAll() {
  std::ranges::fill(places_, 0);
  collisions_ = 0;
  for (size_t entry = 1; entry < words_.size() / leaves_; ++entry) {
    if (WordsOf(entry)[0] != kUnusedWords) Place(static_cast<Entry>(entry));
  }
}

template <size_t kLeaves, unsigned kTexts>
EmitList KeyCache::FindWith(const EmitBatch& batch, const KeyTable& table,
                            uint64_t** payloads) const {
  // Copies, so that they stay in registers.
  const unsigned texts = kTexts == kAnyTexts ? texts_ : kTexts;
  const std::array<uint64_t, kMaxLeaves> extent_masks = extent_masks_;
  const std::span<const Entry> places = places_;
  const std::span<const Entry> by_number = by_number_;
  const ShortKey* const known = words_.data();
  const Factors factors = factors_;
  const int shift = shift_;
  uint64_t* const first_payload = table[0].payload();
  const size_t slot_words = table.stride();
  const EmitBatch emits = batch;

  using Words = std::array<ShortKey, kLeaves>;
  EmitList missed;
  const auto take = [&](size_t emit, size_t entry) SZL_INLINE_LAMBDA {
    if (entry == 0) [[unlikely]]
      return missed.AddIf(true, emit);
    uint64_t* const payload = payloads[emit] = first_payload + (entry - 1) * slot_words;
    __builtin_prefetch(payload, 1);
    __builtin_prefetch(payload + slot_words - Slot::kKeyWords - 1, 1);
  };
  const auto search = [&](const Words& words) SZL_INLINE_LAMBDA {
    size_t at = HashOfWords(words, factors) >> shift;
    while (places[at] != 0 && !std::equal(words.begin(), words.end(), known + places[at] * kLeaves))
      at = (at + 1) & (places.size() - 1);
    return places[at];
  };

  const Value* row = emits.leaves;
  if (kLeaves == 1 && kTexts == 0 && !by_number.empty()) {
    for (size_t emit = 0; emit < emits.count; ++emit, row += emits.stride) {
      const ShortKey words = WordsOfLeaf(*row, /*is_text=*/false, extent_masks[0]);
      const bool is_small = words.second == 0 && words.first < by_number.size();
      take(emit, is_small ? by_number[words.first] : search({words}));
    }
    return missed;
  }

  // In two loops, so that no load waits for another that may miss the cache.
  std::array<uint64_t, 2 * kLeaves * EmitBatch::kMaxCount> all_words;
  std::array<Entry, EmitBatch::kMaxCount> guesses;
  for (size_t emit = 0; emit < emits.count; ++emit, row += emits.stride) {
    Words words;
#pragma GCC unroll 4
    for (size_t i = 0; i < kLeaves; ++i) {
      words[i] = WordsOfLeaf(row[i], (texts >> i & 1) != 0, extent_masks[i]);
      all_words[2 * (emit * kLeaves + i)] = words[i].first;
      all_words[2 * (emit * kLeaves + i) + 1] = words[i].second;
    }
    guesses[emit] = places[HashOfWords(words, factors) >> shift];
    __builtin_prefetch(known + guesses[emit] * kLeaves);
  }
  for (size_t emit = 0; emit < emits.count; ++emit) {
    const uint64_t* const words = &all_words[2 * emit * kLeaves];
    if (std::memcmp(words, known + guesses[emit] * kLeaves, sizeof(Words)) == 0) [[likely]] {
      take(emit, guesses[emit]);
    } else {
      Words copy;
      for (size_t i = 0; i < kLeaves; ++i) copy[i] = {words[2 * i], words[2 * i + 1]};
      take(emit, search(copy));
    }
  }
  return missed;
}

EmitList KeyCache::Find(const EmitBatch& batch, const KeyTable& table, uint64_t** payloads) const {
  // By the count of leaves, and then by which are text.
  constexpr std::array kShort = {&KeyCache::FindWith<1, 0>, &KeyCache::FindWith<1, 1>,
                                 &KeyCache::FindWith<2, 0>, &KeyCache::FindWith<2, 1>,
                                 &KeyCache::FindWith<2, 2>, &KeyCache::FindWith<2, 3>};
  if (leaves_ <= 2) return (this->*kShort[2 * (leaves_ - 1) + texts_])(batch, table, payloads);
  return leaves_ == 3 ? FindWith<3, kAnyTexts>(batch, table, payloads)
                      : FindWith<kMaxLeaves, kAnyTexts>(batch, table, payloads);
}

void KeyCache::Learn(const EmitBatch& batch, const EmitList& missed, const KeyTable::Item* items) {
  constexpr size_t kBatchesBetweenTrials = 64;
  size_t hopeless = 0;
  for (const size_t emit : missed) hopeless += LearnOne(batch.row(emit), *items++) ? 0 : 1;
  if (4 * hopeless > batch.count) batches_to_pass_ = kBatchesBetweenTrials;
}

bool KeyCache::LearnOne(const Value* leaves, KeyTable::Item item) {
  std::array<ShortKey, kMaxLeaves> words;
  for (size_t i = 0; i < leaves_; ++i) {
    const bool is_text = (texts_ >> i & 1) != 0;
    if (is_text && leaves[i].size() > ShortKey::kMaxSize) return false;
    words[i] = WordsOfLeaf(leaves[i], is_text, extent_masks_[i]);
  }
  const std::span<ShortKey> known = WordsOf(item + 1);
  if (known[0] != kUnusedWords) return std::equal(known.begin(), known.end(), words.begin());
  std::copy_n(words.begin(), leaves_, known.begin());
  Place(static_cast<Entry>(item + 1));

  constexpr uint64_t kSmallNumbers = 1 << 17;
  if (const auto [number, extent] = words[0];
      leaves_ == 1 && extent == 0 && number < kSmallNumbers) {
    if (number >= by_number_.size()) by_number_.resize(std::bit_ceil(number + 1));
    by_number_[number] = static_cast<Entry>(item + 1);
  }
  return true;
}

void KeyCache::Place(Entry entry) {
  size_t at = HashOfWords(WordsOf(entry), factors_) >> shift_;
  for (; places_[at] != 0; ++collisions_) at = (at + 1) & (places_.size() - 1);
  places_[at] = entry;
}

}  // namespace szl
