// stats: one row that sums up a number. The count, extremes, mean and standard deviation do not
// depend on the order of the emits. The percentiles are those of quantile(101).
#include <array>

#include "tables/kinds/built_in.h"
#include "tables/states/moments.h"
#include "tables/states/quantile_sketch.h"
#include "tables/stores/entry_accumulator.h"
#include "tables/type_rules.h"

namespace szl {
namespace {

constexpr size_t kPercents = 100;

class StatsEntry final : public SzlTabEntry {
 public:
  explicit StatsEntry(const SzlType& element) : items_{element}, sketch_(items_, kPercents) {}
  ~StatsEntry() override { moments_.Release(); }

  void Add(const SzlEmit& emit) override {
    SzlDecoder element(emit.element);
    AddOrdered(items_.Get(element));
  }
  void AddNumber(uint64_t bits) { AddOrdered(NumberToOrdered(items_.type.kind, bits)); }

  void Flush(std::string& state) override {
    SzlEncoder out(state);
    moments_.Flush(out);
    sketch_.Flush(out);
  }

  Status Merge(std::string_view state) override {
    SzlDecoder in(state);
    allocated_ += moments_.Merge(in);
    sketch_.Merge(in);
    return in.Finish();
  }

  void Results(SzlResults& results) override {
    const auto count = static_cast<int64_t>(sketch_.Count());
    if (count == 0) return;
    std::array<uint64_t, kPercents + 1> percentiles;
    sketch_.ForEachStep([&](size_t percent, uint64_t item) { percentiles[percent] = item; });
    SzlEncoder row = results.AddRow();
    row.PutInt(count);
    items_.Put(percentiles[0], row);
    row.PutFloat(moments_.sum().Round() / static_cast<double>(count));
    row.PutFloat(count == 1 ? 0 : moments_.StandardDeviation(count));
    for (const size_t percent : {50, 90, 99, 100}) items_.Put(percentiles[percent], row);
  }

  void Clear() override {
    allocated_ -= moments_.Release();
    words_ = {};
    sketch_.Clear();
  }

  size_t Memory() const override { return sizeof *this + sketch_.Memory() + allocated_; }

 private:
  void AddOrdered(uint64_t item) {
    sketch_.Add(item);
    const SzlType::Kind kind = items_.type.kind;
    const __int128_t offset = kind == SzlType::Kind::kInt ? kSignBit : 0;
    allocated_ += kind == SzlType::Kind::kFloat ? moments_.Add(OrderedToFloat(item))
                                                : moments_.AddWhole(item - offset);
  }

  NumberItems items_;
  QuantileSketch<NumberItems> sketch_;
  std::array<uint64_t, Moments::kWords> words_ = {};
  Moments moments_{words_.data()};
  size_t allocated_ = 0;
};

std::vector<SzlColumn> StatsColumns(const SzlType& element) {
  const SzlType real{SzlType::Kind::kFloat};
  return {{"count", {SzlType::Kind::kInt}},
          {"min", element},
          {"mean", real},
          {"stddev", real},
          {"p50", element},
          {"p90", element},
          {"p99", element},
          {"max", element}};
}

class StatsWriter final : public AccumulatingWriter {
 public:
  explicit StatsWriter(const SzlTableType& type)
      : AccumulatingWriter(type, StatsColumns(type.element.type)) {}

  std::unique_ptr<SzlTabEntry> CreateEntry() const override {
    return std::make_unique<StatsEntry>(type().element.type);
  }

  std::unique_ptr<Accumulator> CreateAccumulator() const override {
    return std::make_unique<NumberAccumulator<StatsEntry>>(*this);
  }

  bool HasOneRow() const override { return true; }
};

}  // namespace

WriterOrError CreateStats(const SzlTableType& type) {
  const SzlType& element = type.element.type;
  if (!IsNumeric(element) || !HasOrderedWord(element))
    return BadElement(type, "an int, uint or float");
  return std::make_unique<StatsWriter>(type);
}

}  // namespace szl
