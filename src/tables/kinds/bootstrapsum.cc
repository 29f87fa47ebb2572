// bootstrapsum(N): the sums of N resamplings of the input. An emit counts in each a number of times
// drawn from a Poisson distribution of mean 1, which needs no knowledge of how many emits there
// are. The weight seeds the draws, so that emits with one weight, in any table, are resampled as a
// unit; with a weight of 0 each emit is a unit of its own.
#include <algorithm>
#include <array>
#include <vector>

#include "tables/hash.h"
#include "tables/kinds/built_in.h"
#include "tables/states/totals.h"
#include "tables/type_rules.h"

namespace szl {
namespace {

// For each k, 2^64 times the chance of drawing k or less. Drawing more is rarer than 1 in 10^14.
constexpr auto kPoissonLimits = [] {
  std::array<uint64_t, 16> limits = {};
  double chance = 0.36787944117144233;  // 1/e
  double total = 0;
  for (size_t k = 0; k < limits.size(); ++k) {
    total += chance;
    limits[k] = static_cast<uint64_t>(total * 0x1p64);
    chance /= static_cast<double>(k + 1);
  }
  return limits;
}();

class BootstrapSumEntry final : public SzlTabEntry {
 public:
  BootstrapSumEntry(const Totals& totals, size_t rows)
      : totals_(totals),
        rows_(rows),
        words_(rows * totals.words()),
        amounts_(totals.field_count()) {}
  ~BootstrapSumEntry() override { Clear(); }

  void Add(const SzlEmit& emit) override {
    SzlDecoder element(emit.element);
    totals_.GetFields(element, amounts_.data());
    const uint64_t unit = SzlDecoder(emit.weight).GetUint();
    RandomBits random(unit != 0 ? RandomBits(unit).Next() : StableHash(emit.element, emit.random));
    for (size_t row = 0; row < rows_; ++row) {
      const uint64_t draw = random.Next();
      for (const uint64_t limit : kPoissonLimits) {
        if (draw < limit) break;
        allocated_ += totals_.AddFields(Total(row), [&](size_t i) { return amounts_[i]; });
      }
    }
  }

  void Flush(std::string& state) override {
    SzlEncoder out(state);
    for (size_t row = 0; row < rows_; ++row) totals_.Flush(Total(row), out);
  }

  Status Merge(std::string_view state) override {
    SzlDecoder in(state);
    for (size_t row = 0; row < rows_; ++row) allocated_ += totals_.Merge(Total(row), in);
    return in.Finish();
  }

  void Results(SzlResults& results) override {
    for (size_t row = 0; row < rows_; ++row) {
      SzlEncoder out = results.AddRow();
      totals_.PutSum(Total(row), out, results);
    }
  }

  void Clear() override {
    for (size_t row = 0; row < rows_; ++row) allocated_ -= totals_.Release(Total(row));
    std::ranges::fill(words_, 0);
  }

  size_t Memory() const override {
    return sizeof *this + (words_.size() + amounts_.size()) * sizeof(uint64_t) + allocated_;
  }

 private:
  uint64_t* Total(size_t row) { return words_.data() + row * totals_.words(); }

  const Totals& totals_;
  size_t rows_;
  std::vector<uint64_t> words_;
  std::vector<uint64_t> amounts_;  // Of the element being added.
  size_t allocated_ = 0;
};

class BootstrapSumWriter final : public SzlTabWriter {
 public:
  explicit BootstrapSumWriter(const SzlTableType& type)
      : SzlTabWriter(type, {ElementColumn(type)}), totals_(type.element.type) {}

  std::unique_ptr<SzlTabEntry> CreateEntry() const override {
    return std::make_unique<BootstrapSumEntry>(totals_, *type().parameter);
  }
  bool Samples() const override { return true; }
  bool DependsOnOrder() const override { return false; }

 private:
  Totals totals_;
};

}  // namespace

WriterOrError CreateBootstrapSum(const SzlTableType& type) {
  if (!IsNumeric(type.element.type)) return BadElement(type, "a number or a tuple of numbers");
  if (type.weight->type.kind != SzlType::Kind::kFingerprint)
    return BadWeight(type, "a fingerprint");
  SZL_RETURN_IF_ERROR(CheckRowCount(type));
  return std::make_unique<BootstrapSumWriter>(type);
}

}  // namespace szl
