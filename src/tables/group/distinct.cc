// distinct: the exact number of distinct inputs.
//
// A store keeps the values of all its keys in one hash table, each after a number that stands for
// its key. So a key needs no allocation of its own, and the lookups of a batch overlap their cache
// misses. Sorting that table, which is done only if states are written or merged, leaves each key's
// values together and in order.
#include <cstring>
#include <mutex>
#include <tuple>
#include <vector>

#include "base/copy_text.h"
#include "tables/group/bag_entry.h"
#include "tables/group/built_in.h"
#include "tables/group/identity.h"
#include "tables/stores/key_table.h"

namespace szl {
namespace {

// One key's values in a store's sorted table. There is at least one.
struct StoredValues {
  std::string_view At(size_t item) const { return table->KeyOf(item).substr(number_size); }
  std::string_view front() const { return At(next); }

  const KeyTable* table;
  size_t next;
  size_t end;
  size_t number_size;  // Of the key's number, which is before each.
};

class DistinctEntry final : public BagEntry {
 public:
  explicit DistinctEntry(const Identity& identity)
      : BagEntry(identity.type(), ValueBag::Repeats::kIgnored), identity_(identity) {}

  void Add(SzlDecoder& input) override {
    if (std::string value; identity_.Read(input, value)) bag_.Add(value);
  }

  // The table must last until the entry is cleared.
  void Borrow(StoredValues values) { borrowed_.push_back(values); }

  ValueBag* AllValues() override {
    for (const StoredValues& values : borrowed_) {
      bag_.Borrow(values.end - values.next, [values](size_t i, SzlEncoder& out) {
        out.PutUint(1);
        out.PutEncoded(values.At(values.next + i));
      });
    }
    borrowed_.clear();
    return &bag_;
  }

  Status PutResult(SzlEncoder& row) override {
    constexpr size_t kFewLists = 8;
    if (bag_.is_empty() && borrowed_.size() <= kFewLists) {
      row.PutUint(CountBorrowed());
      return {};
    }
    SZL_ASSIGN_OR_RETURN(const uint64_t count, AllValues()->CountDistinct());
    row.PutUint(count);
    return {};
  }

  void Clear() override {
    BagEntry::Clear();
    borrowed_.clear();
  }

 private:
  // Merges the lists where they lie, which spares copying and checking them.
  uint64_t CountBorrowed() {
    lists_ = borrowed_;
    uint64_t count = 0;
    for (; lists_.size() > 1; ++count) {
      size_t least = 0;
      uint32_t are_least = 1;  // A bit for each list.
      for (size_t i = 1; i < lists_.size(); ++i) {
        const int sign = lists_[i].front().compare(lists_[least].front());
        are_least = (sign < 0 ? 0 : are_least) | (sign <= 0 ? 1U << i : 0);
        least = sign < 0 ? i : least;
      }
      for (size_t i = 0; i < lists_.size(); ++i) lists_[i].next += are_least >> i & 1;
      std::erase_if(lists_, [](const StoredValues& list) { return list.next == list.end; });
    }
    return lists_.empty() ? count : count + lists_[0].end - lists_[0].next;
  }

  const Identity& identity_;
  std::vector<StoredValues> borrowed_;
  std::vector<StoredValues> lists_;  // What CountBorrowed has left of those.
};

// A state holds its first value as a Slot holds a short key. Once its values are in the table, it
// holds their count and the key's number, from 1.
class DistinctAggregator final : public Aggregator {
 public:
  explicit DistinctAggregator(const Identity& identity) : identity_(identity), encoder_(identity) {}

  size_t words() const override { return Slot::kKeyWords; }

  void Add(const Updates& updates, size_t offset) override {
    const auto [values, states] = encoder_.Encode(updates, offset);
    ReservePairs(values);
    PairEnd end = {pair_bytes_.data()};
    for (size_t i = 0; i < values.size(); ++i) {
      if (!IsNumbered(states[i])) {
        if (KeepInState(states[i], values[i])) continue;
        end = GiveNumber(states[i], end);
      }
      end = Pair(states[i], values[i], end);
    }
    for (size_t first = 0; first < end.count; first += EmitBatch::kMaxCount)
      AddPairs(first, std::min(end.count - first, EmitBatch::kMaxCount));
    allocated_ = table_.Memory() + key_count_ * sizeof(size_t);
  }

  void Flush(uint64_t* state, SzlEncoder& out) const override {
    DistinctEntry entry(identity_);
    MergeInto(state, entry);
    std::ignore = entry.Flush(kKeepPlaces, out);  // It reads nothing from disk.
  }

  Status PutResult(uint64_t* state, SzlEncoder& row) const override {
    row.PutUint(CountIn(state));
    return {};
  }

