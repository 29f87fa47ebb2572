// Converts rows of cells to tuples in batches, a column at a time, and touches only the columns
// that the tuple has. The format's parser remains the definition: a batch asks it about each cell
// that may not be plain text, and leaves to it each row that is not regular or not valid.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "formats/columns.h"
#include "formats/piece_reader.h"
#include "intrinsics/text/rows_ahead.h"

namespace szl {

class RowBatch {
 public:
  // A simple field of the tuple.
  struct Field {
    std::optional<size_t> column;  // Nothing if the source lacks it.
    Kind kind;
    bool is_read;
    std::optional<Value> if_absent;  // Nothing if it must be present. It has no owner.
  };

  static bool Suits(const RecordParser& parser) {
    return dynamic_cast<const HeaderParser*>(&parser) != nullptr;
  }

  // `state` is the routine's, of which this is a part.
  FastPath Path(const void* state) const { return ahead_.Path(state); }

  bool IsPreparedFor(const InputSource& source) const { return source.id == source_id_; }

  // `reader` has just converted a row of the context's source. With no `fields`, batches are off.
  void Prepare(Context& context, PieceReader& reader, std::vector<Field> fields);

  // Returns false if the record is left to the parser.
  bool Convert(Context& context, PieceReader& reader, const Value& record, Value& tuple) {
    return ahead_.Take(context, record, tuple) ||
           (MakeTuples(context, reader, record) && ahead_.Take(context, record, tuple));
  }

 private:
  using Outcome = PieceReader::Outcome;

  // A quick, conservative test that a cell has no surrounding space and is none of the excluded
  // texts.
  class PlainCellTest {
   public:
    PlainCellTest();
    void Exclude(std::string_view text) { sizes_[Byte(text.data()[0])] |= SizeBit(text); }

    bool Passes(std::string_view cell) const {
      return (sizes_[Byte(*cell.data())] & SizeBit(cell)) == 0 && Byte(cell.back()) > ' ';
    }

   private:
    static uint8_t Byte(char c) { return static_cast<uint8_t>(c); }
    static uint64_t SizeBit(std::string_view text) { return uint64_t{1} << text.size() % 64; }

    std::array<uint64_t, 256> sizes_;  // By first byte: a bit for each failing size, modulo 64.
  };

  bool MakeTuples(Context& context, PieceReader& reader, const Value& record);
  void BeginRows();
  void FillField(Context& context, PieceReader& reader, size_t field);
  template <bool kHasMarks, class Convert>
  void FillColumn(Context& context, PieceReader& reader, size_t field, Convert convert);
  bool FillByParser(Context& context, PieceReader& reader, size_t field, size_t row);
  bool LoadCell(Context& context, size_t column, std::string_view cell);
  bool MakeAbsent(size_t field, Value* tuple) const;
  bool KeepText(Heap& heap, Value& text);

  RowsAhead ahead_;
  std::optional<uint64_t> source_id_;
  HeaderParser* parser_ = nullptr;  // Null if batches are off.
  RowRules rules_;
  std::vector<Field> fields_;
  PlainCellTest plain_test_;
  std::vector<char> texts_;  // Of the cells whose escapes were undone.
};

}  // namespace szl
