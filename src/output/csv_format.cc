// The formats `csv`, `tsv` and `lines`, which differ in their separator and in how they protect
// text.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "codec/csv_cells.h"
#include "codec/value_text.h"
#include "output/formats.h"
#include "output/safe_text.h"

namespace szl {
namespace {

using SzlKind = SzlType::Kind;

struct Dialect {
  char separator;
  void (*put)(std::string_view cell, bool guards_formulas, RowText& text);
  bool guards_formulas;

  void put_text(std::string_view cell, RowText& text) const { put(cell, guards_formulas, text); }
};

// A sign before nothing but digits, such as the "-" of access logs or "-1.5", computes nothing.
bool WouldRunAsFormula(std::string_view text) {
  if (!text.empty() && text[0] > '@') return false;
  const size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) return false;
  if (text[start] == '=' || text[start] == '@') return true;
  return (text[start] == '+' || text[start] == '-') &&
         text.find_first_not_of("0123456789.", start + 1) != std::string_view::npos;
}

// Semicolons and tabs are quoted too, since some spreadsheets split on them.
constexpr ByteSet kNeedsQuotes([](uint8_t c) {
  return c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t';
});

// So is space at either end, which readers trim from a cell without quotes.
void PutCsvText(std::string_view cell, bool guards_formulas, RowText& text) {
  const bool is_guarded = guards_formulas && WouldRunAsFormula(cell);
  const bool is_quoted =
      kNeedsQuotes.IsInText(cell) || (!is_guarded && TrimCsvSpace(cell).size() != cell.size());
  if (is_quoted) text.Put('"');
  if (is_guarded) text.Put('\'');
  if (!is_quoted) return text.Put(cell);
  for (const char c : cell) {
    if (c == '"') text.Put('"');
    text.Put(c);
  }
  text.Put('"');
}

constexpr ByteSet kNeedsTsvEscape([](uint8_t c) {
  return c == '\t' || c == '\n' || c == '\r' || c == '\\';
});

// A spreadsheet removes the quotes around a cell, though to this format they mean nothing.
void PutTsvText(std::string_view cell, bool guards_formulas, RowText& text) {
  const size_t quotes = std::min(cell.find_first_not_of('"'), cell.size());
  if (guards_formulas && WouldRunAsFormula(cell.substr(quotes))) text.Put('\'');
  if (!kNeedsTsvEscape.IsInText(cell)) return text.Put(cell);
  for (const char c : cell) {
    const char escape = c == '\t' ? 't' : c == '\n' ? 'n' : c == '\r' ? 'r' : c;
    if (escape != c || c == '\\') text.Put('\\');
    text.Put(escape);
  }
}

void PutPlainText(std::string_view cell, bool /*guards_formulas*/, RowText& text) {
  text.Put(cell);
}

constexpr ByteSet kMayControlTerminal([](uint8_t c) { return c < ' ' || c > '~'; });

// A record must not give orders to a terminal, but its tabs and line ends do no harm.
void PutTerminalText(std::string_view cell, bool /*guards_formulas*/, RowText& text) {
  while (kMayControlTerminal.IsInText(cell)) {
    const size_t end = cell.find_first_of("\t\n");
    text.Put(Printable(cell.substr(0, end)));
    if (end == std::string_view::npos) return;
    text.Put(cell[end]);
    cell.remove_prefix(end + 1);
  }
  text.Put(cell);
}

// `type` is not optional.
void PutCell(const SzlType& type, const Value& cell, const Dialect& dialect, RowText& text) {
  const SzlKind kind = type.kind;
  if (kind == SzlKind::kString || kind == SzlKind::kVerbatim || kind == SzlKind::kBytes) {
    dialect.put_text(cell.text(), text);
  } else if (kind == SzlKind::kInt) {
    text.PutNumber(cell.as_int());
  } else if (kind == SzlKind::kFloat) {
    fmt::format_to(std::back_inserter(text.Flush()), "{}", FloatOf(cell));
  } else if (kind == SzlKind::kNumber) {
    PutExactNumber(NumberOf(cell), text);
  } else if (kind == SzlKind::kFingerprint) {
    AppendFingerprintLiteral(cell.as_uint(),
                             text.Flush());  // A spreadsheet would round the number.
  } else if (kind == SzlKind::kTime) {
    PutUtcTime(cell.as_uint(), text);
  } else if (kind == SzlKind::kDuration) {
    PutSeconds(cell.as_int(), text);
  } else if (type.is_composite()) {
    std::string json;
    RowText json_text(json);
    PutJsonValue(type, type, cell, json_text);
    dialect.put_text(json_text.Flush(), text);
  } else {
    PutSzlValue(type, cell, text);
  }
}

RowFormatter SeparatedRows(const Columns& columns, const Dialect& dialect) {
  struct Field {
    const SzlType* type;
    bool may_be_absent;
  };
  std::vector<Field> fields;
  for (const SzlColumn& column : columns.all)
    fields.push_back({&PresentType(column.type), MayBeAbsent(column.type)});

  return [fields, dialect, is_csv = dialect.separator == ','](Cells row, std::string& out) {
    RowText text(out);
    const size_t row_start = text.size();
    for (size_t i = 0; i < fields.size(); ++i) {
      if (i > 0) text.Put(dialect.separator);
      if (fields[i].may_be_absent && row[i].is_absent()) continue;
      const size_t start = text.size();
      PutCell(*fields[i].type, row[i], dialect, text);
      // That tells an empty text from an absent one.
      if (is_csv && fields[i].may_be_absent && text.size() == start) text.Put(R"("")");
    }
    // Readers of CSV skip a blank line.
    if (is_csv && text.size() == row_start) text.Put(R"("")");
    text.Put('\n');
    text.Flush();
  };
}

RowFormat WithHeader(const Columns& columns, const Dialect& dialect) {
  std::string header;
  RowText text(header);
  for (const SzlColumn& column : columns.all) {
    if (text.size() > 0) text.Put(dialect.separator);
    dialect.put_text(column.name, text);
  }
  return {text.Flush() + '\n', SeparatedRows(columns, dialect)};
}

}  // namespace

RowFormat CsvRows(const std::string& /*name*/, const Columns& columns, const Printer& printer) {
  return WithHeader(columns, {',', PutCsvText, printer.guards_formulas});
}

RowFormat TsvRows(const std::string& /*name*/, const Columns& columns, const Printer& printer) {
  return WithHeader(columns, {'\t', PutTsvText, printer.guards_formulas});
}

RowFormat PlainRows(const std::string& /*name*/, const Columns& columns, const Printer& printer) {
  const auto put = printer.terminal_width == 0 ? PutPlainText : PutTerminalText;
  return {.format = SeparatedRows(columns, {'\t', put, false})};
}

}  // namespace szl
