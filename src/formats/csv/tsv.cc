// Cells between tabs, below a header. See tsv_dialect.h for their quotes and backslashes.
#include <algorithm>

#include "codec/placeholders.h"
#include "formats/columns.h"
#include "formats/csv/framer.h"
#include "formats/csv/header.h"
#include "formats/csv/recognize.h"
#include "formats/csv/tsv_dialect.h"
#include "formats/framing/line_ends.h"
#include "formats/row_part.h"
#include "formats/scanning.h"

namespace szl {
namespace {

Status OpenTsv(OpenFile& file, const FormatOptions& options) {
  FormatOptions settled = options;
  settled.delimiter = file.source.delimiter = '\t';
  // Infer the dialect from the header line on, since the header gives the rows' width.
  std::string head(file.stream->peeked());
  const uint64_t start = file.stream->position();
  if (options.has_header) SZL_RETURN_IF_ERROR(ReadCsvHeader(file, settled));
  head.resize(std::min<uint64_t>(head.size(), file.stream->position() - start));
  head.erase(0, WithoutLineEnd(head).rfind('\n') + 1);
  InferTsvDialect(head.append(file.stream->peeked()), options, file.source.dialect);

  if (options.part_length) {
    const auto find = [has_quotes = file.source.dialect.has_quotes](std::string_view text) {
      return has_quotes == true ? FindCsvRowStart(text, '\t') : 0;
    };
    SZL_RETURN_IF_ERROR(KeepRowsOfPart(file, options, find));
  }
  file.framer = NewCsvFramer(file.source, options);
  return {};
}

class TsvParser final : public HeaderParser {
 public:
  explicit TsvParser(const ParserOptions& options) : HeaderParser(Fields::kFromHeader, options) {}

  bool Parse(Context& context, std::string_view record, const InputSource* source) override {
    if (FollowHeader(source)) Adapt(source);
    size_t cells = 0;
    std::string_view surplus;
    const auto keep = [&](std::string_view cell) {
      if (cells < pieces_.size()) {
        pieces_[cells] = cell.empty() ? std::string_view() : cell;
      } else if (!cell.empty()) {
        surplus = cell;
      }
      ++cells;
    };
    if (FindAny(record, 0, '\\', '"') == record.size()) [[likely]] {
      ForEachCell(record, '\t', [&](size_t /*column*/, std::string_view cell) { keep(cell); });
    } else if (SplitMarkedRow(context, record)) {
      std::ranges::for_each(cells_, keep);
    } else {
      return false;
    }
    if (cells == pieces_.size() && has_header()) [[likely]]
      return true;
    if (!surplus.empty() && has_header()) {
      return context.Undefined("{text} lies beyond the header's {0} columns", surplus,
                               std::ssize(pieces_));
    }
    return EndUnevenRow(context, record, cells, named_columns_);
  }

  void SplitList(size_t piece, std::vector<std::string_view>& items) override {
    const auto keep = [&](std::string_view cell) {
      items.push_back(cell.empty() ? std::string_view() : cell);
    };
    const std::string_view row = pieces_[piece];
    if (FindAny(row, 0, '\\', '"') < row.size()) {
      std::ranges::for_each(cells_, keep);
    } else {
      ForEachCell(row, '\t', [&](size_t /*column*/, std::string_view cell) { keep(cell); });
    }
  }

  RowRules Rules() const override {
    using enum CellSyntax::Quotes;
    return {
        .syntax = {.delimiter = '\t',
                   .quotes = !dialect_.has_quotes   ? kUnknown
                             : *dialect_.has_quotes ? kEnclose
                                                    : kText,
                   .escape = dialect_.has_escapes == false ? std::nullopt : std::optional('\\')},
        .fewest_cells = has_header() ? named_columns_ : 0,
        .special_cells = {std::string(kDatabaseNull)},
        .empty_is_absent = true};
  }

  bool TakeCell(Context& context, size_t column, std::string_view cell) override {
    if (cell.starts_with('"') && dialect_.has_quotes == true) {
      cell = Unquoted(CsvCursor(cell, '\t').Next());
    } else if (!UndoEscapes(context, cell)) {
      return false;
    }
    pieces_[column] = cell.empty() ? std::string_view() : cell;
    return true;
  }

