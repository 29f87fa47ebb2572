// Programs write TSV in three ways. Databases put a backslash before a tab or line end that is part
// of a value; spreadsheets and data frames put such a value in quotes; and scripts do neither.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "codec/csv_cells.h"
#include "formats/format.h"

namespace szl {

// What the backslashes of a cell say of its file, from the least telling to the most.
enum class Backslashes : uint8_t {
  kNone,
  kUsualEscapes,  // Only \t, \n and \r, which `CORP\tom` has too.
  kRareEscapes,   // Also \b, \f, \v or \0.
  kSureEscapes,   // Also \\, \' or an escaped tab or line end.
  kText,          // One is no escape.
};
Backslashes ClassifyBackslashes(std::string_view cell);

// For a cell whose backslashes are all escapes.
std::string_view UndoTsvEscapes(std::string_view cell, std::string& out);

// Whether no one would write the cell so, unless the quotes were meant to protect it.
inline bool NeedsItsQuotes(const CsvCell& cell) {
  return cell.raw.find_first_of("\"\t\n") != std::string_view::npos;
}

// Sets what the options say of quotes and escapes, or else what the file's first text shows.
void InferTsvDialect(std::string_view text, const FormatOptions& options, Dialect& dialect);

}  // namespace szl
