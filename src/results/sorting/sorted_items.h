#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "results/merge/run.h"
#include "results/storage/packed_items.h"

namespace szl {

// Items in memory, with a stable radix sort. No key may be a prefix of another.
class SortedItems final : public ItemArray {
 public:
  void Add(const PackedItem& item);
  void Sort();

  // With what Sort needs.
  size_t Memory() const { return bytes_.size() + 2 * entries_.size() * sizeof(Entry); }
  PackedItem operator[](size_t item) const;

  size_t size() const override { return entries_.size(); }
  std::string_view key(size_t item) const override;
  std::string_view order(size_t item, std::string& /*scratch*/) const override {
    return (*this)[item].order;
  }
  std::string_view state(size_t item, std::string& /*scratch*/) const override {
    return (*this)[item].state;
  }

 private:
  struct Entry {
    uint64_t window;  // Eight bytes of the key, as a number that compares as they do.
    uint64_t start;   // In `bytes_`.
  };

  std::string_view KeyAt(uint64_t start) const;
  void Prefetch(size_t item) const;
  bool LoadWindows(size_t begin, size_t end, size_t offset);
  static void SortByWindow(std::span<Entry> entries, std::vector<Entry>& scratch);

  std::string bytes_;
  std::vector<Entry> entries_;
};

}  // namespace szl
