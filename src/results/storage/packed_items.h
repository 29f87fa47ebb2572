// Items as files hold them: a key, an order and a state, each after its size as a varint.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "codec/recordio.h"
#include "results/merge/run.h"

namespace szl {

struct PackedItem {
  std::string_view key;
  std::string_view order;
  std::string_view state;

  void AppendTo(std::string& out) const;
};

// Each removes what it returns from the start of `bytes`. Empty if that is damaged. They are inline
// since a view that is returned through memory stalls the processor when it is copied.
[[gnu::always_inline]] inline std::optional<std::string_view> TakeSized(std::string_view& bytes) {
  const bool is_short = !bytes.empty() && static_cast<uint8_t>(bytes[0]) < 0x80;
  const RecordPrefix prefix =
      is_short ? RecordPrefix{1, static_cast<uint8_t>(bytes[0])} : ReadRecordPrefix(bytes);
  if (prefix.size == 0 || prefix.record_size > bytes.size() - prefix.size) return std::nullopt;
  const char* const start = bytes.data() + prefix.size;
  bytes.remove_prefix(prefix.size + prefix.record_size);
  return std::string_view(start, prefix.record_size);
}

[[gnu::always_inline]] inline std::optional<PackedItem> TakeItem(std::string_view& bytes) {
  const auto key = TakeSized(bytes);
  const auto order = TakeSized(bytes);
  const auto state = TakeSized(bytes);
  if (!key || !order || !state) return std::nullopt;
  return PackedItem{*key, *order, *state};
}

// Whether `key` holds a value for each of the table's indices, and no more.
bool IsValidKey(std::string_view key, const SzlTableType& type);

class PackedItems final : public ItemArray {
 public:
  // Of the items in `bytes` from `offset` on. Empty if they are damaged.
  static std::optional<PackedItems> Parse(std::string bytes, size_t offset);

  void Add(const PackedItem& item);
  // Equal items keep their order.
  void Sort();

  size_t Memory() const { return bytes_.size() + starts_.size() * sizeof(size_t); }
  PackedItem operator[](size_t item) const { return ItemAt(starts_[item]); }

  size_t size() const override { return starts_.size(); }
  std::string_view key(size_t item) const override { return KeyAt(starts_[item]); }
  std::string_view order(size_t item, std::string& /*scratch*/) const override {
    return (*this)[item].order;
  }
  std::string_view state(size_t item, std::string& /*scratch*/) const override {
    return (*this)[item].state;
  }

  void SetSequelOfLast(PieceSource sequel) { sequel_ = std::move(sequel); }
  const PieceSource* sequel(size_t item) const override {
    return sequel_ && item + 1 == size() ? &sequel_ : nullptr;
  }

 private:
  std::string_view KeyAt(size_t start) const;
  PackedItem ItemAt(size_t start) const;

  std::string bytes_;
  std::vector<size_t> starts_;
  PieceSource sequel_;
};

}  // namespace szl
