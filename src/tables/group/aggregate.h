// One field of a `group` table, such as `p99: percentile(99) of float`. Like a table kind, it has
// two sides: an Aggregator takes a store's emits, and an AggregateEntry merges the states of one
// key. docs/table-states.md gives the bytes of those states.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tables/public_names.h"
#include "tables/states/value_bag.h"
#include "tables/stores/accumulator.h"

namespace szl {

// A state that depends on input order holds the *place* of the emit that it keeps: bytes that sort
// as the input does. When a state is written, its origin goes before each place. With no origin the
// places are dropped, and the state then precedes any that is merged after it.
using Origin = std::optional<std::string_view>;
inline constexpr Origin kKeepPlaces = "";
inline constexpr Origin kDropPlaces = std::nullopt;

class AggregateEntry {
 public:
  virtual ~AggregateEntry() = default;

  // Each reads just its own part. A state may be damaged.
  virtual void Add(SzlDecoder& input) = 0;
  virtual void Merge(SzlDecoder& state) = 0;

  virtual Status Flush(Origin origin, SzlEncoder& state) = 0;
  virtual Status PutResult(SzlEncoder& row) = 0;

  virtual std::string_view place() const { return {}; }

  // Null unless the state is a bag of values, which may be too large to write as one.
  virtual ValueBag* AllValues() { return nullptr; }

  virtual void Clear() = 0;
  virtual size_t Memory() const = 0;
};

// As an Accumulator, but for some words of each state.
class Aggregator {
 public:
  virtual ~Aggregator() = default;

  virtual size_t words() const = 0;
  // Its words start at `offset` in each state, and its input is the first of each emit's values.
  virtual void Add(const Updates& updates, size_t offset) = 0;

  // Any threads may call these at once, for different states. No emit follows them.
  virtual void Flush(uint64_t* state, SzlEncoder& out) const = 0;
  virtual Status PutResult(uint64_t* state, SzlEncoder& row) const = 0;
  // `entry` is of the same aggregate, and may refer to the state until it is cleared.
  virtual void MergeInto(uint64_t* state, AggregateEntry& entry) const;

  // While it is 0, no state needs releasing. Release does not lower it.
  size_t allocated() const { return allocated_; }
  virtual void Release(uint64_t* /*state*/) {}

 protected:
  size_t allocated_ = 0;
};

// It must outlive the aggregators and entries that it makes.
struct Aggregate {
  // `Store` and `Entry` are each constructed from a reference to `plan`.
  template <class Store, class Entry, class Plan>
  static Aggregate Of(SzlType result, Plan plan) {
    const auto shared = std::make_shared<const Plan>(std::move(plan));
    return {std::move(result), [shared] { return std::make_unique<Store>(*shared); },
            [shared] { return std::make_unique<Entry>(*shared); }};
  }

  SzlType result;
  std::function<std::unique_ptr<Aggregator>()> new_aggregator;
  std::function<std::unique_ptr<AggregateEntry>()> new_entry;

  bool has_places = false;
  bool has_bag = false;
  bool depends_on_order = false;  // As in SzlTabWriter.
};

// Fails if there is no such aggregate, or if it cannot take those parameters or that input.
Result<Aggregate> MakeAggregate(const SzlAggregate& written, const SzlType& input);

}  // namespace szl
