// top(N): the N elements with the highest total weights, each with a bound on its error.
//
// Totals are exact until there are too many elements. Then the lighter half is dropped, and the
// `floor` rises to the most that any of them could have weighed. An element that arrives later may
// be one of those, so it starts with the floor as its `slack`. At all times:
//
//   |true total - total kept| <= slack     for an element that is kept,
//   |true total|              <= floor     for any other.
//
// This is Space-Saving (Metwally, Agrawal and El Abbadi) with evictions in batches, so that an emit
// costs one hash lookup and no heap. The floor stays under the sum of the weights over the number
// of elements that survive a drop. A heavy element usually arrives before the first drop and is
// never dropped, so its total is exact and its slack says so. Each field of a tuple weight has its
// own floor and slack.
#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "tables/kinds/built_in.h"
#include "tables/states/totals.h"
#include "tables/stores/entry_accumulator.h"
#include "tables/stores/leaf_encoder.h"
#include "tables/stores/slot_table.h"
#include "tables/type_rules.h"

namespace szl {
namespace {

constexpr size_t kMinElements = 16'000;
constexpr size_t kElementsPerRow = 200;
constexpr size_t kMedianSample = 512;

// Floors and slacks are mostly zero, which then takes one byte.
void PutBound(double bound, SzlEncoder& out) {
  out.PutBool(bound != 0);
  if (bound != 0) out.PutFloat(bound);
}

double GetBound(SzlDecoder& in) {
  const double bound = in.GetBool() ? in.GetFloat() : 0;
  if (std::isnan(bound) || bound < 0) in.Fail();
  return bound;
}

// A slot's payload is the total weight, then a slack for each of its fields.
class TopEntry final : public SzlTabEntry {
 public:
  TopEntry(const SzlTableType& type, const Totals& weights)
      : type_(type),
        weights_(weights),
        limit_(std::max<size_t>(kMinElements, kElementsPerRow * *type.parameter)),
        elements_(weights.words() + fields()),
        floors_(fields()) {}
  ~TopEntry() override { ReleaseWeights(); }

  void Add(const SzlEmit& emit) override {
    SzlDecoder weight(emit.weight);
    allocated_ += weights_.Add(FindOrAdd(emit.element), weight);
    if (elements_.size() > limit_) DropLighterHalf();
  }

  // The same for a padded element with its hash, and the leaves of a weight.
  void AddHashed(std::string_view element, uint64_t hash, const Value* weight) {
    uint64_t* const payload = StartIfNew(elements_.FindOrAddPadded(element, hash));
    allocated_ += weights_.AddFields(payload, [weight](size_t i) { return weight[i].word; });
    if (elements_.size() > limit_) DropLighterHalf();
  }
  const SlotTable& elements() const { return elements_; }

  void Flush(std::string& state) override {
    SzlEncoder out(state);
    for (const double floor : floors_) PutBound(floor, out);
    for (const Slot slot : elements_.SlotsByKey()) {
      out.PutNext();
      out.PutEncoded(slot.key());
      weights_.Flush(slot.payload(), out);
      for (size_t i = 0; i < fields(); ++i) PutBound(Slack(slot.payload(), i), out);
    }
    out.PutEnd();
  }

  // An element that only one side kept may have up to the other side's floor there.
  Status Merge(std::string_view state) override {
    SzlDecoder in(state);
    std::vector<double> other_floors(fields());
    for (double& floor : other_floors) floor = GetBound(in);

    std::vector<std::string_view> others;
    while (in.GetNext()) {
      const std::string_view element = in.GetEncoded(type_.element.type);
      if (!others.empty() && element <= others.back()) in.Fail();
      others.push_back(element);
      uint64_t* payload = FindOrAdd(element);
      allocated_ += weights_.Merge(payload, in);
      for (size_t i = 0; i < fields(); ++i) AddSlack(payload, i, GetBound(in));
    }
    SZL_RETURN_IF_ERROR(in.Finish());

    if (std::ranges::any_of(other_floors, [](double floor) { return floor != 0; })) {
      elements_.ForEach([&](Slot slot) {
        if (std::ranges::binary_search(others, slot.key())) return;
        for (size_t i = 0; i < fields(); ++i) AddSlack(slot.payload(), i, other_floors[i]);
      });
      for (size_t i = 0; i < fields(); ++i) floors_[i] += other_floors[i];
    }
    if (elements_.size() > limit_) DropLighterHalf();
    return {};
  }

  // Of two equal weights the greater element comes first, as in the original.
  void Results(SzlResults& results) override {
    std::vector<std::pair<std::string, Slot>> ranked;
    elements_.ForEach([&](Slot slot) {
      SzlEncoder weight(ranked.emplace_back("", slot).first);
      weights_.PutSum(slot.payload(), weight, results);
    });
    const auto end = ranked.begin() + std::min<ptrdiff_t>(*type_.parameter, std::ssize(ranked));
    std::partial_sort(ranked.begin(), end, ranked.end(), [](const auto& a, const auto& b) {
      return a.first != b.first ? a.first > b.first : a.second.key() > b.second.key();
    });
    for (const auto& [weight, slot] : std::span(ranked.begin(), end)) {
      SzlEncoder row = results.AddRow();
      row.PutEncoded(slot.key());
      row.PutEncoded(weight);
      for (size_t i = 0; i < fields(); ++i) row.PutFloat(Slack(slot.payload(), i));
    }
  }

