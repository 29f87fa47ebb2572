#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "results/merge/slicer.h"
#include "tables/kinds/group.h"

namespace szl {

// Steps through the merged items of a slice, in order. What it returns lasts until the next step.
// A key that only one run holds, which is the common case when there are many, is not merged or
// even decoded until it is asked for.
class MergedItem {
 public:
  // Writes `text` out early if it has grown long. False if that fails.
  using TextDrain = std::function<bool(std::string& text)>;

  explicit MergedItem(const ResultTable& table, TextDrain drain = nullptr);

  // Goes to before the first item of `slice`, which must outlast the steps.
  void Start(const Slice& slice);
  // False at the end, or after a failure.
  bool Next() {
    if (lone_span_ == nullptr) return NextMerged();
    if (!status_.ok() || (++item_ == lone_span_->end && !NextLoneSpan())) return false;
    has_key_ = is_in_entry_ = false;
    return true;
  }

  std::string_view key() {
    if (!std::exchange(has_key_, true)) key_ = items_->key(item_);
    return key_;
  }
  std::string_view Order();
  std::string_view State();
  const SzlResults& Rows();
  // Of a `group`: one cell of its row, if that can be had without the others. Otherwise empty.
  std::string_view AggregateAlone(size_t aggregate) {
    state_.clear();
    if (is_in_entry_ || !items_->PutAggregate(item_, aggregate, SzlEncoder(state_))) return {};
    return state_;
  }
  // Of a `group`: see GroupEntry.
  std::string_view LastPlace() {
    LoadEntry();
    return group_entry().LastPlace();
  }

  // For writing the state out, in pieces if it is large. `append(state, is_continued)` adds one
  // piece to `text`, which is drained between them.
  template <class Append>
  void AppendState(Origin origin, std::string& text, Append append) {
    if (has_sequels_ || (has_places_ && origin != kKeepPlaces)) {
      AppendPieces(origin, text, append);
    } else {
      append(State(), false);
    }
  }

  // A damaged state is reported here, and gives no rows.
  const Status& status() const { return status_; }
  void Check(Status status) {
    if (!status.ok()) status_ = std::move(status);
  }

 private:
  // The next item of one lane.
  struct Head {
    __uint128_t prefix;  // Of the key, as a number that compares as its bytes do.
    std::string_view key;
    const ItemSpan* span;
    size_t item;
    const ItemSpan* last_span;
    size_t lane;
  };

  bool NextMerged();
  bool NextLoneSpan();
  static void Load(Head& head);
  bool Before(const Head& a, const Head& b);
  void SiftDown(size_t at);
  void AdvanceLeast();
  void MergeIntoEntry(const ItemArray& items, size_t item);
  void LoadEntry();
  void AppendPieces(Origin origin, std::string& text,
                    const std::function<void(std::string_view, bool)>& append);
  GroupEntry& group_entry() { return static_cast<GroupEntry&>(*entry_); }

  const bool aggregates_;
  bool has_sequels_ = false;  // These two are false but for some `group` tables.
  bool has_places_ = false;
  bool wraps_totals_;
  TextDrain drain_;
  std::vector<Head> heap_;
  // In place of the heap, if the slice is one lane that needs no merging.
  const ItemSpan* lone_span_ = nullptr;
  const ItemSpan* last_lone_span_ = nullptr;

  bool has_key_ = false;
  std::string_view key_;
  const ItemArray* items_ = nullptr;  // With `item_`, the first item that has `key_`.
  size_t item_ = 0;
  bool is_in_entry_ = false;
  std::unique_ptr<SzlTabEntry> entry_;

  SzlResults rows_;
  std::string state_;
  std::string order_;
  std::string other_order_;
  Status status_;
};

}  // namespace szl
