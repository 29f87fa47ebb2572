#include "results/store_items.h"

#include "results/sorting/best_rows_store.h"

namespace szl {

StoreItems::StoreItems(std::shared_ptr<const SzlTabWriter> writer)
    : writer_(std::move(writer)), store_(NewBestRowsStore(*writer_)) {
  if (store_ == nullptr) store_ = TableStore::Create(*writer_);
}

std::string_view StoreItems::order(size_t item, std::string& scratch) const {
  const EmitOrder order = store_->order(item);
  scratch.clear();
  SzlEncoder out(scratch);
  out.PutUint(order.position);
  out.PutUint(order.sequence);
  return scratch;
}

std::string_view StoreItems::state(size_t item, std::string& scratch) const {
  scratch.clear();
  store_->Flush(item, scratch);
  return scratch;
}

bool StoreItems::AppendRows(size_t item, SzlResults& rows) const {
  store_->Results(item, rows);
  return true;
}

bool StoreItems::MergeInto(size_t item, SzlTabEntry& entry) const {
  return store_->MergeInto(item, entry);
}

std::shared_ptr<const Run> DrainedStore::Sort(const SzlTabWriter& writer) const {
  items->store().Sort();
  return items->size() == 0 ? nullptr : MemoryRun(items, memory, writer);
}

}  // namespace szl
