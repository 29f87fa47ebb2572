// A column of Arrow data: what its schema says, and how to read one of its cells.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "arrow/c_data.h"
#include "base/status.h"

namespace szl {

struct Column {
  // What a cell means.
  enum class Kind : uint8_t {
    kUnknown,
    kNull,
    kBool,
    kInt,
    kUint,
    kFloat,
    kDecimal,    // An int, times 10 to the power of -`scale`.
    kInstant,    // This and the next two are ints, in units of 10 to the power of -`scale` seconds.
    kWallClock,  // A date or time in no zone.
    kDuration,
    kString,
    kBytes,
    kUuid,  // Sixteen bytes, which are read in their usual spelling.
    kList,
    kMap,  // A list of structs of two.
    kStruct,
    kDictionary,  // An int, which chooses a cell of the one child.
  };

  // The width of text that is held as views.
  static constexpr uint32_t kViews = 16;
  static constexpr uint32_t kLongestInView = 12;
  static constexpr int kMicrosecondScale = 6;

  // Fails if it nests too deeply.
  static Result<Column> Of(const ArrowSchema& schema);

  std::vector<std::string> ChildNames() const;
  size_t CountLeaves() const;
  bool is_nested() const { return kind >= Kind::kList && kind <= Kind::kStruct; }
  bool is_date() const { return format.starts_with("td"); }

  // Whether its cells are stored as integers of at most 64 bits.
  bool has_integers() const {
    return kind == Kind::kInt || kind == Kind::kUint || kind == Kind::kDictionary ||
           (kind >= Kind::kInstant && kind <= Kind::kDuration);
  }

  // Of a time's or a duration's integer. Nothing if they do not fit.
  std::optional<int64_t> Microseconds(int64_t ticks) const {
    if (scale > kMicrosecondScale) return ticks / 1000 - (ticks % 1000 < 0 ? 1 : 0);
    const int64_t unit = counts_days  ? 86'400'000'000
                         : scale == 0 ? 1'000'000
                         : scale == 3 ? 1000
                                      : 1;
    int64_t microseconds = 0;
    if (__builtin_mul_overflow(ticks, unit, &microseconds)) return std::nullopt;
    return microseconds;
  }

  // What its cells are, once a dictionary has been looked up.
  const Column& decoded() const { return kind == Kind::kDictionary ? children[0] : *this; }

  std::string name;
  std::string format;  // As Arrow spells the type.
  Kind kind = Kind::kUnknown;
  uint32_t width = 0;  // The bytes of a number, or of an offset. 0 if cells have a `fixed_size`.
  uint32_t fixed_size = 0;
  int scale = 0;
  int precision = 0;  // The most digits that a decimal has.
  bool is_signed = true;
  bool counts_days = false;
  std::vector<Column> children;
};

// One cell of a column. Each getter is for the kinds that it names.
class ColumnCell {
 public:
  [[gnu::always_inline]] ColumnCell(const Column& column, const ArrowArray& array, int64_t row)
      : column_(&column), array_(&array), index_(array.offset + row) {
    if (column.kind == Column::Kind::kDictionary && !is_null()) [[unlikely]] {
      index_ = array.dictionary->offset + integer();
      column_ = column.children.data();
      array_ = array.dictionary;
    }
  }

  const Column& column() const { return *column_; }

  bool is_null() const {
    return column_->kind <= Column::Kind::kNull
               ? column_->kind == Column::Kind::kNull
               : array_->null_count != 0 && array_->buffers[0] != nullptr && !Bit(0);
  }

  bool boolean() const { return Bit(1); }

  // Also the bits of a uint.
  int64_t integer() const {
    const bool is_signed = column_->is_signed;
    if (column_->width == 8) return Load<int64_t>(index_);
    if (column_->width == 4)
      return is_signed ? int64_t{Load<int32_t>(index_)} : Load<uint32_t>(index_);
    if (column_->width == 2) return is_signed ? Load<int16_t>(index_) : Load<uint16_t>(index_);
    return is_signed ? Load<int8_t>(index_) : Load<uint8_t>(index_);
  }

  double real() const { return column_->width == 8 ? Load<double>(index_) : NarrowReal(); }

  // Exactly, as in "-12.50".
  std::string DecimalText() const;
  double DecimalValue() const;

  // Nothing if they do not fit.
  std::optional<int64_t> Microseconds() const { return column_->Microseconds(integer()); }
  std::optional<int64_t> Nanoseconds() const;

