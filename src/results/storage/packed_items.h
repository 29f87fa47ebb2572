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

  void AppendTo(std::string& out) const {
    for (const std::string_view part : {key, order, state}) AppendRecordio(part, out);
  }
};

// Each removes what it returns from the start of `bytes`. Empty if that is damaged.
std::optional<std::string_view> TakeSized(std::string_view& bytes);
std::optional<PackedItem> TakeItem(std::string_view& bytes);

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
