// The formats that write one table at a time, each in a file of its own.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/status.h"
#include "codec/time/zone.h"
#include "output/row_text.h"
#include "results/rows.h"

namespace szl {

// Where and how to write.
struct Printer {
  // What people see above a table: the query that it answers, or else its name.
  const std::string& HeadingOf(const std::string& table) const {
    return table == "answer" && !query.empty() ? query : table;
  }

  ByteWriter write;
  TimeZone zone;
  bool guards_formulas = true;
  int64_t reload_seconds = 0;  // If not 0, a page reloads itself so often.
  size_t terminal_width = 0;   // 0 unless it writes to a terminal.
  std::string query;
};

// A format that can write a row without having seen the others.
struct RowFormat {
  std::string header;
  RowFormatter format;
  // If set, what `format` gives is not final. This takes it in order, some whole rows at a time,
  // and then appends what to write. It is called at least once.
  std::function<void(std::string_view rows, std::string& out)> lay_out;
};

// `columns` must outlive the result.
using RowFormatMaker = RowFormat (*)(const std::string& name, const Columns& columns,
                                     const Printer& printer);
RowFormat SzlRows(const std::string& name, const Columns& columns, const Printer& printer);
RowFormat AlignedRows(const std::string& name, const Columns& columns, const Printer& printer);
RowFormat JsonRows(const std::string& name, const Columns& columns, const Printer& printer);
RowFormat CsvRows(const std::string& name, const Columns& columns, const Printer& printer);
RowFormat TsvRows(const std::string& name, const Columns& columns, const Printer& printer);
RowFormat PlainRows(const std::string& name, const Columns& columns, const Printer& printer);

template <RowFormatMaker kMake>
Status PrintByRow(const Rows& rows, const Printer& printer) {
  const RowFormat format = kMake(rows.name(), rows.columns(), printer);
  SZL_RETURN_IF_ERROR(printer.write(format.header));
  return rows.Format(rows.ByRow(format.format), printer.write);
}

// These formats do better, or do more, when they have the whole table.
Status PrintSzl(const Rows& rows, const Printer& printer);
Status PrintAligned(const Rows& rows, const Printer& printer);
Status PrintJson(const Rows& rows, const Printer& printer);

// One cell as each of these formats has it. `shown` is a part of what ShownRowType gives, or else
// `type` again, and then each verbatim is shown as if it were alone in its column.
void PutSzlValue(const SzlType& type, const Value& cell, RowText& text);
void PutJsonValue(const SzlType& type, const SzlType& shown, const Value& cell, RowText& text);

// For programs to read, with every digit. A time is RFC 3339 in UTC, or its number if it is too
// late to have a date.
void PutUtcTime(uint64_t time, RowText& text);
void PutExactFloat(double value, RowText& text);
void PutExactNumber(Number number, RowText& text);

}  // namespace szl
