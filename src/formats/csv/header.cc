// Exports put titles, dates and blank rows above the header, and separate cells with whatever the
// locale likes. We need not guess at either: the program says which columns it wants, so the header
// is the first row that has them under some separator. A program that converts no rows, or whose
// fields are all optional, does not say, and then we pass over titles only where the file leaves no
// doubt.
#include "formats/csv/header.h"

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "codec/csv_quotes.h"
#include "formats/columns.h"
#include "formats/field_names.h"
#include "formats/framing/line_ends.h"

namespace szl {
namespace {

constexpr std::string_view kDelimiters = ",;\t|";
constexpr size_t kMaxRowsAboveHeader = 100;
constexpr size_t kMaxHeaderEnd = size_t{4} << 20;

// A row of the file, as it would be with one separator.
struct Candidate {
  std::string text;
  char delimiter = ',';
  size_t end = 0;  // In the stream's peeked bytes.
  std::vector<std::string> cells;
  size_t names = 0;         // Cells that are not empty.
  size_t fields_found = 0;  // Of all the row types.
  size_t types_fitted = 0;
  bool follows_blank_row = false;

  auto Score() const { return std::tuple(types_fitted, fields_found, names, cells.size()); }

  // A title has one cell, and perhaps empty ones after it. A data frame's `,count` is no title.
  bool HasSeveralColumns() const {
    return names > 1 || (cells.size() > 1 && !cells.back().empty());
  }
};

class HeaderSearch {
 public:
  HeaderSearch(PeekableStream& stream, const FormatOptions& options)
      : stream_(stream),
        filter_{options.comment},
        delimiters_(options.delimiter ? std::string(1, *options.delimiter)
                                      : std::string(kDelimiters)),
        may_choose_delimiter_(!options.delimiter) {
    for (const Type* type : options.row_types) {
      if (!std::ranges::all_of(type->plain().fields, &Type::is_optional, &Field::type))
        types_.push_back(&type->plain());
    }
  }

  Result<std::optional<Candidate>> Run() {
    std::optional<Candidate> nearest;
    std::optional<Candidate> above;
    size_t begin = 0;
    size_t rows = 0;
    while (rows <= kMaxRowsAboveHeader) {
      SZL_ASSIGN_OR_RETURN(std::optional<Candidate> row, FilledRowFrom(begin, delimiters_));
      if (!row) break;
      begin = row->end;
      if (rows == 0 && TakeSeparatorLine(row->text)) continue;
      SZL_RETURN_IF_ERROR(RefuseOtherFormats(row->text));
      SZL_ASSIGN_OR_RETURN(const bool is_header, IsHeader(*row, rows));
      if (is_header) {
        // A row above that is as full as this one may be the real header.
        const bool is_ambiguous = !types_.empty() && above && !row->follows_blank_row &&
                                  above->names > 1 && above->names == row->cells.size();
        if (!is_ambiguous) return row;
        if (row->fields_found == 1) return Mismatch(*nearest);
        return Error(
            "line {} has the program's fields, but the line above looks like a header too; mend "
            "the fields' names, or put a blank line above the header",
            LineOf(*row));
      }
      above = row;
      if (!nearest || IsNearer(*row, *nearest)) nearest = std::move(row);
      ++rows;
    }
    if (!nearest || types_.empty()) return nearest;
    const Status mismatch = Mismatch(*nearest);
    if (rows <= kMaxRowsAboveHeader || nearest->fields_found != 0) return mismatch;
    return Error("{}; if the header is further down, it has over the limit of {} rows above it",
                 mismatch.message(), kMaxRowsAboveHeader);
  }

 private:
  // Zeek and W3C headers start with a directive. Read as CSV, every name would shift by one column.
  static Status RefuseOtherFormats(std::string_view row) {
    if (row.starts_with("#fields\t") || row.starts_with("#separator ")) {
      return Error(
          "the file is a Zeek log, whose columns a #fields line names; give --format=zeek");
    }
    if (!row.starts_with("#Fields: ") || row.find(',') != std::string_view::npos) return {};
    return Error("the file is a W3C log, whose columns a #Fields line names; give --format=w3c");
  }

  // One fitting row type is enough: the others may be for other text, such as a side file. If they
  // are not, their conversions report the mismatch.
  Result<bool> IsHeader(const Candidate& row, size_t rows_above) {
    if (!types_.empty()) return row.types_fitted != 0;
    if (!row.HasSeveralColumns()) return false;
    SZL_ASSIGN_OR_RETURN(const bool is_title, IsAboveWiderHeader(row));
    if (is_title) return false;
    return rows_above == 0 ? true : IsHeaderBelowTitles(row);
  }

