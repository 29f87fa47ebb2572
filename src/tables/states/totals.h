#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "tables/public_names.h"
#include "tables/states/exact_sum.h"
#include "tables/states/integer_sum.h"

namespace szl {

struct Updates;

// How to add up values of one addable type. The running total is words() words that the caller
// keeps wherever it likes. They start as zeros, may be moved by copying, and must be released.
//
// Each field of the type has a cell in those words: an integer an IntegerSum; a float an ExactSum;
// a map the address of a table of further totals.
class Totals {
 public:
  enum class Purpose : uint8_t {
    kSum,
    kMean,  // Integers are summed as floats are. A count follows the fields.
  };

  explicit Totals(const SzlType& type, Purpose purpose = Purpose::kSum);

  size_t words() const { return words_; }
  size_t field_count() const { return cells_.size() - is_mean_; }
  bool has_maps() const;
  bool is_integers() const { return is_integers_; }

  // Those that add or merge return the bytes that they allocated.
  size_t Add(uint64_t* total, SzlDecoder& value) const;
  size_t Merge(uint64_t* total, SzlDecoder& state) const;
  // For a type without maps: `amount(i)` gives the bits of field i.
  template <class Amount>
  size_t AddFields(uint64_t* total, Amount amount) const {
    size_t allocated = 0;
    for (size_t i = 0; i < field_count(); ++i) allocated += AddField(total, cells_[i], amount(i));
    return is_mean_ ? allocated + AddField(total, cells_.back(), 1) : allocated;
  }

  // The same for a batch whose states are totals, a field at a time.
  size_t AddAll(const Updates& updates) const;

  // For a type that is_integers().
  size_t AddTotal(uint64_t* total, uint64_t* other) const;

  // For a type without maps: reads the bits of each field, as AddFields wants them.
  void GetFields(SzlDecoder& value, uint64_t* amounts) const;

  void Flush(uint64_t* total, SzlEncoder& state) const { Write(total, state, nullptr); }
  // Writes the sum, as a value of the type. An integer that does not fit wraps, and fails
  // `results`.
  void PutSum(uint64_t* total, SzlEncoder& out, SzlResults& results) const {
    Write(total, out, &results);
  }
  // Writes a float for each field.
  void PutMeans(uint64_t* total, SzlEncoder& out) const;
  // The sum of a field that is not a map.
  double FieldAsFloat(uint64_t* total, size_t field) const {
    const Cell& cell = cells_[field];
    if (cell.form != Cell::Form::kInteger) return ExactSum(total + cell.offset).Round();
    return cell.IntegerIn(total).ToFloat();
  }

  // Returns the bytes that it freed. The words must be zeroed before they are used again.
  size_t Release(uint64_t* total) const;

 private:
  struct Map;

  struct Cell {
    enum class Form : uint8_t { kInteger, kFloat, kIntegerAsFloat, kMap };

    IntegerSum IntegerIn(uint64_t* total) const { return {total + offset, is_signed}; }

    Form form;
    bool is_signed;
    size_t offset;
    bool wraps = false;  // As a time does, since a negative difference of times is a large one.
    std::shared_ptr<const Map> map;
  };

  static size_t AddField(uint64_t* total, const Cell& cell, uint64_t amount) {
    uint64_t* words = total + cell.offset;
    if (cell.form == Cell::Form::kInteger) return cell.IntegerIn(total).Add(amount);
    if (cell.form == Cell::Form::kFloat) return ExactSum(words).Add(std::bit_cast<double>(amount));
    return AddIntegerAsFloat(ExactSum(words), amount, cell.is_signed);
  }

  static size_t AddFieldTimes(uint64_t* total, const Cell& cell, uint64_t amount, uint64_t times);

  static double ToFloat(uint64_t word, bool is_signed) {
    return is_signed ? static_cast<double>(static_cast<int64_t>(word)) : static_cast<double>(word);
  }

  static size_t AddIntegerAsFloat(ExactSum sum, uint64_t amount, bool is_signed);
  static uint64_t GetField(const Cell& cell, SzlDecoder& in);
  size_t Read(uint64_t* total, SzlDecoder& in, bool as_state) const;
  // With no `results`, it writes the state.
  void Write(uint64_t* total, SzlEncoder& out, SzlResults* results) const;

  std::vector<Cell> cells_;
  size_t words_ = 0;
  bool is_mean_;
  bool is_integers_;
};

}  // namespace szl
