// Tells the format of some files from their first bytes. Its phases go from the surest sign to the
// weakest, and the first that has an answer settles it:
//
//   options     --log_format, --delimiter and --json_root each belong to one format
//   signature   the first bytes of a binary format
//   lines       each format's own test of the first lines, in the order of AllFormats()
//   later lines the same for the last lines of the sample, below a long banner
//   name        a file that is named .csv or .tsv is a table, even if it has one column
//
// Where files differ, the most particular format is taken for all. Reading then refuses those that
// are not of it: see FormatOptions::expected_columns and Format::begins.
#pragma once

#include <string>
#include <string_view>

#include "formats/format.h"
#include "formats/schema.h"

namespace szl {

// How much of a file's text is looked at.
inline constexpr size_t kSniffedBytes = size_t{64} << 10;

// Null unless one of these options implies a format.
const Format* FormatOfOptions(const FormatOptions& options, const LibraryOptions& library);

// Null unless a file's first eight bytes are those of a binary format.
const Format* FormatOfSignature(std::string_view start);

// For the first kSniffedBytes of a file, or all of it. Null if there is no line to judge by. Fails
// if the text is plainly of a format that the options do not suit.
Result<const Format*> FormatOfText(std::string_view path, std::string_view text,
                                   const FormatOptions& options);

// For a format that has Format::begins: whether the text is blank, or mostly of that format.
bool SuitsFormat(std::string_view text, const Format& format, const FormatOptions& options);

// Null unless the name ends in .csv or .tsv, or does so before a suffix such as .gz.
const Format* TableFormatOfName(std::string_view path);

bool IsMoreParticular(const Format& format, const Format& other);

// For a table: whether some column has values of another sort than its name, such as numbers.
// Otherwise only its place suggests that the first row is a header.
bool IsHeaderEvident(const Schema& schema);

// For a first row that looks like data: whether it may yet be a pivot table's header, such as
// `path,200,404`. It may if its numbers rise, or if a cell is unlike the first value below it.
bool CouldBePivotHeader(std::span<const std::string> cells, const Schema& below);

}  // namespace szl
