// Aggregates whose input is one number or other scalar, and whose state is the same few words in a
// store as in an entry. A `Rule` says what to do with those words, which start as zeros:
//
//   static constexpr size_t kWords;
//   size_t Add(uint64_t* state, const Value& input) const;   // Never an absent one.
//   size_t Merge(uint64_t* state, SzlDecoder& in) const;
//   void Flush(uint64_t* state, SzlEncoder& out) const;
//   Status PutResult(uint64_t* state, SzlEncoder& row) const;
//   void Release(uint64_t* state) const;
//
// Add and Merge return the change in the bytes that the state has allocated, modulo 2^64. So do
// these, which a rule may have where they beat a call to Add for each input:
//
//   size_t AddAll(const Inputs& inputs) const;
//   size_t AddTimes(uint64_t* state, const Value& input, uint64_t times) const;
#pragma once

#include <array>
#include <utility>

#include "runtime/number.h"
#include "tables/group/aggregate.h"
#include "tables/packing.h"
#include "tables/stores/emit_list.h"

namespace szl {

// The value of a scalar or number whose type is of that kind.
inline Number NumberOf(SzlType::Kind kind, const Value& value) {
  if (kind == SzlType::Kind::kNumber) return Number(value);
  if (IsSigned(kind)) return Number::Int(value.as_int());
  return kind == SzlType::Kind::kFloat ? Number::Float(value.as_float()) : Number::Uint(value.word);
}

Value GetScalar(SzlType::Kind kind, SzlDecoder& in);
// `value` is one that the kind can hold.
void PutScalar(SzlType::Kind kind, Number value, SzlEncoder& out);

// One aggregate's part of a batch.
struct Inputs {
  // Returns the sum of `add(state, input)` over those that are present.
  template <size_t kWords>
  [[gnu::always_inline]] size_t AddEach(auto add) const {
    const auto add_if_present =
        [&, may_be_absent = is_optional](uint64_t* state, const Value* input)
            SZL_INLINE_LAMBDA -> size_t {
      return may_be_absent && input->is_absent() ? 0 : add(state, *input);
    };
    return updates.AddEach<kWords>(offset, add_if_present);
  }

  const Updates& updates;
  size_t offset;
  bool is_optional;
};

template <class Rule>
struct ScalarPlan {
  SzlType input;
  Rule rule;
};

template <class Rule>
class ScalarAggregator final : public Aggregator {
 public:
  explicit ScalarAggregator(const ScalarPlan<Rule>& plan)
      : rule_(plan.rule), is_optional_(plan.input.is_optional()) {}

  size_t words() const override { return Rule::kWords; }

  void Add(const Updates& updates, size_t offset) override {
    if (updates.times == 1) {
      allocated_ += AddAll({updates, offset, is_optional_});
    } else if (const Value& input = *updates.values(0); !is_optional_ || !input.is_absent()) {
      allocated_ += AddTimes(updates.states[0] + offset, input, updates.times);
    }
  }

  void Flush(uint64_t* state, SzlEncoder& out) const override { rule_.Flush(state, out); }
  Status PutResult(uint64_t* state, SzlEncoder& row) const override {
    return rule_.PutResult(state, row);
  }
  void Release(uint64_t* state) override { rule_.Release(state); }

 private:
  size_t AddAll(const Inputs& inputs) const {
    if constexpr (requires { &Rule::AddAll; }) {
      return rule_.AddAll(inputs);
    } else {
      return inputs.AddEach<Rule::kWords>(
          [&rule = rule_](uint64_t* state, const Value& input) { return rule.Add(state, input); });
    }
  }

  size_t AddTimes(uint64_t* state, const Value& input, uint64_t times) const {
    if constexpr (requires { &Rule::AddTimes; }) {
      return rule_.AddTimes(state, input, times);
    } else {
      size_t allocated = 0;
      while (times-- > 0) allocated += rule_.Add(state, input);
      return allocated;
    }
  }

  const Rule& rule_;
  bool is_optional_;
};

template <class Rule>
class ScalarEntry final : public AggregateEntry {
 public:
  explicit ScalarEntry(const ScalarPlan<Rule>& plan) : input_(plan.input), rule_(plan.rule) {}
  ~ScalarEntry() override { rule_.Release(words_.data()); }

  void Add(SzlDecoder& input) override {
    if (input_.is_optional() && !input.GetPresent()) return;
    allocated_ += rule_.Add(words_.data(), GetScalar(input_.plain().kind, input));
  }
  void Merge(SzlDecoder& state) override { allocated_ += rule_.Merge(words_.data(), state); }

  Status Flush(Origin /*origin*/, SzlEncoder& state) override {
    rule_.Flush(words_.data(), state);
    return {};
  }
  Status PutResult(SzlEncoder& row) override { return rule_.PutResult(words_.data(), row); }

  void Clear() override {
    rule_.Release(words_.data());
    words_ = {};
    allocated_ = 0;
  }
  size_t Memory() const override { return sizeof *this + allocated_; }

 private:
  const SzlType& input_;
  const Rule& rule_;
  std::array<uint64_t, Rule::kWords> words_ = {};
  size_t allocated_ = 0;
};

template <class Rule>
Aggregate ScalarAggregate(const SzlType& input, SzlType result, Rule rule) {
  return Aggregate::Of<ScalarAggregator<Rule>, ScalarEntry<Rule>>(
      std::move(result), ScalarPlan<Rule>{input, std::move(rule)});
}

// Writes whether an optional result is there, and returns that.
inline bool PutPresence(bool is_present, SzlEncoder& row) {
  is_present ? row.PutPresent() : row.PutAbsent();
  return is_present;
}

}  // namespace szl
