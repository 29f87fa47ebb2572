// quantile(N): the least element, the greatest, and N - 2 evenly spaced between them by rank.
#include "tables/kinds/built_in.h"
#include "tables/states/quantile_sketch.h"
#include "tables/stores/entry_accumulator.h"
#include "tables/type_rules.h"

namespace szl {
namespace {

template <class Items>
class QuantileEntry final : public SzlTabEntry {
 public:
  QuantileEntry(const SzlType& element, size_t steps)
      : items_{element}, steps_(steps), sketch_(items_, steps) {}

  void Add(const SzlEmit& emit) override {
    SzlDecoder element(emit.element);
    sketch_.Add(items_.Get(element));
  }
  void AddNumber(uint64_t bits) { sketch_.Add(NumberToOrdered(items_.type.kind, bits)); }

  void Flush(std::string& state) override {
    SzlEncoder out(state);
    sketch_.Flush(out);
  }

  Status Merge(std::string_view state) override {
    SzlDecoder in(state);
    sketch_.Merge(in);
    return in.Finish();
  }

  void Results(SzlResults& results) override {
    sketch_.ForEachStep([&](size_t step, const Items::Item& item) {
      SzlEncoder row = results.AddRow();
      row.PutFloat(static_cast<double>(step) / static_cast<double>(steps_));
      items_.Put(item, row);
    });
  }

  void Clear() override { sketch_.Clear(); }
  size_t Memory() const override { return sizeof *this + sketch_.Memory(); }

 private:
  Items items_;
  size_t steps_;
  QuantileSketch<Items> sketch_;
};

class QuantileWriter final : public AccumulatingWriter {
 public:
  explicit QuantileWriter(const SzlTableType& type)
      : AccumulatingWriter(type, {{"quantile", {SzlType::Kind::kFloat}, SzlColumn::Role::kLabel},
                                  ElementColumn(type)}) {}

  std::unique_ptr<SzlTabEntry> CreateEntry() const override {
    const SzlType& element = type().element.type;
    const size_t steps = std::max<int64_t>(*type().parameter, 2) - 1;
    if (HasOrderedWord(element)) {
      return std::make_unique<QuantileEntry<NumberItems>>(element, steps);
    }
    return std::make_unique<QuantileEntry<EncodedItems>>(element, steps);
  }

  std::unique_ptr<Accumulator> CreateAccumulator() const override {
    if (!HasOrderedWord(type().element.type)) return nullptr;
    return std::make_unique<NumberAccumulator<QuantileEntry<NumberItems>>>(*this);
  }
};

}  // namespace

WriterOrError CreateQuantile(const SzlTableType& type) {
  if (!IsRank(type.element.type)) return BadElement(type, kRankNeeded);
  SZL_RETURN_IF_ERROR(CheckRowCount(type));
  return std::make_unique<QuantileWriter>(type);
}

}  // namespace szl
