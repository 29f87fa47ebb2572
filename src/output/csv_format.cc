// The formats `csv` and `tsv`, which differ in their separator and in how they protect text.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "codec/value_text.h"
#include "output/columns.h"
#include "output/formats.h"

namespace szl {
namespace {

using SzlKind = SzlType::Kind;

struct Dialect {
  char separator;
  void (*append_text)(std::string_view text, std::string& out);
};

// A sign before nothing but digits, such as the "-" of access logs or "-1.5", computes nothing.
bool WouldRunAsFormula(std::string_view text) {
  const size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) return false;
  if (text[start] == '=' || text[start] == '@') return true;
  return (text[start] == '+' || text[start] == '-') &&
         text.find_first_not_of("0123456789.", start + 1) != std::string_view::npos;
}

// Semicolons and tabs are quoted too, since some spreadsheets split on them.
void AppendCsvText(std::string_view text, std::string& out) {
  const bool is_quoted = std::ranges::any_of(text, [](char c) {
    return c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t';
  });
  if (is_quoted) out += '"';
  if (WouldRunAsFormula(text)) out += '\'';
  for (const char c : text) {
    if (c == '"') out += '"';
    out += c;
  }
  if (is_quoted) out += '"';
}

// A spreadsheet removes the quotes around a cell, though to this format they mean nothing.
void AppendTsvText(std::string_view text, std::string& out) {
  const size_t quotes = std::min(text.find_first_not_of('"'), text.size());
  if (WouldRunAsFormula(text.substr(quotes))) out += '\'';
  for (const char c : text) {
    const char escape = c == '\t' ? 't' : c == '\n' ? 'n' : c == '\r' ? 'r' : c;
    if (escape != c || c == '\\') out += '\\';
    out += escape;
  }
}

void AppendCell(const SzlType& type, SzlDecoder& in, const Dialect& dialect, std::string& out) {
  if (type.kind == SzlKind::kString) {
    dialect.append_text(in.GetString(), out);
  } else if (type.kind == SzlKind::kBytes) {
    dialect.append_text(in.GetBytes(), out);
  } else if (type.kind == SzlKind::kFloat) {
    fmt::format_to(std::back_inserter(out), "{}", in.GetFloat());
  } else if (type.kind == SzlKind::kFingerprint) {
    AppendFingerprintLiteral(in.GetUint(), out);  // A spreadsheet would round the number.
  } else if (type.kind == SzlKind::kTime) {
    AppendUtcTime(in.GetUint(), out);
  } else if (type.kind == SzlKind::kArray || type.kind == SzlKind::kMap) {
    std::string json;
    AppendJsonValue(type, in, json);
    dialect.append_text(json, out);
  } else {
    AppendSzlValue(type, in, out);
  }
}

Status PrintSeparated(const ResultTable& table, const Printer& printer, const Dialect& dialect) {
  const Columns columns(*table.writer);
  std::string header;
  for (const SzlColumn& column : columns.all) {
    if (!header.empty()) header += dialect.separator;
    dialect.append_text(column.name, header);
  }
  SZL_RETURN_IF_ERROR(printer.write(header + '\n'));

  const auto format = [&](MergedItem& item, std::string& out) {
    const SzlResults& rows = item.Rows();
    for (size_t row = 0; row < rows.size(); ++row) {
      if (rows[row].empty()) continue;
      const size_t start = out.size();
      SzlDecoder key(item.key());
      SzlDecoder values(rows[row]);
      for (size_t i = 0; i < columns.all.size(); ++i) {
        if (i > 0) out += dialect.separator;
        AppendCell(columns.all[i].type, i < columns.key_count ? key : values, dialect, out);
      }
      CheckRead(values, item);
      // Readers of CSV skip a blank line.
      if (out.size() == start && dialect.separator == ',') out += R"("")";
      out += '\n';
    }
  };
  return FormatItems(table, printer.threads, format, printer.write);
}

}  // namespace

Status PrintCsv(const ResultTable& table, const Printer& printer) {
  return PrintSeparated(table, printer, {',', AppendCsvText});
}

Status PrintTsv(const ResultTable& table, const Printer& printer) {
  return PrintSeparated(table, printer, {'\t', AppendTsvText});
}

}  // namespace szl
