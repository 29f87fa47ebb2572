// approx_distinct(N): the sketch of a `unique(N)` table.
#include <array>

#include "tables/group/built_in.h"
#include "tables/group/identity.h"
#include "tables/states/distinct_counter.h"

namespace szl {
namespace {

constexpr size_t kUsualExactLimit = 4096;

struct SketchPlan {
  DistinctCounter CounterIn(uint64_t* state) const { return {state, exact_limit}; }

  // A sketch's own state does not say where it ends.
  void Flush(uint64_t* state, SzlEncoder& out) const {
    std::string sketch;
    SzlEncoder encoder(sketch);
    CounterIn(state).Flush(encoder);
    out.PutBytes(sketch);
  }

  Identity identity;
  size_t exact_limit;
};

class ApproxDistinctAggregator final : public Aggregator {
 public:
  explicit ApproxDistinctAggregator(const SketchPlan& plan)
      : plan_(plan), encoder_(plan.identity) {}

  size_t words() const override { return DistinctCounter::kWords; }

  void Add(const Updates& updates, size_t offset) override {
    const auto [values, states] = encoder_.Encode(updates, offset);
    allocated_ += DistinctCounter::InsertAll(values, states, plan_.exact_limit);
  }

  void Flush(uint64_t* state, SzlEncoder& out) const override { plan_.Flush(state, out); }
  Status PutResult(uint64_t* state, SzlEncoder& row) const override {
    row.PutInt(plan_.CounterIn(state).Count());
    return {};
  }
  void Release(uint64_t* state) override { plan_.CounterIn(state).Clear(); }

 private:
  const SketchPlan& plan_;
  IdentityEncoder encoder_;
};

class ApproxDistinctEntry final : public AggregateEntry {
 public:
  explicit ApproxDistinctEntry(const SketchPlan& plan)
      : plan_(plan), counter_(plan.CounterIn(words_.data())) {}
  ~ApproxDistinctEntry() override { counter_.Clear(); }

  void Add(SzlDecoder& input) override {
    if (std::string value; plan_.identity.Read(input, value))
      counter_.Insert(DistinctCounter::HashOf(value));
  }
  void Merge(SzlDecoder& state) override {
    if (!counter_.Merge(state.GetBytes()).ok()) state.Fail();
  }

  Status Flush(Origin /*origin*/, SzlEncoder& state) override {
    plan_.Flush(words_.data(), state);
    return {};
  }
  Status PutResult(SzlEncoder& row) override {
    row.PutInt(counter_.Count());
    return {};
  }

  void Clear() override { counter_.Clear(); }
  size_t Memory() const override { return sizeof *this + counter_.Memory(); }

 private:
  const SketchPlan& plan_;
  std::array<uint64_t, DistinctCounter::kWords> words_ = {};
  DistinctCounter counter_;
};

}  // namespace

Aggregate MakeApproxDistinct(const SzlType& input, AggregateParameters exact_limit) {
  return Aggregate::Of<ApproxDistinctAggregator, ApproxDistinctEntry>(
      {SzlType::Kind::kInt},
      SketchPlan{Identity(input),
                 exact_limit.empty() ? kUsualExactLimit : static_cast<size_t>(exact_limit[0])});
}

}  // namespace szl
