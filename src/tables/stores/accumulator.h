// How a store keeps the states of one table kind. A key's state is a few words beside the key, so
// one cache miss finds both. Emits arrive in batches, as the program's own values.
//
// A kind needs no accumulator of its own: any other is served through its entries.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "runtime/sink.h"
#include "tables/public_names.h"
#include "tables/stores/store.h"

namespace szl {

// Gives each row of a batch its place in the input, even after the batch has been split up. A batch
// arrives before its block ends, so the position of any record of the block orders it.
struct BatchOrder {
  EmitOrder Of(const Value* row) const { return {first.position, first.sequence + (row - leaves)}; }

  EmitOrder first;
  const Value* leaves = nullptr;
};

// Emits whose keys have been looked up. There are at most EmitBatch::kMaxCount, and their text is
// padded unless there is just one.
struct Updates {
  size_t size() const { return rows.size(); }

  // The leaves of the element, followed by those of the weight.
  const Value* values(size_t emit) const { return rows[emit] + first_value; }

  // Returns the sum of `add(words, values)` over the emits, where `words` are the kWords that start
  // at `offset` in the emit's state. If all have one state, those words are copied, so that they
  // can stay in registers: each addition would otherwise wait for the last one's store.
  template <size_t kWords>
  [[gnu::always_inline]] size_t AddEach(size_t offset, auto add) const {
    const Updates own = *this;  // No store to a state can change this copy.
    size_t sum = 0;
    if (!own.has_one_state) {
      for (size_t i = 0; i < own.size(); ++i) sum += add(own.states[i] + offset, own.values(i));
      return sum;
    }
    std::array<uint64_t, kWords> words;
    std::copy_n(own.states[0] + offset, kWords, words.begin());
    for (size_t i = 0; i < own.size(); ++i) sum += add(words.data(), own.values(i));
    std::copy_n(words.begin(), kWords, own.states[0] + offset);
    return sum;
  }

  std::span<const Value* const> rows;
  size_t first_value = 0;  // How many leaves the indices take.
  uint64_t* const* states = nullptr;
  BatchOrder order;
  uint64_t random = 0;  // A kind that Samples() gets one emit at a time.
  uint64_t times = 1;   // How often the emit counts. It is 1 unless there is just one.
  bool has_one_state = false;
};

// Serves one store. A state starts as zeros, and may be moved by copying.
class Accumulator {
 public:
  // `writer` must outlive the accumulator.
  static std::unique_ptr<Accumulator> Create(const SzlTabWriter& writer);
  virtual ~Accumulator() = default;

  virtual size_t words() const = 0;
  virtual void Add(const Updates& updates) = 0;
  // Whether Add heeds Updates::times, and the order of emits does not matter.
  virtual bool TakesRepeats() const { return false; }

  // As in SzlTabEntry. Any threads may call these at once, for different states.
  virtual void Flush(uint64_t* state, std::string& out) const = 0;
  virtual void Results(uint64_t* state, SzlResults& results) const = 0;

  // Of a `group`: writes the result of just one aggregate. False if it fails, or for another kind.
  virtual bool PutAggregate(uint64_t* /*state*/, size_t /*aggregate*/, SzlEncoder /*out*/) const {
    return false;
  }

  // As in TableStore.
  virtual bool MergeInto(uint64_t* /*state*/, SzlTabEntry& /*entry*/) const { return false; }

  // What all the states have allocated. While it is 0, none needs releasing.
  size_t allocated() const { return allocated_; }
  virtual void Release(uint64_t* state) = 0;

 protected:
  size_t allocated_ = 0;
};

// The writer of a kind that has an accumulator of its own.
class AccumulatingWriter : public SzlTabWriter {
 public:
  // Null if the table's types need the general one.
  virtual std::unique_ptr<Accumulator> CreateAccumulator() const = 0;

 protected:
  using SzlTabWriter::SzlTabWriter;
};

}  // namespace szl
