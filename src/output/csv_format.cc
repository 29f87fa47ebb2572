// The formats `csv`, `tsv` and `lines`, which differ in their separator and in how they protect
// text.
#include <algorithm>
#include <string>
#include <vector>

#include "codec/csv_cells.h"
#include "codec/duration.h"
#include "codec/value_text.h"
#include "output/formats.h"
#include "output/safe_text.h"

namespace szl {
namespace {

using SzlKind = SzlType::Kind;

using PutText = void(std::string_view cell, bool guards_formulas, RowText& text);

// A sign before nothing but digits, such as the "-" of access logs or "-1.5", computes nothing.
bool WouldRunAsFormula(std::string_view text) {
  if (!text.empty() && (text[0] > '@' || (text[0] > '-' && text[0] < '='))) return false;
  const size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) return false;
  if (text[start] == '=' || text[start] == '@') return true;
  return (text[start] == '+' || text[start] == '-') &&
         text.find_first_not_of("0123456789.", start + 1) != std::string_view::npos;
}

// Semicolons and tabs are quoted too, since some spreadsheets split on them.
constexpr auto kNeedsQuotes = [](ByteBlock c) {
  return (c == ',') | (c == '"') | (c == '\n') | (c == '\r') | (c == ';') | (c == '\t');
};

// So is space at either end, which readers trim from a cell without quotes.
void PutCsvText(std::string_view cell, bool guards_formulas, RowText& text) {
  const bool is_guarded = guards_formulas && WouldRunAsFormula(cell);
  const bool has_outer_space = !is_guarded && TrimCsvSpace(cell).size() != cell.size();
  if (!is_guarded && !has_outer_space && text.PutUnless(cell, kNeedsQuotes)) return;
  const bool is_quoted = !is_guarded || HasAnyByte(cell, kNeedsQuotes);
  if (is_quoted) text.Put('"');
  if (is_guarded) text.Put('\'');
  if (!is_quoted) return text.Put(cell);
  for (size_t quote; (quote = cell.find('"')) != std::string_view::npos;) {
    text.Put(cell.substr(0, quote + 1));
    text.Put('"');
    cell.remove_prefix(quote + 1);
  }
  text.Put(cell);
  text.Put('"');
}

constexpr auto kNeedsTsvEscape = [](ByteBlock c) {
  return (c == '\t') | (c == '\n') | (c == '\r') | (c == '\\');
};

// A spreadsheet removes the quotes around a cell, though to this format they mean nothing.
void PutTsvText(std::string_view cell, bool guards_formulas, RowText& text) {
  if (guards_formulas &&
      WouldRunAsFormula(cell.substr(std::min(cell.find_first_not_of('"'), cell.size()))))
    text.Put('\'');
  if (text.PutUnless(cell, kNeedsTsvEscape)) return;
  for (const char c : cell) {
    const char escape = c == '\t' ? 't' : c == '\n' ? 'n' : c == '\r' ? 'r' : c;
    if (escape != c || c == '\\') text.Put('\\');
    text.Put(escape);
  }
}

void PutPlainText(std::string_view cell, bool /*guards_formulas*/, RowText& text) {
  text.Put(cell);
}

// A record must not give orders to a terminal, but its tabs and line ends do no harm.
void PutTerminalText(std::string_view cell, bool /*guards_formulas*/, RowText& text) {
  while (MayBeUnprintable(cell)) {
    const size_t end = cell.find_first_of("\t\n");
    text.Put(Printable(cell.substr(0, end)));
    if (end == std::string_view::npos) return;
    text.Put(cell[end]);
    cell.remove_prefix(end + 1);
  }
  text.Put(cell);
}

// For any but text and ints. `type` is not optional.
void PutOtherCell(const SzlType& type, const Value& cell, PutText* put_text, bool guards_formulas,
                  RowText& text) {
  const SzlKind kind = type.kind;
  if (kind == SzlKind::kNumber) {
    PutExactNumber(NumberOf(cell), text);
  } else if (kind == SzlKind::kFloat) {
    PutExactFloat(FloatOf(cell), text);
  } else if (kind == SzlKind::kFingerprint) {
    // A spreadsheet would round the number.
    AppendFingerprintLiteral(cell.as_uint(), text.Flush());
  } else if (kind == SzlKind::kTime) {
    PutUtcTime(cell.as_uint(), text);
  } else if (kind == SzlKind::kDuration) {
    AppendSeconds(cell.as_int(), text.Flush());
  } else if (type.is_composite()) {
    std::string json;
    RowText json_text(json);
    PutJsonValue(type, type, cell, json_text);
    put_text(json_text.Flush(), guards_formulas, text);
  } else {
    PutSzlValue(type, cell, text);
  }
}

template <char kSeparator, PutText kPutText>
RowFormatter SeparatedRows(const Columns& columns, bool guards_formulas) {
  struct Field {
    const SzlType* type;
    bool is_text;
    bool may_be_absent;
  };
  std::vector<Field> fields;
  for (const SzlColumn& column : columns.all) {
    const SzlType& type = PresentType(column.type);
    fields.push_back({&type, IsTextCell(type.kind), MayBeAbsent(column.type)});
  }

  return [fields, guards_formulas](Cells row, std::string& out) {
    constexpr bool kIsCsv = kSeparator == ',';
    RowText text(out);
    const size_t row_start = text.size();
    for (const Value* cell = row.data(); const Field& field : fields) {
      if (cell != row.data()) text.Put(kSeparator);
      const Value& value = *cell++;
      if (field.may_be_absent && value.is_absent()) continue;
      if (field.is_text) {
        kPutText(value.text(), guards_formulas, text);
        // That tells an empty text from an absent one.
        if (kIsCsv && field.may_be_absent && value.size() == 0) text.Put(R"("")");
      } else if (field.type->kind == SzlKind::kInt) {
        text.PutNumber(value.as_int());
      } else {
        PutOtherCell(*field.type, value, kPutText, guards_formulas, text);
      }
    }
    // Readers of CSV skip a blank line.
    if (kIsCsv && text.size() == row_start) text.Put(R"("")");
    text.Put('\n');
    text.Flush();
  };
}

template <char kSeparator, PutText kPutText>
RowFormat WithHeader(const Columns& columns, bool guards_formulas) {
  std::string header;
  RowText text(header);
  for (const SzlColumn& column : columns.all) {
    if (text.size() > 0) text.Put(kSeparator);
    kPutText(column.name, guards_formulas, text);
  }
  return {text.Flush() + '\n', SeparatedRows<kSeparator, kPutText>(columns, guards_formulas)};
}

}  // namespace

RowFormat CsvRows(const std::string& /*name*/, const Columns& columns, const Printer& printer) {
  return WithHeader<',', PutCsvText>(columns, printer.guards_formulas);
}

RowFormat TsvRows(const std::string& /*name*/, const Columns& columns, const Printer& printer) {
  return WithHeader<'\t', PutTsvText>(columns, printer.guards_formulas);
}

RowFormat PlainRows(const std::string& /*name*/, const Columns& columns, const Printer& printer) {
  const auto make = printer.terminal_width == 0 ? SeparatedRows<'\t', PutPlainText>
                                                : SeparatedRows<'\t', PutTerminalText>;
  return {.format = make(columns, /*guards_formulas=*/false)};
}

}  // namespace szl
