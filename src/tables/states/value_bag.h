// The values of one key of a `distinct` or `percentile` while its states are merged. They need not
// fit in memory: the bag keeps each state's sorted list as it came, reads a long one a piece at a
// time, and merges the lists only as it walks them.
//
// A *list* is pairs of a count (`uint`, not 0) and a value, in ascending order, and then the `uint`
// 0.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tables/public_names.h"

namespace szl {

// Sets `piece` to the one at `cursor`, which starts as 0 and is moved past it. False at the end.
using PieceSource = std::function<Result<bool>(uint64_t& cursor, std::string& piece)>;
using PieceWriter = std::function<Status(std::string_view piece)>;

class ValueBag {
 public:
  // About the most bytes in a piece.
  static constexpr size_t kPieceBytes = size_t{32} << 10;

  enum class Repeats : uint8_t { kIgnored, kCounted };

  // `type` must outlive the bag.
  ValueBag(const SzlType& type, Repeats repeats) : type_(type), repeats_(repeats) {}

  void Add(std::string_view value);
  // Checks a list, and copies it.
  void Merge(SzlDecoder& list);
  // Takes in a long list, whose pieces are lists that follow one another in order.
  void Attach(PieceSource pieces) { long_lists_.push_back(std::move(pieces)); }

  // Takes in `size` ascending values. `put(i, out)` writes the count and the value of the i-th, and
  // may be called until the bag is cleared.
  template <class Put>
  void Borrow(size_t size, Put put) {
    constexpr size_t kMostCopied = 1024;
    if (size == 0) return;
    if (size <= kMostCopied) {
      SzlEncoder out(bytes_);
      lists_.push_back({bytes_.size(), size});
      for (size_t i = 0; i < size; ++i) put(i, out);
      return out.PutUint(0);
    }
    Attach([size, put](uint64_t& cursor, std::string& piece) -> Result<bool> {
      if (cursor == size) return false;
      piece.clear();
      SzlEncoder out(piece);
      for (; cursor < size && piece.size() < kPieceBytes; ++cursor) put(cursor, out);
      out.PutUint(0);
      return true;
    });
  }

  bool is_empty() const { return lists_.empty() && long_lists_.empty(); }
  size_t size_in_bytes() const { return bytes_.size(); }  // Long lists apart.
  bool is_large() const { return !long_lists_.empty() || bytes_.size() > kPieceBytes; }

  // The rest fail if a long list cannot be read.

  // Calls `visit(value, count)` for each value in order, until that returns false.
  Status ForEach(const std::function<bool(std::string_view value, uint64_t count)>& visit) const;
  Result<uint64_t> CountDistinct() const;
  Result<__uint128_t> CountAll() const;

  // These write all the values: as one list, or as pieces.
  Status Flush(SzlEncoder& list) const;
  Status FlushPieces(const PieceWriter& write) const;

  void Clear();
  size_t Memory() const { return bytes_.capacity() + lists_.capacity() * sizeof(List); }

 private:
  class Reader;

  struct List {
    size_t start;  // In `bytes_`.
    uint64_t size;
  };

  bool is_one_list() const { return lists_.size() == 1 && long_lists_.empty(); }
  std::vector<Reader> OpenAll() const;
  void CombineIfMany();

  const SzlType& type_;
  Repeats repeats_;
  std::string bytes_;
  std::vector<List> lists_;
  std::vector<PieceSource> long_lists_;
};

}  // namespace szl