  // The one-cell rows above may be titles, or the start of a one-column file some of whose values
  // contain separators.
  Result<bool> IsHeaderBelowTitles(const Candidate& row) {
    SZL_ASSIGN_OR_RETURN(const std::optional<Candidate> next,
                         FilledRowFrom(row.end, {&row.delimiter, 1}));
    if (next && (next->cells.size() == 1 || next->names > row.cells.size())) return false;
    if (row.follows_blank_row || (next && HasNameAboveNumber(row.cells, next->cells))) return true;
    return Error(
        "line {} could be a header below titles, or a value in a file of one column; put a "
        "blank line above a header, or for one column give a --delimiter that no value has",
        LineOf(row));
  }

  // A title may have a few cells, as "Exported:,2024-03-01" does. It is known by the first wider
  // row below it, if that is plainly a header. A slow pipe is not waited for.
  Result<bool> IsAboveWiderHeader(const Candidate& title) {
    constexpr int kMostRowsBetween = 10;
    std::optional<Candidate> wider;
    size_t at = title.end;
    for (int rows = 0; rows < kMostRowsBetween && HasLineAt(at); ++rows) {
      SZL_ASSIGN_OR_RETURN(std::optional<Candidate> row, FilledRowFrom(at, delimiters_));
      if (!row) break;
      if (wider) {
        const bool is_padded = title.cells.back().empty();
        // A wider row that repeats all these names is the header of a file that was joined on.
        const auto is_repeated = [&](const std::string& name) {
          return std::ranges::count(wider->cells, name) != 0;
        };
        return !std::ranges::all_of(title.cells, is_repeated) &&
               row->cells.size() == wider->cells.size() &&
               (is_padded || title.cells.size() < wider->cells.size()) &&
               std::ranges::none_of(wider->cells, IsNumberOrDate) &&
               (wider->follows_blank_row || (HasNameAboveNumber(wider->cells, row->cells) &&
                                             wider->names == wider->cells.size()));
      }
      at = row->end;
      if (row->names > title.names) wider = std::move(row);
    }
    return false;
  }

  bool HasLineAt(size_t offset) const {
    return FirstLineSize(stream_.peeked().substr(offset)).has_value();
  }

  ptrdiff_t LineOf(const Candidate& row) const {
    return std::ranges::count(stream_.peeked().substr(0, row.end - 1), '\n') + 1;
  }

  // Whether `row` is a likelier header than `nearest`, to show in the error message.
  bool IsNearer(const Candidate& row, const Candidate& nearest) const {
    return !types_.empty() && (row.fields_found > nearest.fields_found ||
                               (nearest.fields_found == 0 && nearest.names == 1 && row.names > 1));
  }

  Status Mismatch(const Candidate& row) const {
    const Type* nearest = *std::ranges::max_element(
        types_, {}, [&](const Type* type) { return MatchColumns(*type, row.cells).found; });
    const ColumnMatch match = MatchColumns(*nearest, row.cells);
    if (match.found != 0 || std::ranges::none_of(row.cells, IsNumberOrDate)) return match.status;
    return Error("{}; if the file has no header, give --noheader", match.status.message());
  }

  // Excel's "sep=;".
  bool TakeSeparatorLine(std::string_view text) {
    if (text.size() == 7 && text.starts_with('"') && text.ends_with('"')) text = text.substr(1, 5);
    if (text.size() != 5 || !(text.starts_with("sep=") || text.starts_with("SEP="))) return false;
    if (may_choose_delimiter_) delimiters_ = text.back();
    return true;
  }

  // The next row that is not blank or a comment. Nothing at the end of the file.
  Result<std::optional<Candidate>> FilledRowFrom(size_t begin, std::string_view delimiters) {
    for (size_t at = begin;;) {
      SZL_ASSIGN_OR_RETURN(const std::string_view peeked,
                           stream_.Peek(at + filter_.comment.size()));
      if (filter_.IsComment(peeked.substr(at))) {
        SZL_ASSIGN_OR_RETURN(at, EndOfLineAt(at));
        continue;
      }
      SZL_ASSIGN_OR_RETURN(std::optional<Candidate> row, BestRowAt(at, delimiters));
      if (row) row->follows_blank_row = at != begin;
      if (!row || row->names != 0) return row;
      at = row->end;
    }
  }

  Result<size_t> EndOfLineAt(size_t at) {
    while (!HasLineAt(at)) {
      const size_t seen = stream_.peeked().size();
      if (seen > kMaxHeaderEnd) return TooFar();
      SZL_ASSIGN_OR_RETURN(const std::string_view peeked, stream_.Peek(seen + 1));
      if (peeked.size() == seen) return seen;
    }
    return stream_.peeked().find('\n', at) + 1;
  }

  static Status TooFar() {
    return Error("no header ends within the first {} MiB", kMaxHeaderEnd >> 20);
  }

