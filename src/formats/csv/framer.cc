#include "formats/csv/framer.h"

#include <algorithm>
#include <array>

#include "codec/cell_grid.h"
#include "codec/csv_quotes.h"
#include "formats/columns.h"
#include "formats/field_names.h"
#include "formats/framing/line_ends.h"
#include "formats/scanning.h"

namespace szl {
namespace {

constexpr std::string_view kUnclosedQuote = "a quote in this row is never closed";

// A quick test, on the first two bytes, that a row is ordinary data: not blank, a comment or a
// header. Nearly all rows pass it.
class RowStartTest {
 public:
  RowStartTest(std::span<const std::string> names, char delimiter, std::string_view comment) {
    for (char first = 0; first <= '"'; ++first) Doubt({&first, 1});
    Doubt({&delimiter, 1});
    Doubt(kByteOrderMark.substr(0, 1));
    Doubt(comment);
    for (const std::string& name : names) Doubt(name);
    if (comment.starts_with('"')) is_doubtful_.fill(true);
  }

  // For a padded row that has its line end.
  bool IsSurelyData(const char* row) const {
    row += *row == '"' ? 1 : 0;
    return !is_doubtful_[SlotOf(row[0], row[1])];
  }

 private:
  static constexpr size_t kSlots = size_t{1} << 14;

  static size_t SlotOf(uint8_t first, uint8_t second) { return (first | second << 8) % kSlots; }

  void Doubt(std::string_view start) {
    if (start.size() >= 2) is_doubtful_[SlotOf(start[0], start[1])] = true;
    for (size_t second = 0; start.size() == 1 && second < kSlots >> 8; ++second)
      is_doubtful_[SlotOf(start[0], second)] = true;
  }

  std::array<bool, kSlots> is_doubtful_ = {};
};

class CsvFramer final : public Framer {
 public:
  CsvFramer(const InputSource& source, const FormatOptions& options)
      : names_(source.columns),
        header_test_(names_, source.delimiter),
        start_test_(names_, source.delimiter, options.comment),
        delimiter_(source.delimiter),
        dialect_(source.dialect),
        filter_{options.comment},
        has_forced_header_(options.forces_header),
        header_changes_(options) {}

  // Wrong only where a cut falls in a row before a quoted line break.
  std::optional<size_t> GuessBoundary(std::string_view chunk) const override {
    return FirstLineSize(chunk);
  }

  Framed Frame(std::string_view text, uint64_t /*state*/, FollowedBy followed_by,
               Buffer<std::string_view>& records) const override {
    Framed framed;
    do {
      FrameRegularLines(text, framed, records);
    } while (FrameAnyRow(text, followed_by, framed, records));
    return framed;
  }

  Status Apply(std::string_view directive, InputSource& source) const override {
    return header_changes_.Apply(CsvColumnNames(directive, delimiter_), source);
  }

  std::string_view ExplainLength(std::string_view partial) const override {
    CsvQuotes quotes(delimiter_);
    quotes.FindEnd(partial);
    return quotes.is_open() ? kUnclosedQuote : "";
  }

 private:
  bool has_quotes() const { return dialect_.has_quotes.value_or(true); }

  // The fast path: extends `framed` by a run of rows that are each clearly one line.
  void FrameRegularLines(std::string_view text, Framed& framed,
                         Buffer<std::string_view>& records) const {
    const CellSyntax syntax = {
        .delimiter = delimiter_,
        .quotes = has_quotes() ? CellSyntax::Quotes::kEnclose : CellSyntax::Quotes::kText,
        .escape = dialect_.has_escapes == false ? std::nullopt : std::optional('\\')};
    std::array<uint16_t, 1024> room;
    const std::string_view rest = text.substr(framed.size);
    const std::span<const uint16_t> ends = FindRegularLines(rest, syntax, room);
    std::string_view* out = records.Spare(ends.size()).data();
    const char* start = rest.data();
    for (const uint16_t end : ends) {
      const std::string_view row = LineBetween(start, &rest[end]);
      if (!start_test_.IsSurelyData(start)) [[unlikely]] {
        records.Resize(out - records.data());
        Add(row, framed, records);
        out = records.end();
      } else {
        *out++ = row;
      }
      start = &rest[end] + 1;
    }
    records.Resize(out - records.data());
    framed.size = start - text.data();
    framed.line_ends += ends.size();
  }

