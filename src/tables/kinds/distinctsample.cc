// distinctsample(N): N of the distinct elements, each as likely as any other however often it was
// emitted, with its total weight. They are those with the lowest hashes. An element that is among
// the lowest of all is also among the lowest of any part, so none of its weight is ever dropped.
//
// One more than N is kept: it tells that there are more, and its hash tells about how many.
#include "tables/kinds/distinctsample.h"

#include <algorithm>
#include <limits>

#include "tables/hash.h"
#include "tables/kinds/built_in.h"
#include "tables/stores/slot_table.h"
#include "tables/type_rules.h"

namespace szl {
namespace {

// A slot's payload is the element's hash, then its total weight.
uint64_t HashOf(Slot slot) { return slot.payload()[0]; }
uint64_t* WeightOf(Slot slot) { return slot.payload() + 1; }

bool HashesLower(Slot a, Slot b) {
  return std::pair(HashOf(a), a.key()) < std::pair(HashOf(b), b.key());
}

class DistinctSampleEntry final : public SzlTabEntry {
 public:
  explicit DistinctSampleEntry(const DistinctSampleWriter& writer)
      : writer_(writer), elements_(1 + weights().words()) {}
  ~DistinctSampleEntry() override { ReleaseWeights(elements_.Slots()); }

  void Add(const SzlEmit& emit) override {
    const uint64_t hash = StableHash(emit.element);
    if (hash > highest_kept_) return;
    SzlDecoder weight(emit.weight);
    allocated_ += weights().Add(FindOrAdd(emit.element, hash), weight);
    if (elements_.size() > 2 * kept()) Trim();
  }

  void Flush(std::string& state) override {
    Trim();
    SzlEncoder out(state);
    for (const Slot slot : elements_.SlotsByKey()) {
      out.PutNext();
      out.PutEncoded(slot.key());
      weights().Flush(WeightOf(slot), out);
    }
    out.PutEnd();
  }

  Status Merge(std::string_view state) override {
    SzlDecoder in(state);
    while (in.GetNext()) {
      const std::string_view element = in.GetEncoded(writer_.type().element.type);
      allocated_ += weights().Merge(FindOrAdd(element, StableHash(element)), in);
    }
    if (elements_.size() > 2 * kept()) Trim();
    return in.Finish();
  }

  void Results(SzlResults& results) override {
    Trim();
    std::vector<Slot> slots = elements_.SlotsByKey();
    auto distinct = static_cast<double>(slots.size());
    if (slots.size() == kept()) {
      const auto extra = std::ranges::max_element(slots, HashesLower);
      distinct = std::max(distinct, (distinct - 1) / ToFraction(HashOf(*extra)));
      slots.erase(extra);
    }
    std::vector<DistinctSampleWriter::Sampled> sample;
    for (const Slot slot : slots) {
      sample.push_back({slot.key()});
      SzlEncoder weight(sample.back().weight);
      weights().PutSum(WeightOf(slot), weight, results);
    }
    writer_.AddRows(sample, sample.empty() ? 0 : distinct, results);
  }

  void Clear() override {
    ReleaseWeights(elements_.Slots());
    elements_.Clear();
    highest_kept_ = std::numeric_limits<uint64_t>::max();
  }

  size_t Memory() const override { return sizeof *this + elements_.Memory() + allocated_; }

 private:
  const Totals& weights() const { return writer_.weights(); }
  size_t kept() const { return *writer_.type().parameter + 1; }

  // Returns the element's total weight.
  uint64_t* FindOrAdd(std::string_view element, uint64_t hash) {
    uint64_t* payload = elements_.FindOrAdd(element).payload;
    payload[0] = hash;
    return payload + 1;
  }

  void Trim() {
    if (elements_.size() <= kept()) return;
    std::vector<Slot> slots = elements_.Slots();
    const auto last = slots.begin() + static_cast<ptrdiff_t>(kept() - 1);
    std::ranges::nth_element(slots, last, HashesLower);
    highest_kept_ = HashOf(*last);
    ReleaseWeights({last + 1, slots.end()});
    elements_.KeepOnly({slots.begin(), last + 1});
  }

  void ReleaseWeights(std::span<const Slot> slots) {
    for (const Slot slot : slots) allocated_ -= weights().Release(WeightOf(slot));
  }

  const DistinctSampleWriter& writer_;
  SlotTable elements_;
  uint64_t highest_kept_ = std::numeric_limits<uint64_t>::max();
  size_t allocated_ = 0;
};

}  // namespace

Status DistinctSampleWriter::Check(const SzlTableType& type) {
  if (IsAddable(type.weight->type) && IsOrdered(type.weight->type)) return {};
  return BadWeight(type, "a number, a time, or a tuple of them");
}

std::unique_ptr<SzlTabEntry> DistinctSampleWriter::CreateEntry() const {
  return std::make_unique<DistinctSampleEntry>(*this);
}

void DistinctSampleWriter::AddRows(std::span<Sampled> sample, double /*distinct*/,
                                   SzlResults& results) const {
  if (sample.empty()) results.AddRow();
  for (const Sampled& sampled : sample) {
    SzlEncoder row = results.AddRow();
    row.PutEncoded(sampled.element);
    row.PutEncoded(sampled.weight);
  }
}

WriterOrError CreateDistinctSample(const SzlTableType& type) {
  SZL_RETURN_IF_ERROR(DistinctSampleWriter::Check(type));
  return std::make_unique<DistinctSampleWriter>(
      type, std::vector{ElementColumn(type), WeightColumn(type)});
}

}  // namespace szl
