#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "results/merge/run.h"
#include "results/storage/packed_items.h"
#include "tables/stores/key_copies.h"

namespace szl {

// Items in memory, with a stable sort. No key may be a prefix of another, and an order has less
// than 256 bytes.
class SortedItems final : public ItemArray {
 public:
  void Add(const PackedItem& item);
  void Sort(int threads = 1);

  size_t Memory() const { return bytes_ + slots_.capacity() * sizeof(uint64_t); }
  PackedItem operator[](size_t item) const;

  size_t size() const override;
  std::string_view key(size_t item) const override;
  std::string_view order(size_t item, std::string& scratch) const override;
  std::string_view state(size_t item, std::string& scratch) const override;

 private:
  KeyCopies copies_;
  size_t bytes_ = 0;
  mutable std::vector<uint64_t> slots_;  // A Slot has no constant form.
};

}  // namespace szl