  Result<std::optional<Candidate>> BestRowAt(size_t begin, std::string_view delimiters) {
    SZL_ASSIGN_OR_RETURN(const std::string_view peeked, stream_.Peek(begin + 1));
    if (peeked.size() <= begin) return std::optional<Candidate>();
    std::optional<Candidate> best;
    for (const char delimiter : delimiters) {
      SZL_ASSIGN_OR_RETURN(Candidate row, RowAt(begin, delimiter));
      if (IsBlankCsvRow(row.text, delimiter)) {
        best = std::move(row);
        break;
      }
      Rate(row);
      if (!best || row.Score() > best->Score()) best = std::move(row);
    }
    if (best->names != 0 && HasBareCarriageReturn(*best)) return Error("{}", kOnlyCarriageReturns);
    if (best->end > kMaxHeaderEnd) return TooFar();
    return best;
  }

  // A quote that is never closed is taken for part of a title, which ends with its line.
  Result<Candidate> RowAt(size_t begin, char delimiter) {
    CsvQuotes quotes(delimiter);
    std::optional<size_t> size;
    while (!(size = quotes.FindEnd(stream_.peeked().substr(begin)))) {
      const size_t seen = stream_.peeked().size();
      if (seen > kMaxHeaderEnd) break;
      SZL_ASSIGN_OR_RETURN(const std::string_view peeked, stream_.Peek(seen + 1));
      if (peeked.size() == seen) break;
    }
    const std::string_view rest = stream_.peeked().substr(begin);
    if (!size && quotes.is_open()) size = FirstLineSize(rest);
    const std::string_view row = rest.substr(0, size.value_or(rest.size()));
    return Candidate{.text = std::string(WithoutLineEnd(row)),
                     .delimiter = delimiter,
                     .end = begin + row.size()};
  }

  void Rate(Candidate& row) const {
    row.cells = CsvColumnNames(row.text, row.delimiter);
    row.names = row.cells.size() - std::ranges::count(row.cells, "");
    for (const Type* type : types_) {
      const ColumnMatch match = MatchColumns(*type, DistinctColumnNames(row.cells));
      row.fields_found += match.found;
      row.types_fitted += match.status.ok() ? 1 : 0;
    }
  }

  // Whether the row has a CR outside quotes. A final CR is allowed, since CSV libraries write CR CR
  // LF to files opened in text mode.
  static bool HasBareCarriageReturn(const Candidate& row) {
    CsvQuotes quotes(row.delimiter);
    for (size_t i = 0; i + 1 < row.text.size(); ++i) {
      if (row.text[i] == '"') quotes.Pass(row.text.data(), i);
      if (row.text[i] == '\r' && !quotes.is_open()) return true;
    }
    return false;
  }

  PeekableStream& stream_;
  const LineFilter filter_;
  std::vector<const Type*> types_;  // Those that need some column.
  std::string delimiters_;
  const bool may_choose_delimiter_;
};

}  // namespace

char GuessCsvDelimiter(std::string_view line) {
  return std::ranges::max(kDelimiters, {},
                          [&](char delimiter) { return CsvColumnNames(line, delimiter).size(); });
}

Status ReadCsvHeader(OpenFile& file, const FormatOptions& options) {
  PeekableStream& stream = *file.stream;
  HeaderSearch search(stream, options);
  SZL_ASSIGN_OR_RETURN(std::optional<Candidate> header, search.Run());
  const std::string_view taken = stream.peeked().substr(0, header ? header->end : SIZE_MAX);
  file.lines_taken = std::ranges::count(taken, '\n');
  stream.Skip(taken.size());
  if (!header) return {};

  InputSource& source = file.source;
  source.columns = std::move(header->cells);
  source.delimiter = header->delimiter;
  const auto is_expected = [&](const std::string& name) {
    return std::ranges::any_of(options.expected_columns, [&](const std::string& expected) {
      return NameFinds(expected, name) || NameFinds(name, expected);
    });
  };
  if (!options.expected_columns.empty() && std::ranges::none_of(source.columns, is_expected)) {
    return Error(
        "its first row has none of the other files' columns, {}; leave it out with --exclude, or "
        "give --format to read all the files alike",
        ListColumns(options.expected_columns));
  }
  const std::string_view next =
      stream.peeked().substr(0, FirstLineSize(stream.peeked()).value_or(0));
  source.header_looks_like_data =
      IsLikeData(source.columns, CsvColumnNames(WithoutLineEnd(next), source.delimiter));
  // A program that names columns has confirmed the header.
  if (!source.header_looks_like_data || options.forces_header || !options.row_types.empty())
    return {};
  return Error("{}", kHeaderLooksLikeData);
}

}  // namespace szl
