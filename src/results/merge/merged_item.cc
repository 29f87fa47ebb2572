#include "results/merge/merged_item.h"

#include <algorithm>
#include <utility>

#include "tables/packing.h"

namespace szl {
namespace {

// No key is a prefix of another, so keys of at most this size are equal if their prefixes are.
constexpr size_t kPrefixSize = 16;

}  // namespace

MergedItem::MergedItem(const ResultTable& table, TextDrain drain)
    : aggregates_(table.writer->Aggregates()),
      wraps_totals_(table.wraps_totals),
      drain_(std::move(drain)),
      entry_(table.writer->CreateEntry()) {
  if (const GroupWriter* group = GroupWriter::Of(*table.writer)) {
    wraps_totals_ = false;
    has_sequels_ = group->has_bags();
    has_places_ = group->has_places();
  }
}

void MergedItem::Start(const Slice& slice) {
  heap_.clear();
  lone_span_ = nullptr;
  const auto needs_no_merging = [&](const ItemSpan& span) {
    return !aggregates_ || span.items->has_distinct_keys();
  };
  if (slice.size() == 1 && std::ranges::all_of(slice[0], needs_no_merging)) {
    lone_span_ = &slice[0].front();
    last_lone_span_ = &slice[0].back();
    items_ = lone_span_->items.get();
    item_ = lone_span_->begin - 1;
    return;
  }
  for (const std::vector<ItemSpan>& lane : slice) {
    const ItemSpan& first = lane.front();
    heap_.push_back(
        {.span = &first, .item = first.begin, .last_span = &lane.back(), .lane = heap_.size()});
    Load(heap_.back());
  }
  for (size_t at = heap_.size() / 2; at-- > 0;) SiftDown(at);
}

bool MergedItem::NextLoneSpan() {
  if (lone_span_ == last_lone_span_) {
    lone_span_ = nullptr;
    return false;
  }
  items_ = (++lone_span_)->items.get();
  item_ = lone_span_->begin;
  return true;
}

bool MergedItem::NextMerged() {
  if (heap_.empty() || !status_.ok()) return false;
  const __uint128_t prefix = heap_[0].prefix;
  key_ = heap_[0].key;
  has_key_ = true;
  items_ = heap_[0].span->items.get();
  item_ = heap_[0].item;
  is_in_entry_ = false;
  if (has_sequels_ && items_->sequel(item_) != nullptr) LoadEntry();
  AdvanceLeast();

  const auto has_key = [&](const Head& head) {
    return head.prefix == prefix && (key_.size() <= kPrefixSize || head.key == key_);
  };
  for (; aggregates_ && !heap_.empty() && has_key(heap_[0]); AdvanceLeast()) {
    LoadEntry();
    MergeIntoEntry(*heap_[0].span->items, heap_[0].item);
  }
  return status_.ok();
}

std::string_view MergedItem::Order() { return aggregates_ ? "" : items_->order(item_, order_); }

std::string_view MergedItem::State() {
  if (!is_in_entry_) return items_->state(item_, state_);
  state_.clear();
  if (status_.ok()) has_sequels_ ? Check(group_entry().FlushWhole(state_)) : entry_->Flush(state_);
  return state_;
}

const SzlResults& MergedItem::Rows() {
  rows_.Clear();
  if (is_in_entry_ || !items_->AppendRows(item_, rows_)) {
    LoadEntry();
    if (status_.ok()) entry_->Results(rows_);
  }
  if (!rows_.status().ok() && !wraps_totals_) [[unlikely]] {
    status_ = rows_.status();
    rows_.Clear();
  }
  return rows_;
}

// Each piece is held back until it is known whether another follows.
void MergedItem::AppendPieces(Origin origin, std::string& text,
                              const std::function<void(std::string_view, bool)>& append) {
  LoadEntry();
  if (!status_.ok()) return;
  state_.clear();
  Check(group_entry().FlushInPieces(origin, [&](std::string_view piece) -> Status {
    if (!state_.empty()) append(state_, true);
    state_ = piece;
    return !drain_ || drain_(text) ? Status() : Error("it could not be written");
  }));
  if (status_.ok()) append(state_, false);
}

inline void MergedItem::Load(Head& head) {
  head.key = head.span->items->key(head.item);
  const __uint128_t bytes = LoadShort(head.key.data(), std::min(head.key.size(), kPrefixSize));
  head.prefix = __uint128_t{__builtin_bswap64(bytes)} << 64 | __builtin_bswap64(bytes >> 64);
}

// Ties go to the earlier run, so that sketches are merged in a fixed order.
[[gnu::always_inline]] inline bool MergedItem::Before(const Head& a, const Head& b) {
  if (a.prefix != b.prefix) return a.prefix < b.prefix;
  int sign = a.key.size() <= kPrefixSize ? 0 : a.key.compare(b.key);
  if (sign == 0 && !aggregates_) {
    sign = a.span->items->order(a.item, order_).compare(b.span->items->order(b.item, other_order_));
  }
  return sign != 0 ? sign < 0 : a.lane < b.lane;
}

void MergedItem::SiftDown(size_t at) {
  for (size_t child = 2 * at + 1; child < heap_.size(); child = 2 * at + 1) {
    if (child + 1 < heap_.size() && Before(heap_[child + 1], heap_[child])) ++child;
    if (!Before(heap_[child], heap_[at])) return;
    std::swap(heap_[at], heap_[child]);
    at = child;
  }
}

void MergedItem::AdvanceLeast() {
  Head& head = heap_[0];
  if (++head.item < head.span->end) {
    Load(head);
  } else if (head.span != head.last_span) {
    head.item = (++head.span)->begin;
    Load(head);
  } else {
    head = heap_.back();
    heap_.pop_back();
  }
  SiftDown(0);
}

void MergedItem::MergeIntoEntry(const ItemArray& items, size_t item) {
  if (status_.ok() && !items.MergeInto(item, *entry_))
    Check(entry_->Merge(items.state(item, state_)));
  if (const PieceSource* sequel = has_sequels_ ? items.sequel(item) : nullptr)
    group_entry().MergeSequel(*sequel);
}

void MergedItem::LoadEntry() {
  if (std::exchange(is_in_entry_, true)) return;
  entry_->Clear();
  MergeIntoEntry(*items_, item_);
}

}  // namespace szl