  // Extends `framed` by one row of any kind. Returns false if no further row can be framed.
  bool FrameAnyRow(std::string_view text, FollowedBy followed_by, Framed& framed,
                   Buffer<std::string_view>& records) const {
    const std::string_view rest = text.substr(framed.size);
    const char quote = has_quotes() ? '"' : '\n';
    CsvQuotes quotes(delimiter_);
    uint64_t line_ends = 0;
    for (size_t at = 0; (at = FindAny(rest, at, '\n', quote)) < rest.size(); ++at) {
      if (rest[at] == '"') {
        quotes.Pass(rest.data(), at);
        continue;
      }
      ++line_ends;
      const std::string_view row = rest.substr(0, at);
      if (row.ends_with('\\') && EscapesLineEnd(row)) continue;
      if (quotes.is_open() && !filter_.IsComment(row) &&
          !(line_ends == 1 && IsQuoteStray(row, rest.substr(at + 1), followed_by) == true))
        continue;
      Add(LineBetween(rest.data(), &rest[at]), framed, records);
      framed.size += at + 1;
      framed.line_ends += line_ends;
      return true;
    }
    if (followed_by != FollowedBy::kEndOfFile || rest.empty()) return false;
    if (quotes.is_open() && !filter_.IsComment(rest) &&
        !(line_ends == 0 && IsQuoteStray(rest, {}, followed_by) == true)) {
      framed.error = Error("{}", kUnclosedQuote);
      return false;
    }
    Add(rest.ends_with('\r') ? rest.substr(0, rest.size() - 1) : rest, framed, records);
    framed.size = text.size();
    return false;
  }

  // Most tab-separated files quote nothing. A quote that is open at the end of a line is just text
  // if both that line and the next have all their cells. Nothing if the next is not all there.
  std::optional<bool> IsQuoteStray(std::string_view line, std::string_view after,
                                   FollowedBy followed_by) const {
    const auto is_whole = [&](std::string_view row) {
      return std::ranges::count(row, '\t') + 1 == std::ssize(names_);
    };
    if (delimiter_ != '\t' || names_.size() < 2 || !is_whole(line)) return false;
    const std::optional<size_t> size = FirstLineSize(after);
    if (!size && followed_by != FollowedBy::kEndOfFile) return std::nullopt;
    return after.empty() || is_whole(after.substr(0, size.value_or(after.size())));
  }

  // MySQL writes a line end within a value as a backslash and a real line end.
  bool EscapesLineEnd(std::string_view row) const {
    const size_t backslashes = row.size() - (row.find_last_not_of('\\') + 1);
    return backslashes % 2 == 1 &&
           dialect_.has_escapes.value_or(std::ranges::count(row, '\t') + 1 < std::ssize(names_));
  }

  // Adds a row as a record or a repeated header, or skips it. In a one-column file, a row equal to
  // the header may be data, and `""` is an empty value, not a blank row.
  [[gnu::noinline]] void Add(std::string_view row, Framed& framed,
                             Buffer<std::string_view>& records) const {
    if (IsBlankCsvRow(row, delimiter_) && !(names_.size() == 1 && TrimCsvSpace(row) == R"("")"))
      return;
    if (filter_.IsComment(row)) return;
    const std::string_view unmarked = WithoutLeadingMark(row);
    if ((unmarked.size() != row.size() || header_test_.MayBeHeader(row)) &&
        IsHeader(unmarked, unmarked.size() != row.size())) [[unlikely]] {
      framed.directives.push_back({records.size(), unmarked});
    } else {
      records.Push(row);
    }
  }

  bool IsHeader(std::string_view row, bool starts_file) const {
    if (names_.size() == 1 && !starts_file) return false;
    const std::vector<std::string> cells = CsvColumnNames(row, delimiter_);
    if (cells == names_) return starts_file || !std::ranges::all_of(cells, IsNumberOrDate);
    const auto is_kept = [&](const std::string& name) {
      return std::ranges::count(cells, name) != 0;
    };
    return header_test_.IsHeader(cells) &&
           (!has_forced_header_ || std::ranges::all_of(names_, is_kept));
  }

  const std::vector<std::string> names_;
  const HeaderTest header_test_;
  const RowStartTest start_test_;
  const char delimiter_;
  const Dialect dialect_;
  const LineFilter filter_;
  const bool has_forced_header_;
  const HeaderChanges header_changes_;
};

}  // namespace

std::unique_ptr<Framer> NewCsvFramer(const InputSource& source, const FormatOptions& options) {
  return std::make_unique<CsvFramer>(source, options);
}

}  // namespace szl
