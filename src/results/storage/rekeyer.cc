#include "results/storage/rekeyer.h"

#include <algorithm>
#include <utility>

namespace szl {

Rekeyer::Rekeyer(ResultTable model, const ResultOptions& options)
    : table_(std::move(model)), options_(WithDefaults(options)), spill_(options_.temp_dir) {
  table_.runs.clear();
}

Status Rekeyer::Add(const PackedItem& item) {
  constexpr size_t kBatchBytes = size_t{16} << 20;
  batch_.Add(item);
  const bool is_full = batch_.Memory() > std::min(kBatchBytes, options_.memory_limit / 4);
  return is_full ? SpillBatch() : Status();
}

// A large state comes in pieces, each of which is a state too.
Status Rekeyer::Move(MergedItem& item, std::string_view key, Origin origin) {
  std::string no_text;
  item.AppendState(origin, no_text, [&](std::string_view state, bool /*is_continued*/) {
    if (item.status().ok()) item.Check(Add({key, {}, state}));
  });
  return item.status();
}

Result<ResultTable> Rekeyer::Finish() {
  constexpr size_t kMostKeptInMemory = size_t{1} << 20;
  if (batch_.Memory() > kMostKeptInMemory) SZL_RETURN_IF_ERROR(SpillBatch());
  if (batch_.size() > 0) table_.runs.push_back(TakeBatch());
  SZL_RETURN_IF_ERROR(LimitFanIn({&table_, 1}, options_));
  return std::move(table_);
}

std::shared_ptr<const Run> Rekeyer::TakeBatch() {
  const auto items = std::make_shared<PackedItems>(std::exchange(batch_, {}));
  items->Sort();
  return MemoryRun(items, items->Memory(), *table_.writer);
}

Status Rekeyer::SpillBatch() {
  const ResultTable part = {table_.name, table_.writer, {TakeBatch()}};
  SZL_ASSIGN_OR_RETURN(table_.runs.emplace_back(), spill_.Spill(part, /*threads=*/1));
  return {};
}

}  // namespace szl
