// approx_percentile(p...): the sketch of a `quantile` table.
#include <algorithm>
#include <bit>
#include <vector>

#include "tables/group/built_in.h"
#include "tables/group/percents.h"
#include "tables/states/quantile_sketch.h"

namespace szl {
namespace {

// The state is the address of a sketch, or null.
class ApproxPercentileRule {
 public:
  static constexpr size_t kWords = 1;

  ApproxPercentileRule(SzlType::Kind kind, Percents percents)
      : words_{kind},
        item_type_{kind == SzlType::Kind::kNumber ? SzlType::Kind::kFloat : kind},
        percents_(std::move(percents)),
        ascending_(percents_.steps()) {
    std::ranges::sort(ascending_);
    const auto is_finer = [&](uint64_t step) {
      return step % (Percents::kSteps / resolution_) != 0;
    };
    while (resolution_ < kFinestResolution && std::ranges::any_of(ascending_, is_finer))
      resolution_ *= 10;
  }

  size_t Add(uint64_t* state, const Value& input) const {
    return Change(state, [&](Sketch& sketch) { sketch.Add(words_.Of(input)); });
  }
  size_t Merge(uint64_t* state, SzlDecoder& in) const {
    return Change(state, [&](Sketch& sketch) { sketch.Merge(in); });
  }
  void Flush(uint64_t* state, SzlEncoder& out) const {
    SketchIn(state) != nullptr ? SketchIn(state)->Flush(out) : NewSketch().Flush(out);
  }

  Status PutResult(uint64_t* state, SzlEncoder& row) const {
    std::vector<uint64_t> items;
    if (SketchIn(state) != nullptr) {
      SketchIn(state)->ForEachStep(ascending_, Percents::kSteps,
                                   [&](size_t, uint64_t item) { items.push_back(item); });
    }
    for (const uint64_t step : percents_.steps()) {
      if (PutPresence(!items.empty(), row))
        words_.Put(items[std::ranges::lower_bound(ascending_, step) - ascending_.begin()], row);
    }
    return {};
  }

  static void Release(uint64_t* state) { delete SketchIn(state); }

 private:
  using Sketch = QuantileSketch<NumberItems>;
  static constexpr size_t kFinestResolution = 10'000;

  static Sketch* SketchIn(const uint64_t* state) { return std::bit_cast<Sketch*>(*state); }
  Sketch NewSketch() const { return {NumberItems{item_type_}, resolution_}; }

  size_t Change(uint64_t* state, auto change) const {
    const size_t before = *state == 0 ? 0 : sizeof(Sketch) + SketchIn(state)->Memory();
    if (*state == 0) *state = std::bit_cast<uint64_t>(new Sketch(NewSketch()));
    change(*SketchIn(state));
    return sizeof(Sketch) + SketchIn(state)->Memory() - before;
  }

  OrderedWords words_;
  SzlType item_type_;
  Percents percents_;
  std::vector<uint64_t> ascending_;
  size_t resolution_ = 100;  // The sketch is that of a `quantile` with this many steps.
};

}  // namespace

Aggregate MakeApproxPercentile(const SzlType& input, AggregateParameters percents) {
  Aggregate sketch = ScalarAggregate(input, Percents(percents).ResultType(input),
                                     ApproxPercentileRule(input.plain().kind, Percents(percents)));
  sketch.depends_on_order = true;
  return sketch;
}

}  // namespace szl