 private:
  // Text that comes from no file of this format is read as szl writes it.
  void Adapt(const InputSource* source) {
    const bool is_tsv_file = source != nullptr && source->delimiter == '\t';
    dialect_ =
        is_tsv_file ? source->dialect : Dialect{.has_quotes = false, .presumes_escapes = true};
    is_wanted_ = WantedPieces();
    wants_all_ = !pieces_.empty() && IsList(pieces_.size() - 1);
    named_columns_ = pieces_.size();
    while (named_columns_ != 0 && names()[named_columns_ - 1].empty()) --named_columns_;
  }

  // Fills `cells_` from a row that has a quote or a backslash.
  bool SplitMarkedRow(Context& context, std::string_view row) {
    DropTexts();
    cells_.clear();
    for (size_t at = 0; at <= row.size();) {
      const bool is_wanted =
          wants_all_ || (cells_.size() < is_wanted_.size() && is_wanted_[cells_.size()]);
      const std::string_view rest = row.substr(at);
      const bool may_be_quoted = rest.starts_with('"') && dialect_.has_quotes.value_or(true);
      const CsvCell quoted = may_be_quoted ? CsvCursor(rest, '\t').Next() : CsvCell();
      if (quoted.is_quoted && is_wanted && !dialect_.has_quotes && !NeedsItsQuotes(quoted)) {
        return context.Undefined(
            "the file does not show whether the quotes around {text} are part of it; give "
            "--quote=none if they are, and --delimiter=tab if not",
            quoted.raw);
      }
      const size_t size =
          quoted.is_quoted ? FindAny(rest, quoted.raw.size() + 2, '\t') : SizeOfCell(rest);
      std::string_view& cell = cells_.emplace_back(rest.substr(0, size));
      if (quoted.is_quoted) cell = Unquoted(quoted);
      if (!quoted.is_quoted && is_wanted && !UndoEscapes(context, cell)) return false;
      at += size + 1;
    }
    return true;
  }

  size_t SizeOfCell(std::string_view rest) const {
    if (dialect_.has_escapes != true) return FindAny(rest, 0, '\t');
    size_t end = 0;
    while ((end = FindAny(rest, end, '\t', '\\')) < rest.size() && rest[end] == '\\') end += 2;
    return end;
  }

  bool UndoEscapes(Context& context, std::string_view& cell) {
    if (cell == kDatabaseNull) cell = {};
    if (dialect_.has_escapes == false) return true;
    const Backslashes backslashes = ClassifyBackslashes(cell);
    const bool expects_escapes = dialect_.has_escapes || dialect_.presumes_escapes;
    if (backslashes == Backslashes::kNone ||
        (backslashes == Backslashes::kText && !expects_escapes))
      return true;
    if (backslashes == Backslashes::kText) {
      return context.Undefined(
          "{text} has a backslash that is no escape; if all the file's backslashes are text, give "
          "--escape=none",
          cell);
    }
    if (!expects_escapes || (!dialect_.has_escapes && backslashes == Backslashes::kRareEscapes)) {
      return context.Undefined(
          "the file does not show whether the backslash in {text} is an escape; give "
          "--escape='\\' if it is, and --escape=none if not",
          cell);
    }
    cell = UndoTsvEscapes(cell, NewText());
    return true;
  }

  Dialect dialect_;
  // By column. Cells that the program does not read are not validated.
  std::vector<bool> is_wanted_;
  bool wants_all_ = false;
  size_t named_columns_ = 0;  // Up to and including the last column that has a name.
  std::vector<std::string_view> cells_;
};

// Tabs are rare in other text, so it is also enough that nearly all lines have the same number of
// them.
bool LooksLikeTsv(std::span<const std::string_view> lines) {
  const auto tabs = [](std::string_view line) { return std::ranges::count(line, '\t'); };
  return FindTableDelimiter(lines) == '\t' ||
         (tabs(lines[0]) > 0 &&
          10 * std::ranges::count(lines, tabs(lines[0]), tabs) >= 9 * std::ssize(lines));
}

}  // namespace

extern const Format kTsvFormat = {.name = "tsv",
                                  .summary = "Cells between tabs, with a header",
                                  .new_parser = NewParser<TsvParser>,
                                  .open = OpenTsv,
                                  .recognize = LooksLikeTsv,
                                  .can_start_at_any_line = false,
                                  .cells = true};

}  // namespace szl