  // Of a string or bytes.
  std::string_view text() const {
    if (column_->width != Column::kViews) {
      const auto [begin, end] = Extent();
      const auto* bytes = static_cast<const char*>(array_->buffers[column_->width == 0 ? 1 : 2]);
      return {bytes + begin, static_cast<size_t>(end - begin)};
    }
    const auto size = Load<uint32_t>(4 * index_);
    if (size <= Column::kLongestInView) return {data() + Column::kViews * index_ + 4, size};
    const void* const buffer = array_->buffers[2 + Load<int32_t>(4 * index_ + 2)];
    return {static_cast<const char*>(buffer) + Load<int32_t>(4 * index_ + 3), size};
  }

  // Of a struct.
  ColumnCell field(size_t child) const {
    return {column_->children[child], *array_->children[child], index_};
  }

  // Of a list or a map.
  size_t size() const { return Extent().second - Extent().first; }
  ColumnCell item(size_t i) const {
    return {column_->children[0], *array_->children[0], Extent().first + static_cast<int64_t>(i)};
  }

 private:
  const char* data() const { return static_cast<const char*>(array_->buffers[1]); }

  bool Bit(int buffer) const {
    return (static_cast<const uint8_t*>(array_->buffers[buffer])[index_ >> 3] >> (index_ & 7) &
            1) != 0;
  }

  template <class T>
  T Load(int64_t index) const {
    T value;
    std::memcpy(&value, data() + index * sizeof value, sizeof value);
    return value;
  }

  std::pair<int64_t, int64_t> Extent() const {
    if (column_->width == 4) return {Load<int32_t>(index_), Load<int32_t>(index_ + 1)};
    if (column_->width == 8) return {Load<int64_t>(index_), Load<int64_t>(index_ + 1)};
    return {index_ * column_->fixed_size, (index_ + 1) * column_->fixed_size};
  }

  double NarrowReal() const;

  const Column* column_;
  const ArrowArray* array_;
  int64_t index_;
};

// An array of numbers that need not be aligned.
template <class T>
struct Unaligned {
  T operator[](size_t index) const {
    T value;
    std::memcpy(&value, bytes + index * sizeof value, sizeof value);
    return value;
  }

  const char* bytes;
};

// Some cells of one column: those that lie `picks` after `first`. Its loops test the layout once,
// where a ColumnCell does so for each getter.
struct CellRange {
  ColumnCell operator[](size_t i) const { return {column, array, first + picks[i]}; }
  size_t size() const { return picks.size(); }

  // What a pick indexes. A null's place holds anything.
  template <class T>
  Unaligned<T> Stored() const {
    return {static_cast<const char*>(array.buffers[1]) + (array.offset + first) * sizeof(T)};
  }

  // Calls `use(Stored<T>())`, for the T of a column of ints, times or a dictionary's codes.
  template <class Use>
  [[gnu::always_inline]] void WithIntegers(Use use) const {
    if (column.width == 8) return use(Stored<int64_t>());
    if (column.width == 4)
      return column.is_signed ? use(Stored<int32_t>()) : use(Stored<uint32_t>());
    if (column.width == 2)
      return column.is_signed ? use(Stored<int16_t>()) : use(Stored<uint16_t>());
    column.is_signed ? use(Stored<int8_t>()) : use(Stored<uint8_t>());
  }

  bool may_have_nulls() const { return array.null_count != 0 && array.buffers[0] != nullptr; }

  // If it may have nulls. A dictionary's own are not seen.
  bool IsNullAt(uint32_t pick) const {
    const int64_t bit = array.offset + first + pick;
    return (static_cast<const uint8_t*>(array.buffers[0])[bit >> 3] >> (bit & 7) & 1) == 0;
  }

  template <class Visit>
  void ForEachNull(Visit visit) const {
    if (!may_have_nulls()) return;
    for (size_t i = 0; i < size(); ++i) {
      if (IsNullAt(picks[i])) visit(i);
    }
  }

  // Calls `visit(i, cell)` for each cell of strings or bytes.
  template <class Visit>
  [[gnu::always_inline]] void ForEachText(Visit visit) const {
    const ArrowArray copy = array;  // The compiler can tell that `visit` leaves a copy alone.
    const auto visit_all = [&, first = first, picks = picks](const Column& layout)
                               __attribute__((always_inline)) {
                                 for (size_t i = 0; i < picks.size(); ++i)
                                   visit(i, ColumnCell(layout, copy, first + picks[i]));
                               };
    if (column.width != Column::kViews) return visit_all(column);
    visit_all({.kind = Column::Kind::kString, .width = Column::kViews});
  }

  const Column& column;
  const ArrowArray& array;
  int64_t first;
  std::span<const uint32_t> picks;
};

// Whether two batches, both still alive, share their dictionary or have none.
bool IsSameDictionary(const ArrowArray* a, const ArrowArray* b);

// A cell as JSON, in the forms that the "json" conversion reads.
void AppendJsonCell(const ColumnCell& cell, std::string& out);

// The same, but text has no quotes or escapes.
std::string CellText(const ColumnCell& cell);

}  // namespace szl
