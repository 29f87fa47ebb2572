#include "results/sorting/item_sorter.h"

#include <algorithm>
#include <utility>

#include "base/assert.h"

namespace szl {
namespace {

constexpr size_t kFewestToTrim = 1024;
constexpr size_t kLargestSortedRun = size_t{1} << 30;

std::string_view GroupOfItem(const PackedItem& item) {
  return item.key.substr(0, item.order.empty() ? 0 : SzlDecoder(item.order).GetUint());
}

}  // namespace

void ItemSorter::Cutoff::Update() {
  const std::lock_guard lock(sorter_.cutoff_mutex_);
  version_ = sorter_.cutoff_version_;
  key_ = sorter_.cutoff_;
}

ItemSorter::ItemSorter(const std::string& name, uint64_t limit, const ResultOptions& options)
    : limit_(limit),
      options_(WithDefaults(options)),
      spill_(options_.temp_dir),
      next_trim_(limit > SIZE_MAX / 2 ? SIZE_MAX : std::max(2 * limit, kFewestToTrim)) {
  auto writer = SzlTabWriter::CreateSzlTabWriter(
      {.kind = "collection", .element = {"", {SzlType::Kind::kBytes}}});
  SZL_ASSERT(writer.ok());
  sorted_ = {.name = name, .writer = *std::move(writer)};
}

Status ItemSorter::Add(const PackedItem& item) {
  if (!cutoffs_.empty()) {
    const auto cutoff = cutoffs_.find(GroupOfItem(item));
    if (cutoff != cutoffs_.end() && item.key >= cutoff->second) return {};
  }
  items_.Add(item);
  if (items_.size() >= next_trim_) Trim();
  // The table being read may still hold much of the limit, and buffers grow by doubling.
  if (items_.Memory() <= std::min(options_.memory_limit / 8, kLargestSortedRun)) return {};
  const ResultTable part{sorted_.name, sorted_.writer, {TakeRun()}};
  SZL_ASSIGN_OR_RETURN(sorted_.runs.emplace_back(), spill_.Spill(part, options_.threads));
  return {};
}

Result<SortedCopy> ItemSorter::Finish() && {
  const bool has_excess = !sorted_.runs.empty() && limit_ != UINT64_MAX;
  if (items_.size() > 0) sorted_.runs.push_back(TakeRun());
  SZL_RETURN_IF_ERROR(LimitFanIn({&sorted_, 1}, options_));
  return SortedCopy{std::move(sorted_), has_excess};
}

// Sorts the items, and keeps as many of each group as the limit allows.
void ItemSorter::Trim() {
  items_.Sort(options_.threads);
  if (items_.size() <= limit_) return;
  SortedItems kept;
  std::vector<size_t> last_items;  // Of the groups that have their fill.
  last_keys_.clear();
  std::string_view group;
  for (size_t i = 0, taken = 0; i < items_.size(); ++i) {
    const PackedItem item = items_[i];
    const std::string_view next_group = GroupOfItem(item);
    taken = std::exchange(group, next_group) == next_group ? taken + 1 : 1;
    if (taken <= limit_) kept.Add(item);
    if (taken != limit_) continue;
    last_items.push_back(i);
    last_keys_ += item.key;
  }

  cutoffs_.clear();
  cutoffs_.reserve(last_items.size());
  for (std::string_view keys = last_keys_; const size_t i : last_items) {
    const PackedItem item = items_[i];
    cutoffs_.emplace(keys.substr(0, GroupOfItem(item).size()), keys.substr(0, item.key.size()));
    keys.remove_prefix(item.key.size());
  }
  if (items_[0].order.empty()) {
    const std::lock_guard lock(cutoff_mutex_);
    cutoff_ = last_keys_;
    ++cutoff_version_;
  }
  items_ = std::move(kept);
  next_trim_ = std::max(2 * items_.size(), kFewestToTrim);
}

std::shared_ptr<const Run> ItemSorter::TakeRun() {
  Trim();
  const auto items = std::make_shared<SortedItems>(std::exchange(items_, {}));
  return MemoryRun(items, items->Memory(), *sorted_.writer);
}

}  // namespace szl
