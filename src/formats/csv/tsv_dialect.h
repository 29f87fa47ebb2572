// Programs write TSV in three ways. Databases put a backslash before a tab or line end that is part
// of a value; spreadsheets and data frames put such a value in quotes; and scripts do neither.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "codec/csv_cells.h"
#include "formats/format.h"

namespace szl {

// What a cell's backslashes suggest about its file's escapes, from the weakest evidence to the
// strongest.
enum class Backslashes : uint8_t {
  kNone,
  kUsualEscapes,  // Only \t, \n and \r, which `CORP\tom` has too.
  kRareEscapes,   // Also \b, \f, \v or \0.
  kSureEscapes,   // Also \\, \' or an escaped tab or line end.
  kText,          // Some backslash is not a valid escape.
};
Backslashes ClassifyBackslashes(std::string_view cell);

// For a cell whose backslashes are all escapes.
std::string_view UndoTsvEscapes(std::string_view cell, std::string& out);

// Whether the cell contains a quote, tab or line end, which shows that its quotes are syntax and
// not text.
inline bool NeedsItsQuotes(const CsvCell& cell) {
  return cell.raw.find_first_of("\"\t\n") != std::string_view::npos;
}

// Sets what the options say of quotes and escapes, or else what the file's first text shows.
void InferTsvDialect(std::string_view text, const FormatOptions& options, Dialect& dialect);

}  // namespace szl
