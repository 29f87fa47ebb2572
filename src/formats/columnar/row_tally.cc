#include "formats/columnar/row_tally.h"

#include <algorithm>

#include "simd/dispatch.h"

namespace szl {
namespace {

constexpr uint64_t kMostCodes = uint64_t{1} << 16;
// Running a distinct row costs about as much as this many rows do in native code.
constexpr size_t kLeastMeanCount = 16;

}  // namespace

bool RowTally::AddDigit(const CellRange& cells) {
  uint16_t* const codes = codes_.data();
  const size_t size = codes_.size();
  const auto weight = static_cast<uint16_t>(code_count_);
  const auto add_digit = [&](auto stored, auto is_null) SZL_SIMD_KERNEL {
    size_t some = 0;
    while (some + 1 < size && is_null(some)) ++some;
    auto least = stored[some];
    auto greatest = least;
    for (size_t i = 0; i < size; ++i) {
      const auto value = is_null(i) ? stored[some] : stored[i];
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
    const uint64_t spread = static_cast<uint64_t>(greatest) - static_cast<uint64_t>(least);
    const uint64_t of_null = std::min(spread, kMostCodes) + 1;
    code_count_ *= cells.may_have_nulls() ? of_null + 1 : of_null;
    if (code_count_ > kMostCodes) return;
    for (size_t i = 0; i < size; ++i) {
      const auto digit = static_cast<uint16_t>(
          is_null(i) ? of_null : static_cast<uint64_t>(stored[i]) - static_cast<uint64_t>(least));
      codes[i] += static_cast<uint16_t>(uint32_t{digit} * weight);
    }
  };
  cells.WithIntegers([&](auto stored) {
    if (cells.may_have_nulls())
      return add_digit(stored, [&](size_t i) { return cells.IsNullAt(i); });
    simd::Dispatch([&]<class>()
                       SZL_SIMD_KERNEL { add_digit(stored, [](size_t) { return false; }); });
  });
  return code_count_ <= kMostCodes;
}

bool RowTally::Count(const RowRange& rows, std::span<const size_t> columns) {
  const auto size = static_cast<uint32_t>(rows.size);
  codes_.assign(columns.empty() ? 1 : size, 0);
  code_count_ = 1;
  for (const size_t column : columns) {
    if (!AddDigit(rows.Cells(column, 0, 0))) return false;
  }
  if (code_count_ == 1) {
    firsts_ = {0};
    counts_ = {size};
    return true;
  }

  counts_.assign(code_count_, 0);
  uint32_t* const counts = counts_.data();
#pragma GCC unroll 4
  for (const uint16_t code : std::span(codes_)) ++counts[code];
  const size_t distinct = code_count_ - std::ranges::count(counts_, 0);
  if (distinct > std::min<size_t>(size / kLeastMeanCount, kRowsPerRange)) return false;

  firsts_.clear();
  std::vector<bool> is_seen(code_count_);
  for (uint32_t i = 0; firsts_.size() < distinct; ++i) {
    if (is_seen[codes_[i]]) continue;
    is_seen[codes_[i]] = true;
    firsts_.push_back(i);
  }
  return true;
}

}  // namespace szl
