// The original's rows: `name[index, index] = value, value`. Nothing is quoted. A tuple has braces
// only where it is an element of an array or map; elsewhere its fields just follow one another.
#include <span>
#include <string>
#include <utility>

#include "codec/duration.h"
#include "output/formats.h"
#include "results/columns.h"

namespace szl {
namespace {

using SzlKind = SzlType::Kind;

constexpr int kFloatDigits = 15;

void PutComposite(const SzlType& type, const Value& cell, RowText& text);

[[gnu::always_inline]] inline void PutValue(const SzlType& type, const Value& cell, RowText& text) {
  switch (type.kind) {
    case SzlKind::kBool:
      return text.Put(cell.as_bool() ? "true" : "false");
    case SzlKind::kInt:
      return text.PutNumber(cell.as_int());
    case SzlKind::kUint:
    case SzlKind::kTime:
    case SzlKind::kFingerprint:
      return text.PutNumber(cell.as_uint());
    case SzlKind::kFloat:
      return text.PutRounded(FloatOf(cell), kFloatDigits);
    case SzlKind::kNumber:
      return NumberOf(cell).is_whole() ? PutExactNumber(NumberOf(cell), text)
                                       : text.PutRounded(FloatOf(cell), kFloatDigits);
    case SzlKind::kDuration:
      return AppendDuration(cell.as_int(), text.Flush());
    case SzlKind::kString:
    case SzlKind::kBytes:
    case SzlKind::kVerbatim:
      return text.Put(cell.text());
    case SzlKind::kArray:
    case SzlKind::kMap:
    case SzlKind::kTuple:
    case SzlKind::kOptional:
      return PutComposite(type, cell, text);
  }
}

void PutParts(const SzlType& type, const Value& whole, bool& is_first, RowText& text) {
  ForEachPart(type, whole, [&](size_t field, const Value& part) {
    const SzlType& part_type = type.fields[field].type;
    if (type.kind == SzlKind::kTuple && part_type.kind == SzlKind::kTuple)
      return PutParts(part_type, part, is_first, text);
    if (!std::exchange(is_first, false))
      text.Put(type.kind == SzlKind::kMap && field == 1 ? ": " : ", ");
    PutSzlValue(part_type, part, text);
  });
}

void PutComposite(const SzlType& type, const Value& cell, RowText& text) {
  if (MayBeAbsent(type))
    return cell.is_absent() ? text.Put("absent") : PutSzlValue(PresentType(type), cell, text);
  if (type.kind == SzlKind::kMap && !SzlDecoder(cell.text()).GetNext()) return text.Put("{:}");
  text.Put("{ ");
  bool is_first = true;
  PutParts(type, cell, is_first, text);
  text.Put(" }");
}

class SzlLines {
 public:
  SzlLines(const std::string& name, const Columns& columns)
      : opening_(name + '['), columns_(columns) {}

  // `row` may end after the indices.
  [[gnu::always_inline]] void Put(Cells row, RowText& text) const {
    text.Put(opening_);
    PutColumns(row, 0, columns_.index_count, text);
    text.Put("] = ");
    PutColumns(row, columns_.index_count, row.size(), text);
    text.Put('\n');
  }

 private:
  [[gnu::always_inline]] void PutColumns(Cells row, size_t begin, size_t end, RowText& text) const {
    bool is_first = true;
    for (size_t i = begin; i < end; ++i) {
      const SzlColumn& column = columns_.all[i];
      if (column.role == SzlColumn::Role::kLabel) continue;
      if (!std::exchange(is_first, false)) text.Put(", ");
      PutValue(column.type, row[i], text);
    }
  }

  std::string opening_;
  const Columns& columns_;
};

}  // namespace

void PutSzlValue(const SzlType& type, const Value& cell, RowText& text) {
  PutValue(type, cell, text);
}

RowFormat SzlRows(const std::string& name, const Columns& columns, const Printer& /*printer*/) {
  return {.format = [lines = SzlLines(name, columns)](Cells row, std::string& out) {
    RowText text(out);
    lines.Put(row, text);
    text.Flush();
  }};
}

// A key with nothing to show has a line too.
Status PrintSzl(const Rows& rows, const Printer& printer) {
  const Columns& columns = rows.columns();
  const SzlLines lines(rows.name(), columns);
  const auto format = [&, reader = CellReader(columns)](const RowGroup& group,
                                                        std::string& out) mutable {
    RowText text(out);
    group.ReadKey(reader);
    for (size_t i = 0; i < group.rows().size(); ++i) {
      lines.Put(group.ReadRow(i, reader) ? reader.cells() : reader.cells().first(columns.key_count),
                text);
    }
    text.Flush();
  };
  return rows.Format(format, printer.write);
}

}  // namespace szl
