// distinct: the exact number of distinct inputs.
//
// A store keeps the values of all its keys in one hash table, each after a number that stands for
// its key. So a key needs no allocation of its own, and the lookups of a batch overlap their cache
// misses. Sorting that table, which is done only if states are written or merged, leaves each key's
// values together and in order.
#include <mutex>
#include <tuple>

#include "base/copy_text.h"
#include "tables/group/bag_entry.h"
#include "tables/group/built_in.h"
#include "tables/group/identity.h"
#include "tables/stores/slot_table.h"

namespace szl {
namespace {

class DistinctEntry final : public BagEntry {
 public:
  explicit DistinctEntry(const Identity& identity)
      : BagEntry(identity.type(), ValueBag::Repeats::kIgnored), identity_(identity) {}

  void Add(SzlDecoder& input) override {
    if (std::string value; identity_.Read(input, value)) bag_.Add(value);
  }

  Status PutResult(SzlEncoder& row) override {
    SZL_ASSIGN_OR_RETURN(const uint64_t count, bag_.CountDistinct());
    row.PutUint(count);
    return {};
  }

 private:
  const Identity& identity_;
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
    for (size_t i = 0; i < values.size(); ++i) {
      if (IsNumbered(states[i]) || !KeepInState(states[i], values[i])) Pair(states[i], values[i]);
    }
    const std::span pairs(pairs_.data(), pair_count_);
    for (Pending& pair : pairs) table_.Prefetch(pair.hash = SlotTable::HashPadded(pair.bytes));
    for (const Pending& pair : pairs)
      pair.state[kCount] += table_.FindOrAddPadded(pair.bytes, pair.hash).is_new ? 1 : 0;
    allocated_ = table_.PeakMemory() + key_count_ * sizeof(size_t);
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
    ValueBag& bag = *entry.AllValues();
    if (Slot(state).is_empty()) return;
    if (!IsNumbered(state)) return bag.Add(Slot(state).key());
    std::call_once(sorting_, [this] { SortByKey(); });
    const size_t start = starts_[state[kNumber] - 1];
    const size_t skipped = PackUint(state[kNumber]).size;
    bag.Borrow(state[kCount], [this, start, skipped](size_t i, SzlEncoder& out) {
      out.PutUint(1);
      out.PutEncoded(table_.SortedKey(start + i).substr(skipped));
    });
  }

 private:
  enum Word : uint8_t { kCount, kNumber };

  // A key's number and a value, which are yet to be looked up.
  struct Pending {
    std::string_view bytes;
    uint64_t* state;
    uint64_t hash;
  };

  static bool IsNumbered(const uint64_t* state) {
    return state[kNumber] - 1 < uint64_t{1} << (ShortKey::kTagShift - 1);
  }
  static uint64_t CountIn(uint64_t* state) {
    if (IsNumbered(state)) return state[kCount];
    return Slot(state).is_empty() ? 0 : 1;
  }

  // Returns false, having given the state a number, if the value is not its first or is too long.
  bool KeepInState(uint64_t* state, std::string_view value) {
    const Slot slot(state);
    const ShortKey key = ShortKey::OfPadded(value);
    if (slot.is_empty() && value.size() <= ShortKey::kMaxSize) slot.SetShortKey(key);
    if (slot.Holds(key)) return true;

    std::array<uint64_t, Slot::kKeyWords> first = {state[0], state[1]};
    state[kCount] = 0;
    state[kNumber] = ++key_count_;
    if (const Slot former(first.data()); !former.is_empty()) Pair(state, former.key());
    return false;
  }

  // Each emit makes at most two pairs, of which one has a short value.
  void ReservePairs(std::span<const std::string_view> values) {
    constexpr size_t kRoomPerEmit = 3 * sizeof(Packed::bits);
    size_t room = kTextPadding;
    for (const std::string_view value : values) room += kRoomPerEmit + value.size();
    if (pair_bytes_.size() < room) pair_bytes_.resize(room);
    if (pairs_.size() < 2 * values.size()) pairs_.resize(2 * values.size());
    pair_end_ = pair_bytes_.data();
    pair_count_ = 0;
  }

  void Pair(uint64_t* state, std::string_view value) {
    char* const start = pair_end_;
    char* const after_number = start + PackUint(state[kNumber]).Store(start);
    CopyText(value, after_number);
    pair_end_ = after_number + value.size();
    pairs_[pair_count_++] = {{start, pair_end_}, state};
  }

  void SortByKey() const {
    table_.Sort();
    starts_.reserve(key_count_);
    for (size_t at = 0; starts_.size() < key_count_; ++at) {
      if (SzlDecoder(table_.SortedKey(at)).GetUint() > starts_.size()) starts_.push_back(at);
    }
  }

  const Identity& identity_;
  IdentityEncoder encoder_;
  uint64_t key_count_ = 0;

  std::vector<char> pair_bytes_;
  char* pair_end_ = nullptr;
  std::vector<Pending> pairs_;
  size_t pair_count_ = 0;

  mutable SlotTable table_{0, SlotTable::Packing::kSparse};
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
