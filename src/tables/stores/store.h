#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/sink.h"
#include "tables/public_names.h"

namespace szl {

// An emit's place in the input.
struct EmitOrder {
  uint64_t position = 0;  // Of the record: Context::position.
  uint64_t sequence = 0;  // Rises with each emit to this table at that position.

  auto operator<=>(const EmitOrder&) const = default;
};

// One thread's share of one table. It takes emits; then Sort turns it into an array of items in key
// order, each with a state; then Clear makes it ready for emits again.
//
// If the kind aggregates, a key has one item. Otherwise it has a series of pieces, of about 64 KB
// at most. Sorting the pieces of all stores by key and order(), with no merging, gives input order.
//
// Aligned so that two threads' stores never share a cache line.
class alignas(64) TableStore : public Sink {
 public:
  // `writer` must outlive the store. The leaves of an emit start at its indices.
  static std::unique_ptr<TableStore> Create(const SzlTabWriter& writer);

  // Call between two records if another store may get records that lie between them.
  virtual void EndBlock() {}

  // The bytes it holds or is about to take, with what Sort needs. It may fall as well as rise.
  size_t Memory() const { return memory_; }

  virtual void Sort() = 0;

  // Gives the memory back. Allowed at any time, even between two emits of one record.
  virtual void Clear() = 0;

  // The rest are for a sorted store. Any threads may call them at once, except that only one at a
  // time may be in Flush or Results for the same item.

  virtual size_t size() const = 0;
  // The encoded indices, valid until Clear.
  virtual std::string_view key(size_t item) const = 0;
  // Of a piece's first emit. Zero if the kind aggregates.
  virtual EmitOrder order(size_t /*item*/) const { return {}; }
  // As in SzlTabEntry. To combine items of several stores, Merge their states into an entry.
  virtual void Flush(size_t item, std::string& state) const = 0;
  virtual void Results(size_t item, SzlResults& results) const = 0;
  // Does so and returns true, if it has a quicker way than through the state's bytes. `entry` is
  // one that this store's writer created.
  virtual bool MergeInto(size_t /*item*/, SzlTabEntry& /*entry*/) const { return false; }

 protected:
  void set_memory(size_t bytes) { memory_ = bytes; }

 private:
  size_t memory_ = 0;
};

}  // namespace szl
