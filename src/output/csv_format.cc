// The formats `csv` and `tsv`, which differ in their separator and in how they protect text.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string>

#include "codec/csv_cells.h"
#include "codec/value_text.h"
#include "output/formats.h"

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

void PutCell(const SzlType& type, SzlDecoder& in, const Dialect& dialect, RowText& text) {
  if (type.kind == SzlKind::kString) {
    dialect.put_text(in.GetString(), text);
  } else if (type.kind == SzlKind::kInt) {
    text.PutNumber(in.GetInt());
  } else if (type.kind == SzlKind::kBytes) {
    dialect.put_text(in.GetBytes(), text);
  } else if (type.kind == SzlKind::kFloat) {
    fmt::format_to(std::back_inserter(text.Flush()), "{}", in.GetFloat());
  } else if (type.kind == SzlKind::kFingerprint) {
    AppendFingerprintLiteral(in.GetUint(), text.Flush());  // A spreadsheet would round the number.
  } else if (type.kind == SzlKind::kTime) {
    PutUtcTime(in.GetUint(), text);
  } else if (const auto optional = TakeOptional(type, in)) {
    SzlDecoder element(*optional);
    if (optional->empty()) return;
    const size_t start = text.size();
    PutCell(PresentType(type), element, dialect, text);
    // That tells an empty text from an absent one.
    if (text.size() == start && dialect.separator == ',') text.Put(R"("")");
  } else if (type.kind == SzlKind::kArray || type.kind == SzlKind::kMap) {
    std::string json;
    RowText json_text(json);
    PutJsonValue(type, in, json_text);
    dialect.put_text(json_text.Flush(), text);
  } else {
    PutSzlValue(type, in, text);
  }
}

Status PrintSeparated(const Rows& rows, const Printer& printer, const Dialect& dialect) {
  const Columns& columns = rows.columns();
  std::string header;
  RowText header_text(header);
  for (const SzlColumn& column : columns.all) {
    if (header_text.size() > 0) header_text.Put(dialect.separator);
    dialect.put_text(column.name, header_text);
  }
  SZL_RETURN_IF_ERROR(printer.write(header_text.Flush() + '\n'));

  const auto format = [&](const RowGroup& group, std::string& out) {
    RowText text(out);
    for (size_t row = 0; row < group.rows().size(); ++row) {
      if (group.rows()[row].empty()) continue;
      const size_t start = text.size();
      SzlDecoder key(group.key());
      SzlDecoder values(group.rows()[row]);
      for (size_t i = 0; const SzlColumn& column : columns.all) {
        if (i > 0) text.Put(dialect.separator);
        PutCell(column.type, i++ < columns.key_count ? key : values, dialect, text);
      }
      group.CheckRead(values);
      // Readers of CSV skip a blank line.
      if (text.size() == start && dialect.separator == ',') text.Put(R"("")");
      text.Put('\n');
    }
    text.Flush();
  };
  return rows.Format(format, printer.write);
}

}  // namespace

Status PrintCsv(const Rows& rows, const Printer& printer) {
  return PrintSeparated(rows, printer, {',', PutCsvText, printer.guards_formulas});
}

Status PrintTsv(const Rows& rows, const Printer& printer) {
  return PrintSeparated(rows, printer, {'\t', PutTsvText, printer.guards_formulas});
}

}  // namespace szl
