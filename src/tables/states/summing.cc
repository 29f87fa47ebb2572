#include "tables/states/summing.h"

#include <algorithm>
#include <vector>

namespace szl {
namespace {

class SummingEntry final : public SzlTabEntry {
 public:
  explicit SummingEntry(const SummingWriter& writer)
      : writer_(writer), total_(writer.totals().words()) {}
  ~SummingEntry() override { writer_.totals().Release(total_.data()); }

  void Add(const SzlEmit& emit) override {
    SzlDecoder element(emit.element);
    allocated_ += writer_.totals().Add(total_.data(), element);
  }

  void Flush(std::string& state) override {
    SzlEncoder out(state);
    writer_.totals().Flush(total_.data(), out);
  }

  Status Merge(std::string_view state) override {
    SzlDecoder in(state);
    allocated_ += writer_.totals().Merge(total_.data(), in);
    return in.Finish();
  }

  void Results(SzlResults& results) override { writer_.AddRow(total_.data(), results); }

  void Clear() override {
    if (allocated_ != 0) allocated_ -= writer_.totals().Release(total_.data());
    std::ranges::fill(total_, 0);
  }

  size_t Memory() const override {
    return sizeof *this + total_.size() * sizeof(uint64_t) + allocated_;
  }

  void AddTotal(uint64_t* other) { allocated_ += writer_.totals().AddTotal(total_.data(), other); }

 private:
  const SummingWriter& writer_;
  std::vector<uint64_t> total_;
  size_t allocated_ = 0;
};

// For an element without maps.
class SummingAccumulator final : public Accumulator {
 public:
  explicit SummingAccumulator(const SummingWriter& writer)
      : writer_(writer), totals_(writer.totals()) {}

  size_t words() const override { return totals_.words(); }

  void Add(const Updates& updates) override { allocated_ += totals_.AddAll(updates); }
  bool TakesRepeats() const override { return true; }

  void Flush(uint64_t* state, std::string& out) const override {
    SzlEncoder encoder(out);
    totals_.Flush(state, encoder);
  }

  void Results(uint64_t* state, SzlResults& results) const override {
    writer_.AddRow(state, results);
  }

  bool MergeInto(uint64_t* state, SzlTabEntry& entry) const override {
    if (!totals_.is_integers()) return false;
    static_cast<SummingEntry&>(entry).AddTotal(state);
    return true;
  }

  void Release(uint64_t* state) override { allocated_ -= totals_.Release(state); }

 private:
  const SummingWriter& writer_;
  const Totals& totals_;
};

}  // namespace

SummingWriter::SummingWriter(const SzlTableType& type, SzlColumn column, Totals::Purpose purpose)
    : AccumulatingWriter(type, {std::move(column)}),
      totals_(type.element.type, purpose),
      purpose_(purpose) {}

std::unique_ptr<SzlTabEntry> SummingWriter::CreateEntry() const {
  return std::make_unique<SummingEntry>(*this);
}

std::unique_ptr<Accumulator> SummingWriter::CreateAccumulator() const {
  if (totals_.has_maps()) return nullptr;
  return std::make_unique<SummingAccumulator>(*this);
}

void SummingWriter::AddRow(uint64_t* total, SzlResults& results) const {
  SzlEncoder row = results.AddRow();
  if (purpose_ == Totals::Purpose::kMean) {
    totals_.PutMeans(total, row);
  } else {
    totals_.PutSum(total, row, results);
  }
}

}  // namespace szl
