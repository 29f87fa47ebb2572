// percentile(p...): exactly the input at each rank. While a key's values are all words in memory,
// each rank is found by selection. Otherwise they are walked in order.
#include <algorithm>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "tables/group/bag_entry.h"
#include "tables/group/built_in.h"
#include "tables/group/percents.h"
#include "tables/states/word_tally.h"

namespace szl {
namespace {

struct PercentilePlan {
  // The tallies have no encoded values.
  void Select(std::span<const WordTally> tallies, SzlEncoder& row) const {
    uint64_t count = 0;
    for (const WordTally& tally : tallies) count += tally.Count();
    for (const uint64_t step : percents.steps()) {
      if (!PutPresence(count != 0, row)) continue;
      words.Put(SelectWord(tallies, count, static_cast<uint64_t>(Percents::RankOf(step, count))),
                row);
    }
  }

  SzlType input;
  OrderedWords words;
  Percents percents;
};

class PercentileEntry final : public BagEntry {
 public:
  explicit PercentileEntry(const PercentilePlan& plan)
      : BagEntry(plan.input.plain(), ValueBag::Repeats::kCounted), plan_(plan) {}

  void Add(SzlDecoder& input) override {
    if (!plan_.input.is_optional() || input.GetPresent())
      bag_.Add(input.GetEncoded(plan_.input.plain()));
  }

  // The tally's words must last until the entry is cleared.
  void Borrow(WordTally tally) {
    tally.has_encoded() ? PutInBag(tally) : tallies_.push_back(tally);
  }

  ValueBag* AllValues() override {
    for (const WordTally& tally : tallies_) PutInBag(tally);
    tallies_.clear();
    return &bag_;
  }

  Status PutResult(SzlEncoder& row) override {
    if (!bag_.is_empty()) return Walk(*AllValues(), row);
    plan_.Select(tallies_, row);
    return {};
  }

  void Clear() override {
    BagEntry::Clear();
    tallies_.clear();
  }

 private:
  void PutInBag(WordTally tally) {
    if (tally.extras() != nullptr) return PutInBag(tally.Fold());
    // The copy is freed once the bag has made its own, so the tally takes no more than it did.
    const auto copy = std::make_shared<WordTally::Extras>();
    copy->array.Resize(tally.Count());
    tally.ForEachBuffer([&](std::span<const uint64_t> words) { copy->Append(words); });
    copy->Fold();
    PutInBag(*copy, copy);
  }

  // `owner`, if given, keeps the folded words alive.
  void PutInBag(const WordTally::Extras& folded, const std::shared_ptr<void>& owner = nullptr) {
    const OrderedWords words = plan_.words;
    bag_.Borrow(folded.size, [&folded, owner, words](size_t i, SzlEncoder& out) {
      out.PutUint(1);
      words.Put(folded.singles()[i], out);
    });
    bag_.Borrow(folded.counted.size(), [&folded, owner, words](size_t i, SzlEncoder& out) {
      out.PutUint(folded.counted[i].count);
      words.Put(folded.counted[i].word, out);
    });
    if (folded.encoded == nullptr) return;
    const auto slots = std::make_shared<const std::vector<Slot>>(folded.encoded->SlotsByKey());
    bag_.Borrow(slots->size(), [slots](size_t i, SzlEncoder& out) {
      out.PutUint(*(*slots)[i].payload());
      out.PutEncoded((*slots)[i].key());
    });
  }

  Status Walk(const ValueBag& bag, SzlEncoder& row) const {
    SZL_ASSIGN_OR_RETURN(const __uint128_t count, bag.CountAll());
    const auto rank_of = [&](uint64_t step) { return Percents::RankOf(step, count); };
    std::map<__uint128_t, std::string> by_rank;
    for (const uint64_t step : plan_.percents.steps()) by_rank[rank_of(step)];

    auto next = by_rank.begin();
    __uint128_t passed = 0;
    SZL_RETURN_IF_ERROR(bag.ForEach([&](std::string_view value, uint64_t repeats) {
      for (passed += repeats; next != by_rank.end() && next->first < passed; ++next)
        next->second = value;
      return next != by_rank.end();
    }));
    for (const uint64_t step : plan_.percents.steps()) {
      const std::string& value = by_rank[rank_of(step)];
      if (PutPresence(!value.empty(), row)) row.PutEncoded(value);
    }
    return {};
  }

  const PercentilePlan& plan_;
  std::vector<WordTally> tallies_;
};

class PercentileAggregator final : public Aggregator {
 public:
  explicit PercentileAggregator(const PercentilePlan& plan) : plan_(plan) {}

  size_t words() const override { return WordTally::kWords; }

  void Add(const Updates& updates, size_t offset) override {
    if (constexpr size_t kCachedBytes = size_t{256} << 10; pool_.Memory() > kCachedBytes) {
      for (uint64_t* state : std::span(updates.states, updates.size()))
        WordTally(state + offset).PrefetchEnd();
    }
    const Inputs inputs = {updates, offset, plan_.input.is_optional()};
    const auto add = [this, words = plan_.words](uint64_t* state,
                                                 const Value& input) SZL_INLINE_LAMBDA {
      WordTally tally(state);
      return words.CanHold(input) ? tally.Add(words.Of(input), pool_) : AddLarge(tally, input);
    };
    if (updates.times == 1) {
      own_bytes_ += inputs.AddEach<WordTally::kWords>(add);
    } else if (const Value input = *updates.values(0); !inputs.is_optional || !input.is_absent()) {
      for (uint64_t left = updates.times; left > 0; --left)
        own_bytes_ += add(updates.states[0] + offset, input);
    }
    allocated_ = own_bytes_ + pool_.Memory();
  }

  void Flush(uint64_t* state, SzlEncoder& out) const override {
    PercentileEntry entry(plan_);
    MergeInto(state, entry);
    std::ignore = entry.Flush(kKeepPlaces, out);  // It reads nothing from disk.
  }

  Status PutResult(uint64_t* state, SzlEncoder& row) const override {
    if (const WordTally tally(state); !tally.has_encoded()) {
      plan_.Select({&tally, 1}, row);
      return {};
    }
    PercentileEntry entry(plan_);
    MergeInto(state, entry);
    return entry.PutResult(row);
  }

  void MergeInto(uint64_t* state, AggregateEntry& entry) const override {
    static_cast<PercentileEntry&>(entry).Borrow(WordTally(state));
  }

  void Release(uint64_t* state) override { WordTally(state).Release(); }

 private:
  size_t AddLarge(WordTally tally, const Value& number) {
    std::string encoded;
    SzlEncoder out(encoded);
    PutScalar(SzlType::Kind::kNumber, Number(number), out);
    return tally.AddEncoded(encoded, pool_);
  }

  const PercentilePlan& plan_;
  WordTally::Pool pool_;
  size_t own_bytes_ = 0;  // Of the tallies.
};

}  // namespace

Aggregate MakePercentile(const SzlType& input, AggregateParameters percents) {
  const PercentilePlan plan = {input, {input.plain().kind}, Percents(percents)};
  Aggregate percentile =
      Aggregate::Of<PercentileAggregator, PercentileEntry>(plan.percents.ResultType(input), plan);
  percentile.has_bag = true;
  return percentile;
}

}  // namespace szl
