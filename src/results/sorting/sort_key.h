// The bytes by which a row is sorted: each sort column's encoding, which compares as its value
// does, inverted for descending order. Either way NaN follows every number, a verbatim placeholder
// such as `NA` follows all other text, and an absent value comes last.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "results/ranking.h"

namespace szl {

// Makes one row's after another. For one thread.
class SortKey {
 public:
  SortKey(const Columns& columns, std::span<const SortColumn> order);

  void Clear() { size_ = 0; }
  // Appends the column that is at `place` in the order.
  void AppendColumn(size_t place, std::string_view encoded);
  void Append(std::string_view bytes);

  std::string_view bytes() const { return {buffer_.data(), size_}; }

  // Whether it cannot come before `other`, whatever is still to be appended. They mostly differ
  // early, and a wide load would have to wait for the narrow stores that have just made the key.
  bool IsAtLeast(std::string_view other) const {
    for (size_t i = 0; i < std::min(size_, other.size()); ++i) {
      if (buffer_[i] != other[i])
        return static_cast<uint8_t>(buffer_[i]) > static_cast<uint8_t>(other[i]);
    }
    return size_ >= other.size();
  }

 private:
  struct ColumnOrder {
    SzlType::Kind kind;  // Of a value that is present.
    bool may_be_absent;
    char absent_mark;
    bool is_descending;
  };

  char* Room(size_t size);

  std::vector<ColumnOrder> columns_;
  std::vector<char> buffer_;
  size_t size_ = 0;
};

}  // namespace szl
