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
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "results/merge/run.h"
#include "results/results.h"

namespace szl {

// What each run gives, in the order of the runs: its lane. No lane and no span is empty.
using Slice = std::vector<std::vector<ItemSpan>>;

class Slicer {
 public:
  // `table` must outlive it.
  explicit Slicer(const ResultTable& table);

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

  Status Fill(Window& window) const;
  Place PlaceOf(size_t run, const ItemArray& items, size_t item) const;
  std::optional<Place> LeastEnd() const;
  std::vector<ItemSpan> TakeUpTo(size_t run, const std::optional<Place>& end);

  bool aggregates_;
  size_t spans_per_window_;
  std::shared_ptr<const Run> empty_group_;  // Stands in for the runs of a table that has none.
  std::vector<Window> windows_;
};

}  // namespace szl
