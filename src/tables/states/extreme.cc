#include "tables/states/extreme.h"

#include <algorithm>
#include <optional>

#include "base/status.h"
#include "tables/packing.h"
#include "tables/stores/accumulator.h"
#include "tables/type_rules.h"

namespace szl {
namespace {

class ExtremeEntry final : public SzlTabEntry {
 public:
  ExtremeEntry(const SzlType& type, Extreme extreme) : type_(type), extreme_(extreme) {}

  void Add(const SzlEmit& emit) override { Offer(emit.element); }

  void Flush(std::string& state) override {
    SzlEncoder out(state);
    out.PutBool(kept_.has_value());
    if (kept_) out.PutEncoded(*kept_);
  }

  Status Merge(std::string_view state) override {
    SzlDecoder in(state);
    if (in.GetBool()) Offer(in.GetEncoded(type_));
    return in.Finish();
  }

  void Results(SzlResults& results) override {
    if (kept_) results.AddRow().PutEncoded(*kept_);
  }

  void Clear() override { kept_.reset(); }
  size_t Memory() const override { return sizeof *this + (kept_ ? kept_->capacity() : 0); }

 private:
  // Encoded values sort as the values do.
  void Offer(std::string_view element) {
    if (!kept_ || (extreme_ == Extreme::kLeast ? element < *kept_ : element > *kept_))
      kept_ = element;
  }

  const SzlType& type_;
  Extreme extreme_;
  std::optional<std::string> kept_;
};

// For an element that is one number. Its ordered word is complemented for `min`, so that the
// greater word always wins, and any word beats or equals the zero of a new state.
class ExtremeAccumulator final : public Accumulator {
 public:
  ExtremeAccumulator(SzlType::Kind kind, Extreme extreme)
      : kind_(kind), flip_(extreme == Extreme::kLeast ? ~uint64_t{0} : 0) {}

  size_t words() const override { return 1; }

  void Add(const Updates& updates) override {
    updates.AddEach<1>(0, [kind = kind_, flip = flip_](uint64_t* kept, const Value* element) {
      *kept = std::max(*kept, NumberToOrdered(kind, element->word) ^ flip);
      return 0;
    });
  }
  bool TakesRepeats() const override { return true; }

  void Flush(uint64_t* state, std::string& out) const override {
    SzlEncoder encoder(out);
    encoder.PutBool(true);
    PutOrdered(kind_, *state ^ flip_, encoder);
  }

  void Results(uint64_t* state, SzlResults& results) const override {
    SzlEncoder row = results.AddRow();
    PutOrdered(kind_, *state ^ flip_, row);
  }

  void Release(uint64_t* /*state*/) override {}

 private:
  SzlType::Kind kind_;
  uint64_t flip_;
};

class ExtremeWriter final : public AccumulatingWriter {
 public:
  ExtremeWriter(const SzlTableType& type, Extreme extreme)
      : AccumulatingWriter(type, {ElementColumn(type)}), extreme_(extreme) {}

  std::unique_ptr<SzlTabEntry> CreateEntry() const override {
    return std::make_unique<ExtremeEntry>(type().element.type, extreme_);
  }

  std::unique_ptr<Accumulator> CreateAccumulator() const override {
    if (!HasOrderedWord(type().element.type)) return nullptr;
    return std::make_unique<ExtremeAccumulator>(type().element.type.kind, extreme_);
  }

  bool HasOneRow() const override { return true; }
  bool DependsOnOrder() const override { return false; }

 private:
  Extreme extreme_;
};

}  // namespace

Result<std::unique_ptr<SzlTabWriter>> CreateExtremeWriter(const SzlTableType& type,
                                                          Extreme extreme) {
  if (!IsRank(type.element.type)) return BadElement(type, kRankNeeded);
  return std::make_unique<ExtremeWriter>(type, extreme);
}

}  // namespace szl