  void Clear() override {
    ReleaseWeights();
    elements_.Clear();
    std::ranges::fill(floors_, 0);
  }

  size_t Memory() const override {
    return sizeof *this + elements_.Memory() + floors_.size() * sizeof(double) + allocated_;
  }

 private:
  size_t fields() const { return weights_.field_count(); }

  double Slack(const uint64_t* payload, size_t field) const {
    return std::bit_cast<double>(payload[weights_.words() + field]);
  }

  void AddSlack(uint64_t* payload, size_t field, double more) const {
    payload[weights_.words() + field] = std::bit_cast<uint64_t>(Slack(payload, field) + more);
  }

  // The most that the field's true total could be, either side of zero.
  double Reach(Slot slot, size_t field) const {
    const double total = weights_.FieldAsFloat(slot.payload(), field);
    return std::isnan(total) ? INFINITY : std::abs(total) + Slack(slot.payload(), field);
  }

  uint64_t* FindOrAdd(std::string_view element) { return StartIfNew(elements_.FindOrAdd(element)); }

  uint64_t* StartIfNew(SlotTable::Found found) const {
    const auto [payload, is_new] = found;
    if (is_new) {
      for (size_t i = 0; i < fields(); ++i) AddSlack(payload, i, floors_[i]);
    }
    return payload;
  }

  // The low bits of the hash settle ties. Keeping the first slots would crowd the table's start.
  bool IsLighter(Slot a, Slot b) const {
    for (size_t i = 0; i < fields(); ++i) {
      const double a_reach = Reach(a, i);
      const double b_reach = Reach(b, i);
      if (a_reach != b_reach) return a_reach < b_reach;
    }
    return static_cast<uint32_t>(a.hash()) < static_cast<uint32_t>(b.hash());
  }

  // Slots lie in the order of their hashes, so the first few are a fair sample of the weights.
  Slot LightestToKeep(std::span<const Slot> slots) const {
    std::vector<Slot> sample(slots.begin(), slots.begin() + kMedianSample);
    const size_t kept = std::max<size_t>(1, kMedianSample * (limit_ / 2) / slots.size());
    const auto lightest = sample.end() - static_cast<ptrdiff_t>(kept);
    std::ranges::nth_element(sample, lightest, [&](Slot a, Slot b) { return IsLighter(a, b); });
    return *lightest;
  }

  void DropLighterHalf() {
    std::vector<Slot> slots = elements_.Slots();
    const Slot lightest = LightestToKeep(slots);
    std::erase_if(slots, [&](Slot slot) {
      if (!IsLighter(slot, lightest)) return false;
      for (size_t i = 0; i < fields(); ++i) floors_[i] = std::max(floors_[i], Reach(slot, i));
      if (allocated_ != 0) allocated_ -= weights_.Release(slot.payload());
      return true;
    });
    elements_.KeepOnly(slots);
  }

  void ReleaseWeights() {
    if (allocated_ == 0) return;
    elements_.ForEach([&](Slot slot) { allocated_ -= weights_.Release(slot.payload()); });
  }

  const SzlTableType& type_;
  const Totals& weights_;
  size_t limit_;
  SlotTable elements_;
  std::vector<double> floors_;
  size_t allocated_ = 0;  // By the weights.
};

class TopAccumulator final : public EntryAccumulator {
 public:
  explicit TopAccumulator(const SzlTabWriter& writer)
      : EntryAccumulator(writer), encoder_(writer.type().element) {}

  void Add(const Updates& updates) override {
    const auto elements = encoder_.EncodeAll(updates.rows, updates.first_value);
    std::array<uint64_t, EmitBatch::kMaxCount> hashes;
    for (size_t i = 0; i < updates.size(); ++i) {
      hashes[i] = HashPaddedKey(elements[i]);
      EntryOf<TopEntry>(updates.states[i]).elements().Prefetch(hashes[i]);
    }
    for (size_t i = 0; i < updates.size(); ++i)
      EntryOf<TopEntry>(updates.states[i]).elements().PrefetchKey(hashes[i]);
    for (size_t i = 0; i < updates.size(); ++i) {
      auto& entry = EntryOf<TopEntry>(updates.states[i]);
      entry.AddHashed(elements[i], hashes[i], updates.values(i) + encoder_.leaf_count());
      if (i + 1 == updates.size() || updates.states[i + 1] != updates.states[i])
        Measure(updates.states[i], entry);
    }
  }

 private:
  LeafEncoder encoder_;
};

class TopWriter final : public AccumulatingWriter {
 public:
  explicit TopWriter(const SzlTableType& type)
      : AccumulatingWriter(type,
                           {ElementColumn(type),
                            WeightColumn(type),
                            {"error", AsFloats(type.weight->type), SzlColumn::Role::kErrorBound}}),
        weights_(type.weight->type) {}

  std::unique_ptr<SzlTabEntry> CreateEntry() const override {
    return std::make_unique<TopEntry>(type(), weights_);
  }

  std::unique_ptr<Accumulator> CreateAccumulator() const override {
    return std::make_unique<TopAccumulator>(*this);
  }

 private:
  Totals weights_;
};

}  // namespace

WriterOrError CreateTop(const SzlTableType& type) {
  if (!IsNumeric(type.weight->type)) return BadWeight(type, "a number or a tuple of numbers");
  return std::make_unique<TopWriter>(type);
}

}  // namespace szl
