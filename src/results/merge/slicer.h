// Cuts the runs of a table into slices: ranges of keys that can be merged apart from one another.
//
// It keeps a window of spans ahead in each run. No item beyond a window can come before the last
// item in it, so everything up to the least of those last items is already in hand. That is the
// next slice. Cutting takes a binary search a run, so the serial part of a merge is only the
// reading.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "results/merge/run.h"
#include "results/results.h"
#include "results/unsorted_table.h"

namespace szl {

// What each run gives, in the order of the runs: its lane. No lane and no span is empty.
using Slice = std::vector<std::vector<ItemSpan>>;

// With kAny, a table that has not been sorted yet is left so: see results/unsorted_table.h.
enum class KeyOrder : uint8_t { kAscending, kAny };

class Slicer {
 public:
  // `table` must outlive it.
  explicit Slicer(const ResultTable& table, KeyOrder order = KeyOrder::kAscending);

  // Only until done(). A slice may have no lanes.
  Result<Slice> Next();
  bool done() const;

 private:
  struct Window {
    const Run* run;
    uint64_t cursor = 0;
    bool at_end = false;  // Of the run: nothing follows `spans`.
    std::deque<ItemSpan> spans;
  };
  struct Place;

  bool has_merged_all() const;
  Status Fill(Window& window) const;
  Place PlaceOf(size_t run, const ItemArray& items, size_t item) const;
  std::optional<Place> LeastEnd() const;
  std::vector<ItemSpan> TakeUpTo(size_t run, const std::optional<Place>& end);

  bool aggregates_;
  size_t spans_per_window_;
  std::shared_ptr<const Run> empty_group_;  // Stands in for the runs of a table that has none.
  std::optional<UnsortedTable::Pass> unsorted_;
  std::vector<Window> windows_;
};

// Gives the slices of a table to any number of threads, each with its number.
class SliceDealer {
 public:
  struct Dealt {
    size_t number;
    Result<Slice> slice;
  };

  SliceDealer(const ResultTable& table, KeyOrder order) : slicer_(table, order) {}

  // Nothing after the last slice, and after one that could not be read.
  std::optional<Dealt> Next();
  bool done() const;

 private:
  mutable std::mutex mutex_;
  Slicer slicer_;
  size_t dealt_ = 0;
  bool has_failed_ = false;
};

}  // namespace szl
