#include "results/storage/packed_items.h"

#include <algorithm>

#include "tables/kinds/rows.h"

namespace szl {

void PackedItem::AppendTo(std::string& out) const {
  AppendRecordio(key, out);
  order.empty() ? out.push_back('\0') : AppendRecordio(order, out);
  AppendRecordio(state, out);
}

bool IsValidKey(std::string_view key, const SzlTableType& type) {
  SzlDecoder in(key);
  for (const SzlField& index : KeyFields(type)) in.GetEncoded(index.type);
  return in.ok() && in.rest().empty();
}

std::optional<PackedItems> PackedItems::Parse(std::string bytes, size_t offset) {
  PackedItems items;
  for (std::string_view rest = std::string_view(bytes).substr(offset); !rest.empty();) {
    items.starts_.push_back(bytes.size() - rest.size());
    if (!TakeItem(rest)) return std::nullopt;
  }
  items.bytes_ = std::move(bytes);
  return items;
}

void PackedItems::Add(const PackedItem& item) {
  starts_.push_back(bytes_.size());
  item.AppendTo(bytes_);
}

void PackedItems::Sort() {
  const auto less = [&](size_t a, size_t b) {
    const int by_key = KeyAt(a).compare(KeyAt(b));
    return by_key != 0 ? by_key < 0 : std::pair(ItemAt(a).order, a) < std::pair(ItemAt(b).order, b);
  };
  if (!std::ranges::is_sorted(starts_, less)) std::ranges::sort(starts_, less);
}

std::string_view PackedItems::KeyAt(size_t start) const {
  std::string_view rest(bytes_.data() + start, bytes_.size() - start);
  return TakeSized(rest).value_or("");
}

PackedItem PackedItems::ItemAt(size_t start) const {
  std::string_view rest(bytes_.data() + start, bytes_.size() - start);
  return TakeItem(rest).value_or(PackedItem());
}

}  // namespace szl
