// CSV as in RFC 4180, and as people save it.
#include <absl/strings/ascii.h>

#include <algorithm>

#include "codec/byte_order_mark.h"
#include "codec/csv_cells.h"
#include "codec/placeholders.h"
#include "formats/columns.h"
#include "formats/csv/dialect.h"
#include "formats/csv/framer.h"
#include "formats/csv/header.h"
#include "formats/csv/recognize.h"
#include "formats/framing/line_ends.h"
#include "formats/row_part.h"

namespace szl {
namespace {

// Two cells that could be one number with a comma of thousands, such as `1,200` or `-12,000.50`.
std::optional<std::string_view> FindSplitNumber(std::string_view row) {
  const auto is_digits = [](std::string_view text, size_t fewest) {
    return text.size() >= fewest && text.size() <= 3 &&
           std::ranges::all_of(text, absl::ascii_isdigit);
  };
  std::string_view lead;
  for (CsvCursor cursor(row, ','); !cursor.at_end();) {
    const CsvCell cell = cursor.Next();
    const std::string_view text = cell.is_quoted ? "" : cell.Text();
    if (is_digits(lead, 1) && is_digits(text.substr(0, text.find('.')), 3) &&
        text.data() == cell.raw.data()) {
      return std::string_view(lead.begin(), text.end());
    }
    lead = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  }
  return std::nullopt;
}

std::string_view UnlessNull(std::string_view cell) {
  return cell.empty() || cell == kDatabaseNull ? std::string_view() : cell;
}

class CsvParser final : public HeaderParser {
 public:
  explicit CsvParser(const ParserOptions& options) : HeaderParser(Fields::kFromHeader, options) {}

  bool Parse(Context& context, std::string_view record, const InputSource* source) override {
    if (FollowHeader(source)) {
      delimiter_ = source == nullptr ? ',' : source->delimiter;
      named_columns_ = pieces_.size();
      while (has_header() && named_columns_ != 0 && names()[named_columns_ - 1].empty())
        --named_columns_;
    }
    const std::string_view row = WithoutLeadingMark(record);
    if (row.size() != record.size() && has_header()) {
      return context.Undefined(
          "the row starts with a byte order mark, as another file would; if files were joined, "
          "give them separately");
    }
    size_t cells = 0;
    if (!TakeCells(context, row, cells)) return false;
    if (cells == pieces_.size() && cells == named_columns_ && has_header()) [[likely]] {
      return true;
    }
    // A substring that the program took from the row may have fewer cells.
    const bool is_whole_row = record.size() >= context.input.size();
    if (!EndUnevenRow(context, row, cells, is_whole_row ? named_columns_ : 0)) return false;
    return !has_header() || cells <= named_columns_ || CheckSurplus(context, row, delimiter_);
  }

  void SplitList(size_t piece, std::vector<std::string_view>& items) override {
    for (CsvCursor cursor(pieces_[piece], delimiter_); !cursor.at_end();)
      items.push_back(TextOf(cursor.Next()));
  }

  RowRules Rules() const override {
    return {.syntax = {.delimiter = delimiter_},
            .fewest_cells = has_header() ? named_columns_ : 0,
            .special_cells = {std::string(kDatabaseNull)},
            .empty_is_absent = true};
  }

  bool TakeCell(Context& /*context*/, size_t column, std::string_view cell) override {
    pieces_[column] = TextOf(CsvCursor(cell, delimiter_).Next());
    return true;
  }

 private:
  std::string_view TextOf(const CsvCell& cell) {
    if (!cell.is_quoted) return UnlessNull(cell.Text());
    return cell.raw.empty() ? std::string_view() : Unquoted(cell);
  }

  bool TakeCells(Context& context, std::string_view row, size_t& cells) {
    DropTexts();
    for (CsvCursor cursor(row, delimiter_);
         !cursor.at_end() && (cells < pieces_.size() || has_header()); ++cells) {
      const CsvCell cell = cursor.Next();
      if (cell.is_malformed) {
        return context.Undefined(cell.raw.ends_with('\\')
                                     ? "the quoted cell {text} has a backslash before a quote; if "
                                       "that is an escape, give --escape='\\'"
                                     : "the quoted cell {text} is not closed at its end",
                                 cell.raw);
      }
      if (cells < pieces_.size()) pieces_[cells] = TextOf(cell);
    }
    return true;
  }

  // A separator that should have been quoted pushes cells past the named columns, and misplaces the
  // others. But many files end each row with a separator, or keep remarks in a column with no name.
  bool CheckSurplus(Context& context, std::string_view row, char delimiter) const {
    bool may_be_pushed = false;
    CsvCursor cursor(row, delimiter);
    for (size_t column = 0; !cursor.at_end(); ++column) {
      const std::string_view text = cursor.Next().Text();
      const bool is_beyond = column >= pieces_.size();
      if (is_beyond && !text.empty())
        return context.Undefined("{text} lies beyond the header's {0} columns", text,
                                 std::ssize(pieces_));
      may_be_pushed |= is_beyond || (column >= named_columns_ && !text.empty());
    }
    const auto number = may_be_pushed && delimiter == ',' ? FindSplitNumber(row) : std::nullopt;
    return !number || context.Undefined(
                          "the row has more cells than the header has names, so {text} may be one "
                          "number; if so "
                          "remove its comma, and if not add a name to the header",
                          *number);
  }

  char delimiter_ = ',';
  size_t named_columns_ = 0;  // Up to and including the last column that has a name.
};

Status OpenCsv(OpenFile& file, const FormatOptions& options) {
  FormatOptions settled = options;
  const bool is_dialect = options.quote != '"' || options.escape.value_or('\0') != '\0';
  if (!options.delimiter && (is_dialect || !options.has_header)) {
    SZL_ASSIGN_OR_RETURN(const std::string_view line, file.stream->PeekHeader());
    settled.delimiter = GuessCsvDelimiter(WithoutLineEnd(line));
  }
  file.source.delimiter = settled.delimiter.value_or(',');
  file.source.dialect.has_quotes = true;
  file.source.dialect.has_escapes = false;
  if (is_dialect)
    file.Decode(DecodeCsvDialect(std::move(file.stream), file.source.delimiter, options));
  if (options.has_header) SZL_RETURN_IF_ERROR(ReadCsvHeader(file, settled));
  if (options.part_length) {
    const auto find = [delimiter = file.source.delimiter](std::string_view text) {
      return FindCsvRowStart(text, delimiter);
    };
    SZL_RETURN_IF_ERROR(KeepRowsOfPart(file, options, find));
  }
  file.framer = NewCsvFramer(file.source, options);
  return {};
}

bool LooksLikeCsv(std::span<const std::string_view> lines) {
  return FindTableDelimiter(lines).value_or('\t') != '\t';
}

}  // namespace

extern const Format kCsvFormat = {.name = "csv",
                                  .summary = "Separated values, with quotes and a header",
                                  .new_parser = NewParser<CsvParser>,
                                  .open = OpenCsv,
                                  .recognize = LooksLikeCsv,
                                  .can_start_at_any_line = false,
                                  .cells = true};

}  // namespace szl
