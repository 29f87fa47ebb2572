#include "results/merge/slicer.h"

#include <algorithm>
#include <compare>
#include <new>

#include "results/storage/packed_items.h"
#include "tables/kinds/group.h"

namespace szl {
namespace {

constexpr size_t kSpansPerSlice = 32;

// One that holds a large state counts as many.
size_t SizeInSpans(const ItemSpan& span) {
  return std::max<size_t>(span.buffer_bytes / kSpanBytes, 1);
}

// A `group` with no indices has its one row even if nothing was emitted. Null for any other table.
std::shared_ptr<const Run> EmptyGroup(const SzlTabWriter& writer) {
  if (!writer.type().indices.empty() || GroupWriter::Of(writer) == nullptr) return nullptr;
  std::string state;
  writer.CreateEntry()->Flush(state);
  const auto items = std::make_shared<PackedItems>();
  items->Add({.state = state});
  return MemoryRun(items, items->Memory(), writer);
}

}  // namespace

// Where an item falls in the merged stream. Items that are merged have the same place.
struct Slicer::Place {
  std::string key;
  std::string order;
  size_t run = 0;

  std::strong_ordering operator<=>(const Place&) const = default;
};

Slicer::Slicer(const ResultTable& table, KeyOrder order)
    : aggregates_(table.writer->Aggregates()),
      spans_per_window_(2 + kSpansPerSlice / (table.runs.size() + 1)),
      empty_group_(table.runs.empty() ? EmptyGroup(*table.writer) : nullptr) {
  if (UnsortedTable* unsorted = order == KeyOrder::kAny ? UnsortedTable::Of(table) : nullptr)
    unsorted_.emplace(*unsorted);
  if (empty_group_) windows_.push_back({.run = empty_group_.get()});
  for (const auto& run : unsorted_ ? unsorted_->runs() : table.runs)
    windows_.push_back({.run = run.get()});
}

Result<Slice> Slicer::Next() {
  if (unsorted_ && !unsorted_->done()) {
    ItemSpan span = unsorted_->Next();
    return span.empty() ? Slice() : Slice{{std::move(span)}};
  }
  for (Window& window : windows_) SZL_RETURN_IF_ERROR(Fill(window));
  const std::optional<Place> end = LeastEnd();

  Slice slice;
  for (size_t run = 0; run < windows_.size(); ++run) {
    std::vector<ItemSpan> lane = TakeUpTo(run, end);
    if (!lane.empty()) slice.push_back(std::move(lane));
  }
  return slice;
}

bool Slicer::done() const { return has_merged_all() && (!unsorted_ || unsorted_->done()); }

bool Slicer::has_merged_all() const {
  return std::ranges::all_of(windows_,
                             [](const Window& each) { return each.at_end && each.spans.empty(); });
}

Status Slicer::Fill(Window& window) const {
  size_t held = 0;
  for (const ItemSpan& span : window.spans) held += SizeInSpans(span);
  while (!window.at_end && held < spans_per_window_) {
    SZL_ASSIGN_OR_RETURN(ItemSpan span, window.run->Read(window.cursor));
    window.at_end = span.empty();
    held += SizeInSpans(span);
    if (!window.at_end) window.spans.push_back(std::move(span));
  }
  return {};
}

Slicer::Place Slicer::PlaceOf(size_t run, const ItemArray& items, size_t item) const {
  if (aggregates_) return {.key = std::string(items.key(item))};
  std::string scratch;
  return {std::string(items.key(item)), std::string(items.order(item, scratch)), run};
}

// Empty if the windows hold all that is left.
std::optional<Slicer::Place> Slicer::LeastEnd() const {
  std::optional<Place> least;
  for (size_t run = 0; run < windows_.size(); ++run) {
    if (windows_[run].at_end) continue;
    const ItemSpan& last = windows_[run].spans.back();
    Place end = PlaceOf(run, *last.items, last.end - 1);
    if (!least || end < *least) least = std::move(end);
  }
  return least;
}

std::vector<ItemSpan> Slicer::TakeUpTo(size_t run, const std::optional<Place>& end) {
  std::deque<ItemSpan>& spans = windows_[run].spans;
  const auto is_in = [&](size_t item) {
    return !end || PlaceOf(run, *spans.front().items, item) <= *end;
  };
  std::vector<ItemSpan> taken;
  for (; !spans.empty() && is_in(spans.front().end - 1); spans.pop_front()) {
    taken.push_back(spans.front());
  }
  if (spans.empty()) return taken;

  ItemSpan& rest = spans.front();
  ItemSpan part{rest.items, rest.begin, rest.begin};
  for (size_t out = rest.end - 1; part.end < out;) {
    const size_t middle = part.end + (out - part.end) / 2;
    if (is_in(middle)) {
      part.end = middle + 1;
    } else {
      out = middle;
    }
  }
  rest.begin = part.end;
  if (!part.empty()) taken.push_back(std::move(part));
  return taken;
}

std::optional<SliceDealer::Dealt> SliceDealer::Next() {
  const std::lock_guard lock(mutex_);
  if (has_failed_ || slicer_.done()) return std::nullopt;
  Dealt next = {dealt_++, Slice()};
  try {
    next.slice = slicer_.Next();
  } catch (const std::bad_alloc&) {
    next.slice = Error("out of memory");
  }
  has_failed_ = !next.slice.ok();
  return next;
}

bool SliceDealer::done() const {
  const std::lock_guard lock(mutex_);
  return has_failed_ || slicer_.done();
}

}  // namespace szl
