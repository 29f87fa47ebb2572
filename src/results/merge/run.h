// The one shape that all sources of results have. A run is a series of one table's items, sorted by
// key, and is read a span at a time. An item is a key and a state.
//
// If the table's kind aggregates, items with equal keys are merged. Otherwise they are pieces of a
// collection, and follow one another by their `order`: bytes that say where in the input they
// began.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/status.h"
#include "tables/public_names.h"
#include "tables/states/value_bag.h"

namespace szl {

// About how much memory one span of a run takes, unless a single item is larger.
inline constexpr size_t kSpanBytes = 32 << 10;

// Sorted items in memory. Any threads may read it at once, but each item only one at a time.
class ItemArray {
 public:
  virtual ~ItemArray() = default;

  virtual size_t size() const = 0;
  // True if it is sure that no two items have the same key.
  virtual bool has_distinct_keys() const { return false; }
  virtual std::string_view key(size_t item) const = 0;
  // These two return a view of `scratch`, or of the array.
  virtual std::string_view order(size_t item, std::string& scratch) const = 0;
  virtual std::string_view state(size_t item, std::string& scratch) const = 0;

  // Null unless the state is the head of a large one: see tables/kinds/group.h.
  virtual const PieceSource* sequel(size_t /*item*/) const { return nullptr; }

  // These three return false unless the array has a quicker way than through the item's state.
  virtual bool AppendRows(size_t /*item*/, SzlResults& /*rows*/) const { return false; }
  virtual bool PutAggregate(size_t /*item*/, size_t /*aggregate*/, SzlEncoder /*out*/) const {
    return false;
  }
  virtual bool MergeInto(size_t /*item*/, SzlTabEntry& /*entry*/) const { return false; }
};

struct ItemSpan {
  std::shared_ptr<const ItemArray> items;
  size_t begin = 0;
  size_t end = 0;
  size_t buffer_bytes = 0;  // What was read from disk for it.

  bool empty() const { return begin == end; }
};

class Run {
 public:
  virtual ~Run() = default;

  // The span at `cursor`, which starts as 0 and is moved past it. Empty at the end of the run.
  // Items that are to be merged with one another come in the same span.
  virtual Result<ItemSpan> Read(uint64_t& cursor) const = 0;

  // The most `buffer_bytes` of its spans.
  virtual size_t largest_buffer() const = 0;
  bool is_on_disk() const { return largest_buffer() != 0; }
};

// A run of `items`, which take about `bytes` of memory.
std::shared_ptr<const Run> MemoryRun(std::shared_ptr<const ItemArray> items, size_t bytes,
                                     const SzlTabWriter& writer);

}  // namespace szl