  void MergeInto(uint64_t* state, AggregateEntry& entry) const override {
    if (Slot(state).is_empty()) return;
    if (!IsNumbered(state)) return entry.AllValues()->Add(Slot(state).key());
    std::call_once(sorting_, [this] { SortByKey(); });
    const size_t start = starts_[state[kNumber] - 1];
    static_cast<DistinctEntry&>(entry).Borrow(
        {&table_, start, start + state[kCount], PackUint(state[kNumber]).size});
  }

 private:
  enum Word : uint8_t { kCount, kNumber };

  // Of the *pairs* that have been made, each a key's number and a value.
  struct PairEnd {
    char* bytes;
    size_t count = 0;
  };

  // A value up to this size is copied as one block, whatever its size.
  static constexpr size_t kBlockSize = 32;

  static bool IsNumbered(const uint64_t* state) {
    return state[kNumber] - 1 < uint64_t{1} << (ShortKey::kTagShift - 1);
  }
  static uint64_t CountIn(uint64_t* state) {
    if (IsNumbered(state)) return state[kCount];
    return Slot(state).is_empty() ? 0 : 1;
  }

  // Returns false if the value is not the state's first, or is too long.
  static bool KeepInState(uint64_t* state, std::string_view value) {
    const Slot slot(state);
    const ShortKey key = ShortKey::OfPadded(value);
    if (slot.is_empty() && value.size() <= ShortKey::kMaxSize) slot.SetShortKey(key);
    return slot.Holds(key);
  }

  PairEnd GiveNumber(uint64_t* state, PairEnd end) {
    std::array<uint64_t, kBlockSize / sizeof(uint64_t)> first = {state[0], state[1]};
    state[kCount] = 0;
    state[kNumber] = ++key_count_;
    const Slot former(first.data());
    return former.is_empty() ? end : Pair(state, former.key(), end);
  }

  // Each emit makes at most two pairs, of which one has a short value.
  void ReservePairs(std::span<const std::string_view> values) {
    if (values.empty()) return;
    constexpr size_t kRoomPerEmit = 3 * sizeof(Packed::bits);
    const size_t value_bytes = values.back().data() + values.back().size() - values[0].data();
    const size_t room = kTextPadding + values.size() * kRoomPerEmit + value_bytes;
    if (pair_bytes_.size() < room) pair_bytes_.resize(room);
    if (pairs_.size() < 2 * values.size()) {
      pairs_.resize(2 * values.size());
      pair_states_.resize(2 * values.size());
    }
  }

  [[gnu::always_inline]] PairEnd Pair(uint64_t* state, std::string_view value, PairEnd end) {
    char* const after_number = end.bytes + PackUint(state[kNumber]).Store(end.bytes);
    std::memcpy(after_number, value.data(), kBlockSize);
    if (value.size() > kBlockSize) CopyText(value, after_number);
    pairs_[end.count] = {end.bytes, after_number + value.size()};
    pair_states_[end.count] = state;
    return {after_number + value.size(), end.count + 1};
  }

  // New pairs get the next items in turn, which shows which they are.
  void AddPairs(size_t first, size_t count) {
    std::array<uint64_t, EmitBatch::kMaxCount> hashes;
    std::array<KeyTable::Item, EmitBatch::kMaxCount> items;
    size_t next_item = table_.size();
    table_.FindOrAddAll(HashKeys({&pairs_[first], count}, hashes.data()), items.data());
    for (size_t i = 0; i < count; ++i) {
      const size_t is_new = items[i] == next_item ? 1 : 0;
      pair_states_[first + i][kCount] += is_new;
      next_item += is_new;
    }
  }

  void SortByKey() const {
    table_.Sort();
    starts_.reserve(key_count_);
    for (size_t at = 0; starts_.size() < key_count_; ++at) {
      if (SzlDecoder(table_.KeyOf(at)).GetUint() > starts_.size()) starts_.push_back(at);
    }
  }

  const Identity& identity_;
  IdentityEncoder encoder_;
  uint64_t key_count_ = 0;

  std::vector<char> pair_bytes_;
  std::vector<std::string_view> pairs_;
  std::vector<uint64_t*> pair_states_;

  mutable KeyTable table_{0};
  mutable std::once_flag sorting_;
  mutable std::vector<size_t> starts_;  // In the sorted table, of each key's values.
};

}  // namespace

Aggregate MakeDistinct(const SzlType& input, AggregateParameters) {
  Aggregate distinct =
      Aggregate::Of<DistinctAggregator, DistinctEntry>({SzlType::Kind::kInt}, Identity(input));
  distinct.has_bag = true;
  return distinct;
}

}  // namespace szl
