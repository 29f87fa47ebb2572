// unique(N): the number of distinct elements, which is exact up to N.
#include <array>

#include "tables/kinds/built_in.h"
#include "tables/states/distinct_counter.h"
#include "tables/stores/accumulator.h"
#include "tables/stores/leaf_encoder.h"

namespace szl {
namespace {

class UniqueEntry final : public SzlTabEntry {
 public:
  explicit UniqueEntry(size_t exact_limit) : counter_(words_.data(), exact_limit) {}
  ~UniqueEntry() override { counter_.Clear(); }

  void Add(const SzlEmit& emit) override { counter_.Insert(DistinctCounter::HashOf(emit.element)); }
  void Flush(std::string& state) override {
    SzlEncoder out(state);
    counter_.Flush(out);
  }
  Status Merge(std::string_view state) override { return counter_.Merge(state); }
  void Results(SzlResults& results) override { results.AddRow().PutInt(counter_.Count()); }
  void Clear() override { counter_.Clear(); }
  size_t Memory() const override { return sizeof *this + counter_.Memory(); }

  DistinctCounter& counter() { return counter_; }

 private:
  std::array<uint64_t, DistinctCounter::kWords> words_ = {};
  DistinctCounter counter_;
};

class UniqueAccumulator final : public Accumulator {
 public:
  explicit UniqueAccumulator(const SzlTableType& type)
      : exact_limit_(*type.parameter), encoder_(type.element) {}

  size_t words() const override { return DistinctCounter::kWords; }

  void Add(const Updates& updates) override {
    const auto elements = encoder_.EncodeAll(updates.rows, updates.first_value);
    allocated_ += DistinctCounter::InsertAll(elements, updates.states, exact_limit_);
  }
  bool TakesRepeats() const override { return true; }

  void Flush(uint64_t* state, std::string& out) const override {
    SzlEncoder encoder(out);
    CounterIn(state).Flush(encoder);
  }

  void Results(uint64_t* state, SzlResults& results) const override {
    results.AddRow().PutInt(CounterIn(state).Count());
  }

  bool MergeInto(uint64_t* state, SzlTabEntry& entry) const override {
    static_cast<UniqueEntry&>(entry).counter().Merge(CounterIn(state));
    return true;
  }

  void Release(uint64_t* state) override {
    allocated_ -= CounterIn(state).Memory();
    CounterIn(state).Clear();
  }

 private:
  DistinctCounter CounterIn(uint64_t* state) const { return {state, exact_limit_}; }

  size_t exact_limit_;
  LeafEncoder encoder_;
};

class UniqueWriter final : public AccumulatingWriter {
 public:
  explicit UniqueWriter(const SzlTableType& type)
      : AccumulatingWriter(type, {{"count", {SzlType::Kind::kInt}}}) {}

  std::unique_ptr<SzlTabEntry> CreateEntry() const override {
    return std::make_unique<UniqueEntry>(*type().parameter);
  }
  std::unique_ptr<Accumulator> CreateAccumulator() const override {
    return std::make_unique<UniqueAccumulator>(type());
  }

  bool HasOneRow() const override { return true; }
  bool DependsOnOrder() const override { return false; }
};

}  // namespace

WriterOrError CreateUnique(const SzlTableType& type) {
  return std::make_unique<UniqueWriter>(type);
}

}  // namespace szl
