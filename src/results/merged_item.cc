#include "results/merged_item.h"

#include <utility>

namespace szl {

void MergedItem::Start(const Slice& slice) {
  heap_.clear();
  for (const std::vector<ItemSpan>& lane : slice) {
    const ItemSpan& first = lane.front();
    heap_.push_back(
        {first.items->key(first.begin), &first, first.begin, &lane.back(), heap_.size()});
  }
  for (size_t at = heap_.size() / 2; at-- > 0;) SiftDown(at);
}

bool MergedItem::Next() {
  if (heap_.empty() || !status_.ok()) return false;
  key_ = heap_[0].key;
  items_ = heap_[0].span->items.get();
  item_ = heap_[0].item;
  is_in_entry_ = false;
  AdvanceLeast();

  for (; aggregates_ && !heap_.empty() && heap_[0].key == key_; AdvanceLeast()) {
    LoadEntry();
    MergeIntoEntry(*heap_[0].span->items, heap_[0].item);
  }
  return status_.ok();
}

std::string_view MergedItem::Order() { return aggregates_ ? "" : items_->order(item_, order_); }

std::string_view MergedItem::State() {
  if (!is_in_entry_) return items_->state(item_, state_);
  state_.clear();
  if (status_.ok()) entry_->Flush(state_);
  return state_;
}

const SzlResults& MergedItem::Rows() {
  rows_.Clear();
  if (!is_in_entry_ && items_->AppendRows(item_, rows_)) return rows_;
  LoadEntry();
  if (status_.ok()) entry_->Results(rows_);
  return rows_;
}

// Ties go to the earlier run, so that sketches are merged in a fixed order.
bool MergedItem::Before(const Head& a, const Head& b) {
  int sign = a.key.compare(b.key);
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
    head.key = head.span->items->key(head.item);
  } else if (head.span != head.last_span) {
    head.item = (++head.span)->begin;
    head.key = head.span->items->key(head.item);
  } else {
    head = heap_.back();
    heap_.pop_back();
  }
  SiftDown(0);
}

void MergedItem::MergeIntoEntry(const ItemArray& items, size_t item) {
  if (status_.ok()) Check(entry_->Merge(items.state(item, state_)));
}

void MergedItem::LoadEntry() {
  if (std::exchange(is_in_entry_, true)) return;
  entry_->Clear();
  MergeIntoEntry(*items_, item_);
}

}  // namespace szl
